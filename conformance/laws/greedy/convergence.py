"""Laws on where the greedy drivers end, and on what they report."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from conformance.evidence import reach
from conformance.evidence.queries import (
    OpKey,
    blocks_in,
    created_names,
    key,
    keys,
    label,
    pattern_named,
    unreachable_blocks,
)
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.greedy import GUIDE, HEADER
from conformance.laws.law import Harm, law
from refmodel.case import Case
from refmodel.dialect import kind_of
from refmodel.dialect.folders import fold, has_folder, materialize
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.ir.core import Operation, Value, clone
from refmodel.ir.equivalence import equivalent
from refmodel.ir.printer import print_op
from refmodel.ir.traits import traits


@law(
    "greedy.fixed-point",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver reports success, though there is more to rewrite.",
    source=f"{HEADER}: success means that 'no more patterns can be matched within the region'",
    on=["terminating"],
    off=["ops"],
)
def fixed_point(trial: Trial) -> bool:
    """After the region driver succeeds, no op is trivially dead, folds, or matches a pattern.

    Exempt are ops that the scope or the strictness excludes, ops in unreachable blocks, and a run
    with a limit of 0. An op may stay if it folds to its own result, or to a constant that its
    dialect declines to build.
    """
    ops = _ops_at_rest(trial)
    for op in ops:
        if is_trivially_dead(op):
            raise Violation("dead-op", f"{label(op)} is dead, and was not erased")
        if trial.case.greedy.fold and _folds(op):
            raise Violation("folds", f"{label(op)} still folds")
        for pattern in reach.applicable(trial.case, op):
            raise Violation("matches", f"pattern '{pattern.name}' still matches {label(op)}")
    return bool(ops) and trial.rewrote


def _ops_at_rest(trial: Trial) -> list[Operation]:
    region = reach.converged_region(trial)
    if region is None or trial.after is None or trial.case.greedy.max_rewrites == 0:
        return []
    admits, in_scope = reach.admitted_by_strictness(trial), set(reach.in_scope_afterwards(trial))
    in_scope -= {op for block in unreachable_blocks(trial.after) for op in block.walk()}
    return [op for op in region.walk() if op in in_scope and admits(key(op))]


def _folds(op: Operation) -> bool:
    # A folder may change its op, and laws must leave the IR alone.
    stand_in = Operation(op.name, op.operands, [result.type for result in op.results])
    results = fold(stand_in)
    stand_in.drop_references()
    if not results:
        return results is not None
    own = any(isinstance(result, Value) and result.owner is op for result in results)
    return not own and materialize(op, results) is not None


@law(
    "greedy.idempotent",
    harm=Harm.WRONG_STATUS,
    if_broken="A second run changes what the first run called finished.",
    source=f"{HEADER}: the driver rewrites 'until a fixpoint is reached'",
    on=["terminating"],
    off=["ops"],
    rerun=True,
)
def idempotent(trial: Trial) -> bool:
    """After the region driver succeeds, a second run on the result succeeds and changes nothing.

    A run is exempt if it may leave ops unvisited: with a scope, `existing-ops`, or a limit of 0.
    """
    config = trial.case.greedy
    partial = config.scope or config.strictness == "existing-ops" or config.max_rewrites == 0
    if partial or reach.converged_region(trial) is None or trial.after is None:
        return False
    second = trial.follow_up(replace(trial.case, ir=_with_unique_ids(trial.after)))
    if second is None or second.returned is None:
        return False
    for attempt in reach.rewrites(second):
        raise Violation("rewrites", f"a second run applied '{attempt.pattern}' to '{attempt.op}'")
    if not equivalent(second.returned, trial.after):
        raise Violation("changes", f"a second run changed the IR to:\n{second.returned}")
    if not second.succeeded:
        raise Violation("fails", "a second run changed nothing, and reported failure")
    return trial.rewrote


def _with_unique_ids(module: Operation) -> str:
    """Folding, merging and hoisting repeat or lose ids, which a case must not."""
    copy = clone(module)
    arguments = [each for block in blocks_in(copy) for each in block.arguments]
    parts: list[Operation | Value] = [*copy.walk(), *arguments]
    taken, seen = {part.id for part in parts}, {""}
    fresh = (id for id in map("again{}".format, count()) if id not in taken)
    for part in parts:
        if part.id in seen:
            part.id = next(fresh)
        seen.add(part.id)
    return print_op(copy, ids=True)


@law(
    "greedy.converges",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver gives up, though it has no limit.",
    source=f"{GUIDE}: patterns are applied until a fixed point or a limit is reached",
    on=["terminating"],
    off=["limits"],
)
def converges(trial: Trial) -> bool:
    """Without limits, a run on patterns that terminate reports success."""
    case = trial.case
    if "terminating" not in case.claims or not reach.is_unlimited(case.greedy):
        return False
    if trial.outcome.status == "failure":
        raise Violation("gave-up", "the driver reported failure, though no limit was set")
    return trial.succeeded and trial.rewrote


@law(
    "greedy.confluent",
    harm=Harm.WRONG_STATUS,
    if_broken="Patterns whose order cannot matter give different results.",
    source=f"{HEADER} says that bottom-up 'may match larger patterns when given an ambiguous "
    "pattern set'. We infer that the order does not matter to an unambiguous set",
    rests_on_judgement=True,
    on=["confluent"],
    off=["limits"],
    rerun=True,
)
def confluent(trial: Trial) -> bool:
    """Patterns that are claimed confluent give one result, in either traversal and in any order.

    The claim covers only the patterns and the erasure of dead code. So where the config would fold
    an op or merge a constant, that op is first replaced with one that has no folder, and blocks are
    not merged. A run with a scope, a strict mode or a limit of 0 is exempt.
    """
    config = trial.case.greedy
    partial = config.scope or config.strictness != "any-op" or config.max_rewrites == 0
    if "confluent" not in trial.case.claims or partial or not trial.succeeded:
        return False
    plain = _with_nothing_to_merge(trial)
    if plain is None or reach.converged_region(trial := plain) is None or trial.after is None:
        return False
    compared = False
    for order, case in _other_orders(trial.case):
        other = trial.follow_up(case)
        if other is not None and other.succeeded and other.returned is not None:
            if not equivalent(other.returned, trial.after):
                raise Violation("differs", f"with {order}, the result is:\n{other.returned}")
            compared = True
    return compared and trial.rewrote


def _with_nothing_to_merge(trial: Trial) -> Trial | None:
    case, config, module = trial.case, trial.case.greedy, clone(trial.before)

    def is_exempt(name: str) -> bool:
        is_constant = kind_of(name) == "const"
        return (config.fold and has_folder(name)) or (config.merge_constants and is_constant)

    for op in module.walk():
        if is_exempt(op.name):
            op.name, op.properties = "lo.pure", {}
    patterns = [p for p in case.patterns if not any(map(is_exempt, created_names(p.effects)))]
    has_branches = any(not block.is_entry for block in blocks_in(module))
    if has_branches and config.simplify == "aggressive":
        config = replace(config, simplify="normal")
    plain = replace(case, ir=print_op(module, ids=True), patterns=tuple(patterns), greedy=config)
    return trial if plain == case else trial.follow_up(plain)


def _other_orders(case: Case) -> Iterator[tuple[str, Case]]:
    flipped = replace(case.greedy, top_down=not case.greedy.top_down)
    yield "the other traversal", replace(case, greedy=flipped)
    backwards = tuple(replace(pattern, benefit=1) for pattern in reversed(case.patterns))
    yield "the patterns reversed and of equal benefit", replace(case, patterns=backwards)


@law(
    "greedy.limits",
    harm=Harm.WRONG_STATUS,
    if_broken="The driver does not keep to its limits.",
    source=f"{HEADER}: getMaxIterations and getMaxNumRewrites",
    needs=["greedy:limits", "trace"],
    on=["limits"],
    off=["terminating"],
)
def limits(trial: Trial) -> bool:
    """At most `max_rewrites` patterns apply in each of at most `max_iterations` iterations.

    A run fails only as `not-converged`, and only at a limit, for which it may count folds and
    erasures too. If the last iteration allowed applied a pattern, the region driver may succeed
    only if no pattern matches afterwards.
    """
    if not trial.finished:
        return False
    config, applied = trial.case.greedy, len(reach.rewrites(trial))
    iterations = config.max_iterations if config.ops is None else 1
    most = _most_rewrites(iterations, config.max_rewrites)
    if most is not None and applied > most:
        raise Violation("exceeded", f"{applied} patterns were applied, and the limits allow {most}")
    if trial.succeeded:
        before_last = _most_rewrites(iterations - 1, config.max_rewrites) if iterations else None
        used_all = before_last is not None and applied > before_last
        if used_all and any(any(reach.applicable(trial.case, op)) for op in _ops_at_rest(trial)):
            raise Violation("unreported", "the last iteration allowed left work, yet succeeded")
        return False
    if trial.outcome.failure != "not-converged":
        raise Violation("failure-class", f"the failure is of class {trial.outcome.failure}")
    early = config.ops is not None and (most is None or _most_changes(trial) < most)
    if iterations is None or early:
        raise Violation("stopped-early", f"it gave up after {applied} rewrites, at no limit")
    return True


def _most_changes(trial: Trial) -> int:
    """How many patterns, folds and erasures of dead ops there can have been."""
    applied = [each for each in trial.outcome.trace if each.result == "applied"]
    patterns = [pattern_named(trial.case, each.pattern) for each in applied if each.pattern]
    made = sum(step.defines == "op" for pattern in patterns for step in pattern.steps)
    made += 2 * (len(applied) - len(patterns))  # A fold makes at most two constants.
    left = len(trial.after.walk()) if trial.after else 0
    return len(applied) + max(0, len(trial.before.walk()) + made - left)


def _most_rewrites(iterations: int | None, rewrites: int | None) -> int | None:
    if 0 in (iterations, rewrites):
        return 0
    return None if iterations is None or rewrites is None else iterations * rewrites


@law(
    "greedy.flags",
    harm=Harm.NOTIFICATION,
    if_broken="The driver is wrong about whether it changed the IR.",
    source=f"{HEADER}: `changed` is set 'if the IR was modified at all'; `allOpsErased`",
    needs=["greedy:flags", "trace"],
    on=["live", "few-patterns"],
)
def flags(trial: Trial) -> bool:
    """`changed` says whether the IR was modified, and `all_erased` whether no listed op is left."""
    if trial.after is None:
        return False
    modified = bool(reach.rewrites(trial)) or trial.rewrote
    if modified and not trial.outcome.changed:
        what = _what_changed(trial, trial.after)
        raise Violation(f"unreported-{what}", f"`changed` is false, though {what} changed")
    if trial.outcome.changed and not modified:
        raise Violation("nothing-changed", "`changed` is true, though the IR is as it was")
    if trial.case.greedy.ops is not None:
        left = keys(reach.extent(trial).ops) & keys(trial.after.walk())
        if trial.outcome.all_erased != (not left):
            said = f"`all_erased` is {trial.outcome.all_erased}"
            raise Violation("all-erased", f"{said}, with {len(left)} of the listed ops left")
    return True


def _what_changed(trial: Trial, after: Operation) -> str:
    def others(module: Operation) -> list[OpKey]:
        return [key(op) for op in module.walk() if not traits(op).constant]

    def arguments(module: Operation) -> list[int]:
        return [len(block.arguments) for block in blocks_in(module)]

    if reach.rewrites(trial) or others(trial.before) != others(after):
        return "ops"
    if arguments(trial.before) != arguments(after):
        return "arguments"
    return "constants" if trial.case.greedy.merge_constants else "ops"
