"""Laws about which ops a conversion rewrites, and which it leaves."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.evidence.trial import Trial
from conformance.laws.law import Violation, law
from refmodel.case import Case
from refmodel.conversion import target
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Matcher

MODES = 'Dialect Conversion, "Modes of Conversion"'
TARGET = 'Dialect Conversion, "Conversion Target" and "Recursive Legality"'


@law("conversion.success-is-legal", source=MODES, off=["analysis"])
def success_is_legal(trial: Trial) -> bool:
    """A full conversion leaves only legal ops, and a partial one no illegal op.

    Exempt are the driver's casts, materializations, unreachable blocks and the contents of
    recursively legal ops. So is an op whose legality a pattern with another root may have changed.
    """
    case = trial.case
    if not trial.succeeded or trial.after is None or case.conversion.mode == "analysis":
        return False
    visited = {op.id for op in target.ops_to_convert(case, trial.before)}
    skipped = {op.id for op in trial.before.walk()} - visited
    for op in target.ops_to_convert(case, trial.after):
        if is_bridge(op) or op.id in skipped or _changed_from_within(case, op):
            continue
        if target.is_illegal(case, op):
            raise Violation("illegal", f"op '{op.id}' ({op.name}) is illegal")
        if case.conversion.mode == "full" and not target.is_legal(case, op):
            raise Violation("unknown", f"op '{op.id}' ({op.name}) is not known to be legal")
    return trial.rewrote


def _changed_from_within(case: Case, op: Operation) -> bool:
    """Whether a pattern on a child may have given it blocks that its rule looks at."""
    rule = target.rule_for(case.target, op.name)
    if rule is None or "arguments" not in rule.types or not op.regions:
        return False
    steps = (step for pattern in case.patterns for step in pattern.steps)
    return any(isinstance(s, lang.CreateBlock | lang.InlineRegion) and s.before for s in steps)


@law(
    "conversion.unlegalized-reported",
    source="`ConversionConfig::unlegalizedOps`",
    needs=["conversion:analysis"],
    on=["unknown", "unregistered"],
    off=["analysis", "full", "doomed"],
)
def unlegalized_reported(trial: Trial) -> bool:
    """A partial conversion lists each unknown op of the input that it visits and leaves.

    It lists no op that is always legal.
    """
    case, listed = trial.case, trial.outcome.unlegalized
    if not trial.succeeded or trial.after is None or listed is None:
        return False
    visited = {(op.id, op.name) for op in target.ops_to_convert(case, trial.before)}
    left = [op for op in target.ops_to_convert(case, trial.after) if (op.id, op.name) in visited]
    exercised = False
    for op in (op for op in left if not is_bridge(op)):
        rule = target.rule_for(case.target, op.name)
        if rule is None and op.id not in listed:
            raise Violation("missing", f"op '{op.id}' ({op.name}) is unknown, and is not listed")
        if rule is not None and rule.action == "legal" and op.id in listed:
            raise Violation("legal", f"op '{op.id}' ({op.name}) is legal, and is listed")
        exercised |= rule is None
    return exercised


@law("conversion.legal-ir-untouched", source=TARGET, needs=["trace"], on=["recursive", "regions"])
def legal_ir_untouched(trial: Trial) -> bool:
    """No pattern is tried on a legal op, or within a recursively legal one.

    Exempt is an op whose legality a pattern with another root may have changed.
    """
    case = trial.case
    if not trial.finished:
        return False
    protected = {op.id: op for op in _protected(case, trial.before)}
    for attempt in trial.outcome.trace:
        rule = target.rule_for(case.target, attempt.name)
        original = attempt.op in protected and protected[attempt.op].name == attempt.name
        if original or (rule is not None and rule.action == "legal"):
            tried = attempt.pattern or "the folder"
            raise Violation("tried", f"{tried} was tried on op '{attempt.op}', which is legal")
    if trial.succeeded and trial.after is not None:
        _check_moved_into_legal_op(trial, trial.after)
    roots = {pattern.root for pattern in case.patterns}
    return any(op.name in roots for op in protected.values())


def _protected(case: Case, top: Operation) -> Iterator[Operation]:
    steps = (step for pattern in case.patterns for step in pattern.steps)
    # A pattern that modifies an op other than its own may make a legal one illegal.
    meddling = any(
        isinstance(step, lang.Modify) and not isinstance(step.op, ref.Root | ref.Created)
        for step in steps
    )
    for op in () if meddling else target.ops_to_convert(case, top):
        if target.is_recursively_legal(case, op):
            yield from op.walk()
        elif target.is_legal(case, op) and not _changed_from_within(case, op):
            yield op


def _check_moved_into_legal_op(trial: Trial, after: Operation) -> None:
    """An input op that ends up in a recursively legal op was there by the time of its visit."""
    tried = {attempt.op for attempt in trial.outcome.trace if attempt.pattern is not None}
    originals = {op.id: op for op in trial.before.walk()}
    for op in after.walk():
        root = originals.get(op.id.partition("/")[0])
        if root and op.regions and target.is_recursively_legal(trial.case, op):
            inner = {each.id.partition("/")[0] for each in op.walk()[1:] if not is_bridge(each)}
            for id in tried & inner & {each.id for each in root.walk()[1:]}:
                raise Violation("tried-within", f"op '{id}' was tried within legal op '{op.id}'")


@law(
    "conversion.legalizable-succeeds",
    source='Dialect Conversion, "Rewrite Pattern Specification": legalization is transitive',
    needs=["conversion:rollback"],
    on=["renames"],
    off=["no-rollback", "failing-types", "doomed"],
)
def legalizable_succeeds(trial: Trial) -> bool:
    """If a chain of patterns that cannot fail leads from an op to legal ops, the driver finds it.

    It gets past dead ends and cycles to do so. It need not backtrack from one op to another.
    """
    case, outcome = trial.case, trial.outcome
    if not case.conversion.rollback or not trial.finished:
        return False
    sure = _sure_names(case)
    todo = [op for op in target.ops_to_convert(case, trial.before) if not target.is_legal(case, op)]
    easy = {op.id for op in todo if any(_legalizes(case, p, op, sure) for p in case.patterns)}
    needed = (
        todo if case.conversion.mode == "full" else [o for o in todo if target.is_illegal(case, o)]
    )
    if outcome.failure == "illegal-op" and all(op.id in easy for op in needed):
        raise Violation("failed", "every op that had to go has a chain of patterns, yet it failed")
    missed = easy.intersection(outcome.unlegalized or ())
    if outcome.legalizable is not None:
        missed = easy.difference(outcome.legalizable)
    if missed:
        raise Violation("missed", f"op '{min(missed)}' has a chain of patterns, yet stayed")
    return bool(easy) and all(op.id in easy for op in needed)


def _sure_names(case: Case) -> set[str]:
    """The ops that are legal, or that patterns without guards are sure to make legal."""
    made = {s.name for p in case.patterns for s in p.steps if isinstance(s, lang.Create)}
    rules = {name: target.rule_for(case.target, name) for name in made}
    sure = {name for name, rule in rules.items() if rule and rule.action == "legal"}
    unguarded = [p for p in case.patterns if not p.guards and p.root is not None]
    while more := {p.root or "" for p in unguarded if _cannot_fail(case, p, sure)} - sure:
        sure |= more
    return sure


def _legalizes(case: Case, pattern: lang.Pattern, op: Operation, sure: set[str]) -> bool:
    """Only guards that no earlier rewrite can affect are judged on the input."""
    stable = (lang.HasBlocks, lang.HasAttribute, lang.Named)
    guards = [guard.guard if isinstance(guard, lang.Not) else guard for guard in pattern.guards]
    if not all(isinstance(guard, stable) and guard.op == ref.ROOT for guard in guards):
        return False
    return Matcher(case, op).matches(pattern) and _cannot_fail(case, pattern, sure)


def _cannot_fail(case: Case, pattern: lang.Pattern, sure: set[str]) -> bool:
    made = {step.name for step in pattern.steps if isinstance(step, lang.Create)}
    if pattern.one_to_one or None in case.converter.rules.values():
        return False
    replaced = any(
        isinstance(step, lang.Replace | lang.ReplaceWithMultiple) for step in pattern.steps
    )
    harmless = all(_is_harmless(step) for step in pattern.steps)
    return replaced and harmless and made <= sure and made.issuperset(pattern.generated)


def _is_harmless(step: lang.Step) -> bool:
    """Whether the step leaves nothing to legalize but the ops that it creates by name."""
    if isinstance(step, lang.Modify):
        return isinstance(step.op, ref.Created)
    if isinstance(step, lang.Replace | lang.ReplaceWithMultiple):
        return step.op == ref.ROOT
    return not isinstance(step, lang.Fail | lang.Clone)
