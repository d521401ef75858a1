"""Laws about which ops a conversion rewrites, and which it leaves."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.evidence.calls import calls_in_common
from conformance.evidence.freedoms import may_fail_for_dead_code
from conformance.evidence.queries import created_names, effects_of, key, label
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import Harm, converted, law
from refmodel.capabilities.optional import UNREGISTERED_OPS
from refmodel.case import Case
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect import is_bridge
from refmodel.ir.core import Operation
from refmodel.outcome import Attempt
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.effects import Effects
from refmodel.patterns.matcher import Matcher

MODES = 'Dialect Conversion, "Modes of Conversion"'
TARGET = 'Dialect Conversion, "Conversion Target" and "Recursive Legality"'


@law(
    "conversion.success-is-legal",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion reports success, though an illegal op is left.",
    source=MODES,
    off=["analysis"],
)
def success_is_legal(trial: Trial) -> bool:
    """A full conversion leaves only legal ops, and a partial one no illegal op.

    Exempt are the driver's casts, materializations, unreachable blocks, ops outside the roots and
    the contents of recursively legal ops. So is an op that is legal by the types of its block
    arguments, if a pattern on an op within it can add a block: the driver does not look at the
    outer op again. Nor at a user whose operand is replaced, which a rule that sees values may mind.
    """
    case, target = trial.case, ConversionTarget(trial.case)
    if (after := converted(trial)) is None:
        return False
    visited = {op.id for op in target.ops_to_convert(trial.before)}
    skipped = {op.id for op in trial.before.walk()} - visited
    for op in target.walk([after]):
        if is_bridge(op) or op.id in skipped:
            continue
        if _changed_from_within(case, op) or _changed_from_without(case, op):
            continue
        if target.is_illegal(op):
            raise Violation("illegal", f"{label(op)} is illegal")
        if case.conversion.mode == "full" and not target.is_legal(op):
            raise Violation("unknown", f"{label(op)} is not known to be legal")
    return trial.rewrote


def _changed_from_without(case: Case, op: Operation) -> bool:
    """Whether an operand was legal as an argument, say, and may since have become a result."""
    rule, convert = ConversionTarget(case).rule_for(op.name), case.converter.convert
    if rule is None or "operands" not in rule.types:
        return False
    illegal = [v for v in op.operands if case.converter.convert_value(v) != (v.type,)]
    as_the_other = (convert(v.type, v.defining_op is not None) == (v.type,) for v in illegal)
    return bool(illegal) and all(as_the_other)


def _changed_from_within(case: Case, op: Operation) -> bool:
    """Whether a pattern on a child may have given it blocks that its rule looks at."""
    rule = ConversionTarget(case).rule_for(op.name)
    if rule is None or "arguments" not in rule.types or not op.regions:
        return False
    return any(step.adds_blocks_beside for step in effects_of(case))


@law(
    "conversion.unlegalized-reported",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion lists the wrong ops as not legalized.",
    source="`ConversionConfig::unlegalizedOps`",
    needs=["conversion:analysis", UNREGISTERED_OPS],
    on=["unknown", "unregistered"],
    off=["analysis", "full", "doomed"],
)
def unlegalized_reported(trial: Trial) -> bool:
    """`unlegalizedOps` has each unknown op that a partial conversion visits and leaves in place,
    and no op that the target marks as legal.
    """
    target, listed = ConversionTarget(trial.case), trial.outcome.unlegalized
    if not trial.succeeded or trial.after is None or listed is None:
        return False
    visited = {(op.id, op.name) for op in target.ops_to_convert(trial.before)}
    left = [op for op in target.walk([trial.after]) if (op.id, op.name) in visited]
    exercised = False
    for op in (op for op in left if not is_bridge(op)):
        rule = target.rule_for(op.name)
        if rule is None and op.id not in listed:
            raise Violation("missing", f"{label(op)} is unknown, and is not listed")
        if rule is not None and rule.action == "legal" and op.id in listed:
            raise Violation("legal", f"{label(op)} is legal, and is listed")
        exercised |= rule is None
    return exercised


@law(
    "conversion.legal-ir-untouched",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion changes IR that was already legal.",
    source=TARGET,
    needs=["trace"],
    on=["recursive", "regions"],
)
def legal_ir_untouched(trial: Trial) -> bool:
    """No pattern is tried on a legal op, or within a recursively legal one.

    Exempt is an op that a pattern on another op modifies or has legalized. So is an op that is
    legal by its types if it may get other blocks, or other operands that a type rule tells apart.
    """
    case, target = trial.case, ConversionTarget(trial.case)
    if not trial.finished:
        return False
    protected = set(map(key, _protected(case, trial.before)))
    unprompted = {(attempt.op, attempt.name) for attempt in _unprompted(trial)}
    for attempt in trial.outcome.trace:
        rule, tried_on = target.rule_for(attempt.name), (attempt.op, attempt.name)
        if (tried_on in protected and tried_on in unprompted) or (rule and rule.action == "legal"):
            tried = attempt.pattern or "the folder"
            raise Violation("tried", f"{tried} was tried on op '{attempt.op}', which is legal")
    if trial.succeeded and trial.after:
        _check_moved_into_legal_op(trial, trial.after)
    roots = {pattern.root for pattern in case.patterns}
    return any(name in roots for _, name in protected)


@law(
    "conversion.roots-respected",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion touches an op outside its roots.",
    source="`applyPartialConversion`: it applies to the given operations and all nested ones",
    needs=["trace", "conversion:ops"],
    on=["roots"],
    off=["legalizing"],
)
def roots_respected(trial: Trial) -> bool:
    """No pattern or folder is tried on an op of the input that is outside the roots.

    Exempt is an op that a pattern on another op modifies or has legalized. An op that holds a root
    counts as modified if a pattern may change its blocks.
    """
    case = trial.case
    if not trial.finished:
        return False
    roots = ConversionTarget(case).roots(trial.before)
    inside = {op for root in roots for op in root.walk()}
    if any(
        step.adds_blocks_beside or (step.places_at and step.removes_block)
        for step in effects_of(case)
    ):
        inside.update(root.parent for root in roots if root.parent)
    outside = {key(op) for op in trial.before.walk() if op not in inside}
    for attempt in _unprompted(trial):
        if (attempt.op, attempt.name) in outside:
            raise Violation("outside", f"op '{attempt.op}' is outside the roots, and was tried")
    return any(name == pattern.root for _, name in outside for pattern in case.patterns)


def _unprompted(trial: Trial) -> Iterator[Attempt]:
    """The attempts for which no pattern on another op can have asked.

    The trace does not name the ops that a pattern modifies. The model's run does show which ops
    then come up, for as long as both runs make the same calls.
    """
    trace, prompted = trial.outcome.trace, set[str]()
    meddlers = {each.name for each in trial.case.patterns if any(map(_meddles, each.effects))}
    for position, attempt in enumerate(trace):
        if attempt.op not in prompted:
            yield attempt
        if attempt.pattern in meddlers and attempt.result != "no-match":
            if position >= calls_in_common(trace, trial.model.trace):
                return
            prompted.update(each.op for each in trial.model.trace[position:])


def _meddles(step: Effects) -> bool:
    changes_other = step.modifies and not isinstance(step.modifies, ref.Root | ref.Created)
    return bool(changes_other or step.legalizes or step.reaches_beyond_root)


def _protected(case: Case, top: Operation) -> Iterator[Operation]:
    target = ConversionTarget(case)
    for op in target.ops_to_convert(top):
        if target.is_recursively_legal(op):
            yield from op.walk()
        elif target.is_legal(op) and not _may_turn_illegal(case, op):
            yield op


def _may_turn_illegal(case: Case, op: Operation) -> bool:
    return _changed_from_within(case, op) or _may_get_other_operands(case, op)


def _may_get_other_operands(case: Case, op: Operation) -> bool:
    """Without rollback, uses are replaced at once, and a type rule may tell the values apart."""
    rule = ConversionTarget(case).rule_for(op.name)
    if case.conversion.rollback or rule is None or "operands" not in rule.types:
        return False
    return bool(op.operands) and any(converter.sees_values() for converter in case.converters)


def _check_moved_into_legal_op(trial: Trial, after: Operation) -> None:
    """A pattern may move its root's body into a new, recursively legal op. From then on, the body
    is legal. An op of it may have been tried before, if that is what made the root illegal.
    """
    tried = {attempt.op for attempt in _unprompted(trial) if attempt.pattern is not None}
    last_try = {attempt.op: position for position, attempt in enumerate(trial.outcome.trace)}
    target = ConversionTarget(trial.case)
    visited = {op.id: op for op in target.ops_to_convert(trial.before)}
    for op in after.walk():
        root = visited.get(op.id.partition("/")[0])
        if root and op.regions and target.is_recursively_legal(op):
            inner = {each.id.partition("/")[0] for each in op.walk()[1:] if not is_bridge(each)}
            for id in tried & inner & {each.id for each in root.walk()[1:]}:
                if last_try[id] > last_try.get(root.id, -1):
                    said = f"op '{id}' was tried within legal op '{op.id}'"
                    raise Violation("tried-within", said)


@law(
    "conversion.legalizable-succeeds",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion misses a way to legalize an op.",
    source='Dialect Conversion, "Rewrite Pattern Specification": legalization is transitive',
    needs=["conversion:rollback"],
    on=["renames"],
    off=["no-rollback", "failing-types", "doomed"],
)
def legalizable_succeeds(trial: Trial) -> bool:
    """If a chain of patterns that cannot fail leads from an op to legal ops, the driver finds it.

    With `hi.op` to `mid.op`, and `mid.op` to the legal `lo.op`, it legalizes `hi.op`, even if
    better patterns lead to dead ends or cycles. It need not undo one op's rewrite to help another
    op, and it may fail for an unreachable block, as `failure-justified` says.
    """
    case, outcome, target = trial.case, trial.outcome, ConversionTarget(trial.case)
    if not case.conversion.rollback or not trial.finished:
        return False
    if not trial.succeeded and may_fail_for_dead_code(case, trial.before):
        return False
    sure = _sure_names(case)
    safe = [each for each in case.patterns if _is_stable(each) and _cannot_fail(case, each, sure)]
    todo = [op for op in target.ops_to_convert(trial.before) if not target.is_legal(op)]
    easy = {op.id for op in todo if any(map(Matcher(case, op).matches, safe))}
    needed = [op for op in todo if case.conversion.mode == "full" or target.is_illegal(op)]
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
    target = ConversionTarget(case)
    rules = {name: target.rule_for(name) for name in created_names(effects_of(case))}
    sure = {name for name, rule in rules.items() if rule and rule.action == "legal"}
    unguarded = [p for p in case.patterns if not p.guards and p.root is not None]
    while more := {p.root or "" for p in unguarded if _cannot_fail(case, p, sure)} - sure:
        sure |= more
    return sure


def _is_stable(pattern: lang.Pattern) -> bool:
    """Only guards that no earlier rewrite can affect are judged on the input."""
    stable = (lang.HasBlocks, lang.HasAttribute, lang.Named)
    guards = [guard.guard if isinstance(guard, lang.Not) else guard for guard in pattern.guards]
    return all(isinstance(guard, stable) and guard.op == ref.ROOT for guard in guards)


def _cannot_fail(case: Case, pattern: lang.Pattern, sure: set[str]) -> bool:
    made = created_names(pattern.effects)
    if not made <= sure or pattern.one_to_one or case.seen_by(pattern).converter.can_fail():
        return False
    replaced = any(step.replaces for step in pattern.effects)
    return replaced and all(map(_is_harmless, pattern.effects)) and made >= {*pattern.generated}


def _is_harmless(step: Effects) -> bool:
    """Whether the step leaves nothing to legalize but the ops that it creates by name."""
    if step.modifies:
        return isinstance(step.modifies, ref.Created)
    if step.replaces:
        return step.removes == ref.ROOT
    return not (step.legalizes or step.fails or step.copies or step.folds)
