"""Bugs planted beside the known ones of `ConversionPatternRewriter::legalize`."""

from planted.bug import planted
from refmodel.outcome import Outcome


def legalizing(run):
    """The calls of patterns that had other ops legalized, and applied."""
    names = {each.name for each in run.case.patterns if each.legalizes}
    return [
        each for each in run.outcome.trace if each.pattern in names and each.result == "applied"
    ]


@planted("legalize-frees-outer-casts", "conversion.no-crash", "crash")
def legalize_crashes_on_any_adaptor_cast(run):
    """The driver crashes if the pattern holds a cast, even if no inner pattern frees it."""
    groups = (group for call in legalizing(run) for group in call.adaptor)
    if any(value.inputs is not None for group in groups for value in group):
        run.crash()


@planted("legalize-forgets-new-ops", "conversion.success-is-legal", "illegal")
def legalize_restores_the_roots_name(run):
    """What such a pattern creates ends up with the name of its illegal root."""
    for call in legalizing(run):
        for op in run.ops:
            is_alike = op.name.partition(".")[2] == call.name.partition(".")[2]
            if is_alike and op.id.startswith(f"{call.op}/{call.pattern}."):
                op.name = call.name


@planted("legalize-converts-own-casts", "conversion.failure-justified", "gave-up")
def legalize_fails_without_any_cast(run):
    """With rollback, a conversion in which such a pattern applied gives up, casts or not."""
    if run.after and run.case.conversion.rollback and legalizing(run):
        trace = run.outcome.trace
        run.outcome = Outcome("failure", run.case.ir, "illegal-op", verifies=True, trace=trace)


@planted("legalize-succeeds-in-analysis", "conversion.analysis-predicts", "in-neither")
def analysis_forgets_the_root_that_legalizes(run):
    """An analysis leaves the root of such a pattern off its list."""
    if run.outcome.legalizable:
        roots = {call.op for call in legalizing(run)}
        run.outcome.legalizable = [id for id in run.outcome.legalizable if id not in roots]
