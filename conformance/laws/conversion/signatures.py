"""The law that a block gets the signature that a pattern asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from conformance.evidence.history import Application
from conformance.evidence.queries import blocks_in
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, converted, law
from refmodel.case import Case
from refmodel.ir.core import Block, Operation, types_of
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Matcher, UnresolvedError

Arguments = list[tuple[str, str]]
"""The id and type of each argument. An appended one has no id."""


@law(
    "conversion.signature-applied",
    source="`applySignatureConversion`, `convertRegionTypes`",
    needs=[*HISTORY, "step:convert_signature"],
    on=["types", "signatures", "regions", "listener"],
    off=["analysis", "doomed", "declining"],
)
def signature_applied(trial: Trial) -> bool:
    """A converted block's arguments are kept, expanded, dropped and appended as asked.

    New arguments have the location of the one that they replace. A signature that keeps the list
    of types does nothing. `use-types-kept` checks what the old arguments' users see.
    """
    if (after := converted(trial)) is None:
        return False
    lasting, exercised = trial.history.lasting, False
    rewrites = Counter(call.attempt.op.partition("/")[0] for call in lasting if _reshapes(call))
    originals = {op.id: op for op in trial.before.walk()}
    homes = {argument.id: block for block in blocks_in(after) for argument in block.arguments}
    for call in lasting:
        if (root := call.attempt.op) not in originals or rewrites[root] != 1:
            continue
        for old, asked in _requests(trial.case, call.pattern, originals[root]):
            new = next((homes[value.id] for value in old.arguments if value.id in homes), None)
            if new is None or [type for _, type in asked] == types_of(old.arguments):
                continue
            found = [(argument.id, argument.type) for argument in new.arguments]
            if not _agree(found, asked):
                raise Violation("arguments", f"a block of '{root}' has {found}, not {asked}")
            exercised = True
    return exercised


def _agree(found: Arguments, asked: Arguments) -> bool:
    pairs = zip(found, asked, strict=False)
    return len(found) == len(asked) and all(a[1] == b[1] and b[0] in ("", a[0]) for a, b in pairs)


def _reshapes(call: Application) -> bool:
    """Whether the call converted a signature. On a new op, it must have replaced an argument."""
    steps, attempt = call.pattern.steps, call.attempt
    if "/" in attempt.op and not any(each.old.argument for each in attempt.replacements):
        return False
    return any(step.converts_signature for step in steps)


def _requests(
    case: Case, pattern: lang.Pattern, root: Operation
) -> Iterator[tuple[Block, Arguments]]:
    """What the pattern asks of the root's own blocks, as far as the input can tell."""
    if pattern.legalizes:  # That converts the entry block once more.
        return
    find = Matcher(case := case.seen_by(pattern), root)
    regions: dict[tuple[ref.OpRef, int], int] = {(ref.ROOT, i): i for i in range(len(root.regions))}
    for step in pattern.steps:
        match step:
            case lang.InlineRegion(op=ref.Root(), before=None):
                regions[step.into, step.into_region] = step.region
            case lang.ConvertRegionTypes() if (step.op, step.region) in regions:
                convert = case.converter.convert_value
                for block in root.regions[regions[step.op, step.region]].blocks:
                    yield block, [(v.id, t) for v in block.arguments for t in convert(v) or ()]
            case lang.ConvertFunction(op=ref.Root()):
                types = case.converter.convert
                for block in root.regions[0].blocks[:1]:
                    yield block, [(v.id, t) for v in block.arguments for t in types(v.type) or ()]
            case lang.ConvertSignature(block=ref.Body(op=ref.Root())):
                try:
                    yield find.block(step.block), _asked(find, step)
                except UnresolvedError:
                    return
            case lang.SplitBlock() | lang.CreateBlock() | lang.MoveBlock() | lang.EraseBlock():
                return


def _asked(find: Matcher, step: lang.ConvertSignature) -> Arguments:
    fates = zip(find.block(step.block).arguments, step.arguments, strict=False)
    kept = [(old, fate) for old, fate in fates if isinstance(fate, lang.Retype)]
    asked = [(old.id, type) for old, fate in kept for type in find.types(fate.types)]
    return asked + [("", type) for type in find.types(step.append)]
