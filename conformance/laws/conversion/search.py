"""Laws about what the search for a legalization tries."""

from __future__ import annotations

from collections.abc import Sized

from conformance.evidence.history import Try
from conformance.evidence.queries import label
from conformance.evidence.trial import Trial
from conformance.evidence.values import key_of, resolve
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, Harm, law
from refmodel import dialect
from refmodel.case import Case
from refmodel.ir.core import Block, Operation
from refmodel.patterns.language import Pattern


@law(
    "conversion.patterns-in-turn",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion skips a pattern, or tries them in the wrong order.",
    source='Pattern Rewriting, "Benefit" and "Application Recursion"',
    needs=HISTORY,
    on=["listener", "dynamic"],
    off=["generated"],
)
def patterns_in_turn(trial: Trial) -> bool:
    """Patterns with the same root are tried by benefit, and all before the op is given up.

    A pattern may be skipped on its own products, unless it declares bounded recursion. Patterns
    that declare which ops they generate are exempt, as the cost model may reorder or drop them.
    So is a pattern for which there is no adaptor: a driver need not announce what it cannot call.
    """
    if not trial.finished or not trial.history.is_certain:
        return False
    contested = False
    for visit in trial.history.visits():
        tried = {each.pattern.name for each in visit}
        given_up = not any(each.succeeded for each in visit)
        for each in visit:
            for rival in _rivals(trial.case, each.pattern, each.under_way):
                if _may_lack_an_adaptor(trial.case, rival, visit):
                    continue
                contested = True
                if rival.name not in tried and (given_up or rival.benefit > each.pattern.benefit):
                    symptom = "given-up" if given_up else "passed-over"
                    raise Violation(symptom, f"{rival.name} was not tried on op '{each.op}'")
    return contested


def _rivals(case: Case, pattern: Pattern, under_way: set[str]) -> list[Pattern]:
    if pattern.generated:
        return []
    others = (p for p in case.patterns if p.root == pattern.root and p is not pattern)
    return [p for p in others if not p.generated and (p.bounded or p.name not in under_way)]


def _may_lack_an_adaptor(case: Case, pattern: Pattern, visit: list[Try]) -> bool:
    """Whether an operand's type fails to convert, or a 1:1 pattern meets other than one value."""
    converter = case.driver_converter(pattern)
    for call in (each.call for each in visit if each.call):
        for value in call.attempt.operands:
            group: Sized | None = resolve([key_of(value)], call.known)
            if converter:
                group = converter.convert(value.type, value.argument)
            if group is None or (pattern.one_to_one and len(group) != 1):
                return True
    return False


@law(
    "conversion.preorder",
    harm=Harm.WRONG_STATUS,
    if_broken="The conversion does not visit the ops in preorder.",
    source="Dialect Conversion: 'the framework walks the operations in preorder, examining an op "
    "before the ops in any regions it has'",
    needs=HISTORY,
    on=["listener", "regions"],
    off=["roots", "doomed"],
)
def preorder(trial: Trial) -> bool:
    """An op of the input is tried before the ops within it, and before later ops of its block.

    Blocks may come in any order. An op may be tried out of turn on behalf of a pattern that
    modifies it or has it legalized. A conversion of several roots is exempt.
    """
    if not trial.finished or len(trial.case.conversion.ops or ()) > 1:
        return False
    originals = {op.id: op for op in trial.before.walk()}
    walked = [originals[id] for id in dict.fromkeys(trial.history.walked()) if id in originals]
    furthest: dict[Block | None, Operation] = {}  # The op of each block that the walk has entered.
    for op in walked:
        if furthest.get(op.block) is op:
            raise Violation("inner-first", f"{label(op)} was tried after an op within it")
        for outer in op.ancestors():
            ahead = furthest.get(outer.block, outer)
            if ahead is not outer and outer.is_before(ahead):
                raise Violation("backwards", f"{label(op)} was tried after {label(ahead)}")
            furthest[outer.block] = outer
    return len(walked) > 1


@law(
    "conversion.folding-switched-off",
    harm=Harm.WRONG_STATUS,
    if_broken="An op is folded, though folding is off.",
    source="`DialectConversionFoldingMode::Never`",
    needs=["conversion:fold-never", "trace"],
    on=["no-folding", "folders"],
    since=22,
)
def folding_switched_off(trial: Trial) -> bool:
    """With folding off, no folder runs."""
    if trial.case.conversion.folding != "never" or not trial.finished:
        return False
    for attempt in trial.outcome.trace:
        if attempt.pattern is None:
            raise Violation("folded", f"op '{attempt.op}' was folded, with folding off")
    return any(dialect.kind_of(op.name) in dialect.ADDERS for op in trial.before.walk())
