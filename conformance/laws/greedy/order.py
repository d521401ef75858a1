"""Laws on which pattern is tried first, and on which op."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from conformance.evidence import reach
from conformance.evidence.queries import by_key, key, keys, label
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.greedy import GUIDE, HEADER
from conformance.laws.law import Harm, law
from refmodel.capabilities.waivers import PATTERN_ORDER
from refmodel.ir.core import Operation
from refmodel.ir.traits import traits
from refmodel.outcome import Attempt
from refmodel.patterns.language import Fail, Named, Pattern

TIES = (
    f"{GUIDE}: the choice is 'decided solely by the benefit specified on the pattern, and the "
    "relative order of the pattern within the pattern list'"
)


@law(
    "greedy.benefit-order",
    "walk.benefit-order",
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern applies though one of higher benefit was not tried.",
    source=f"{GUIDE}: it applies 'the patterns that locally have the most benefit'",
    needs=["benefit", "trace"],
    on=["benefit"],
)
def benefit_order(trial: Trial) -> bool:
    """A pattern applies only when all of higher benefit have just been tried on the op, in vain."""
    contested = False
    for attempt, winner, tried in _applications(trial):
        for rival in reach.rooted_at(trial.case, attempt.name):
            contested |= rival.benefit != winner.benefit
            if rival.benefit > winner.benefit and rival.name not in tried:
                raise _passed_over(attempt, rival)
    return contested


@law(
    "greedy.ties-in-order",
    "walk.ties-in-order",
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern applies before an earlier pattern of equal benefit is tried.",
    source=f"{TIES}. PatternApplicator.h: the patterns are 'stable sorted by benefit'",
    needs=["trace", PATTERN_ORDER],
    off=["benefit", "few-patterns"],
)
def ties_in_order(trial: Trial) -> bool:
    """Of the patterns with the same root and benefit, one applies only when all that come earlier
    in the list have just been tried on the op, in vain.
    """
    contested = False
    for attempt, winner, tried in _applications(trial):
        peers = (each for each in trial.case.patterns if each.root == winner.root)
        tied = [each for each in peers if each.benefit == winner.benefit]
        contested |= len(tied) > 1
        for rival in tied[: tied.index(winner)]:
            if rival.name not in tried:
                raise _passed_over(attempt, rival)
    return contested


def _applications(trial: Trial) -> Iterator[tuple[Attempt, Pattern, set[str | None]]]:
    """Each time that a pattern applied, with the patterns that were tried in the same visit."""
    patterns = {pattern.name: pattern for pattern in trial.case.patterns}
    visiting = "", ""
    tried: set[str | None] = set()
    for attempt in trial.outcome.trace:
        if (attempt.op, attempt.name) != visiting:
            visiting, tried = (attempt.op, attempt.name), set()
        tried.add(attempt.pattern)
        if attempt.result == "applied" and attempt.pattern in patterns:
            yield attempt, patterns[attempt.pattern], tried
            tried = set()


def _passed_over(attempt: Attempt, rival: Pattern) -> Violation:
    applied = f"'{attempt.pattern}' was applied to op '{attempt.op}'"
    return Violation("passed-over", f"{applied} before '{rival.name}' was tried")


@law(
    "greedy.root-is-no-benefit",
    "walk.root-is-no-benefit",
    harm=Harm.WRONG_STATUS,
    if_broken="A pattern wins a tie against an earlier pattern by having a root.",
    source=TIES,
    needs=["trace", "any-op", "guard:named", PATTERN_ORDER],
    on=["live"],
    off=["benefit", "few-patterns", "limits", "ops"],
    rerun=True,
)
def root_is_no_benefit(trial: Trial) -> bool:
    """A pattern with a root does not win a tie against an earlier pattern that has none.

    The case is run again with each root turned into a guard on the op's name. For as long as both
    runs rewrite the same ops, they must do so with the same patterns.
    """
    patterns, ours = trial.case.patterns, reach.rewrites(trial)
    if not (trial.finished and ours) or len({each.root is None for each in patterns}) < 2:
        return False
    other = trial.follow_up(replace(trial.case, patterns=tuple(map(_without_root, patterns))))
    if other is None or not other.finished:
        return False
    for first, second in zip(ours, reach.rewrites(other), strict=False):
        if (first.op, first.name) != (second.op, second.name):
            break
        if first.pattern != second.pattern:
            applied = f"'{first.pattern}' was applied to op '{first.op}'"
            raise Violation("root-wins", f"{applied}, but '{second.pattern}' is if none has a root")
    return True


def _without_root(pattern: Pattern) -> Pattern:
    guards = (Named((pattern.root,)), *pattern.guards) if pattern.root else pattern.guards
    return replace(pattern, root=None, guards=guards)


@law(
    "greedy.first-order",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver's first visits are not in the order of its traversal.",
    source=f"{GUIDE}: the first worklist is 'top down and in pre-order', or a reversed postorder. "
    f"{HEADER}: it is then 'bottom up on each block'",
    needs=["trace", "greedy:no-fold", "step:fail"],
    on=["regions", "live"],
    off=["ops", "limits"],
    rerun=True,
)
def first_order(trial: Trial) -> bool:
    """The region driver first visits the ops in the order of its traversal.

    Top-down, that is preorder. Bottom-up, it is from the last op to the first, and an op may come
    before or after any op within it. This is seen in a second run with no folding, and with
    patterns that only fail. An op may come out of turn if it is next to an op that was erased or
    merged, or holds such an op, as the driver may have enqueued it for that reason. So may a
    constant, if constants are hoisted.
    """
    config = replace(trial.case.greedy, fold=False)
    if config.ops is not None:
        return False
    ops = reach.extent(trial).ops
    names = sorted({op.name for op in ops})
    probes = tuple(Pattern(f"probe{n}", name, (Fail(),)) for n, name in enumerate(names))
    probed = trial.follow_up(replace(trial.case, patterns=probes, greedy=config))
    if probed is None or probed.after is None:
        return False
    disturbed = _disturbed(trial.before, probed.after)
    hoisted = {op for op in ops if config.merge_constants and traits(op).constant}
    judged = by_key(op for op in ops if op not in disturbed and op not in hoisted)
    visits = dict.fromkeys((attempt.op, attempt.name) for attempt in probed.outcome.trace)
    visited = [judged[each] for each in visits if each in judged]
    preorder = {op: position for position, op in enumerate(ops)}
    for first, second in combinations(visited, 2):
        forwards = preorder[first] < preorder[second]
        if forwards != config.top_down and (config.top_down or first not in second.ancestors()):
            symptom = "top-down" if config.top_down else "bottom-up"
            raise Violation(symptom, f"{label(first)} was visited before {label(second)}")
    return len(visited) > 1


def _disturbed(before: Operation, after: Operation) -> set[Operation]:
    """The ops that are gone, their users and definers, and the ops around any of these."""
    left = keys(after.walk())
    gone = [op for op in before.walk() if key(op) not in left]
    users = [user for op in gone for result in op.results for user in result.users()]
    definers = [each for op in gone for value in op.operands if (each := value.defining_op)]
    return {outer for op in (*gone, *users, *definers) for outer in op.ancestors()}
