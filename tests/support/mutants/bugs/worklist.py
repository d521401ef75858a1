"""Greedy: re-enqueueing, scope, strictness, limits, flags and the choice of pattern."""

from itertools import count

from msgspec.structs import replace

from mutants.mutant import mutant
from refmodel.greedy import run, worklist
from refmodel.greedy.driver import GreedyDriver, OpDriver, RegionDriver
from refmodel.greedy.worklist import Scheduler, Worklist
from refmodel.listener import Recorder

ADDRESSES = count()
"""Stands for memory addresses, which differ from one run to the next."""


@mutant("greedy", Scheduler, "op_inserted")
def new_op_is_not_enqueued(original, scheduler, op):
    scheduler.observer.op_inserted(op)
    scheduler.admit_new(op)


@mutant("greedy", Scheduler, "op_modified")
def modified_op_is_not_enqueued(original, scheduler, op):
    scheduler.observer.op_modified(op)


@mutant("greedy", Scheduler, "op_moved")
def moved_op_is_not_enqueued(original, scheduler, op):
    scheduler.observer.op_moved(op)


@mutant("greedy", Scheduler, "enqueue_definers")
def definers_are_not_enqueued(original, scheduler, erased):
    pass


@mutant("greedy", worklist, "has_two_other_users", order_only=True)
def definer_with_one_user_left_is_not_enqueued(original, value, op):
    return any(user is not op for user in value.users())


@mutant("greedy", Scheduler, "within_scope", order_only=True)
def ancestors_are_not_enqueued(original, scheduler, op):
    return original(scheduler, op)[:1]


@mutant("greedy", Worklist, "remove")
def erased_op_stays_on_worklist(original, self, op):
    """The shape of edin-dal/scair#260."""


@mutant("greedy", Worklist, "push")
def op_is_enqueued_only_once(original, self, op):
    """The shape of tensorflow/mlir#211: the worklist's index keeps ops that have left it."""
    index = vars(self).setdefault("index", set())
    if op not in index:
        index.add(op)
        original(self, op)


@mutant("greedy", Scheduler, "op_inserted")
def listener_displaces_the_driver(original, scheduler, op):
    if isinstance(scheduler.observer, Recorder):
        scheduler.observer.op_inserted(op)
    else:
        original(scheduler, op)


@mutant("greedy", Scheduler, "within_scope")
def ancestors_beyond_scope_are_enqueued(original, scheduler, op):
    return original(scheduler, op) and list(op.ancestors())[:-1]


@mutant("greedy", Scheduler, "enqueue_definers")
def definers_beyond_scope_are_enqueued(original, scheduler, erased):
    scope, scheduler.scope = scheduler.scope, list(erased.ancestors())[-1].regions[0]
    original(scheduler, erased)
    scheduler.scope = scope


@mutant("greedy", run, "closest_common_region")
def default_scope_is_the_module(original, ops):
    return None


@mutant("greedy", Scheduler, "admit_new")
def existing_ops_admits_new_ones(original, scheduler, op):
    scheduler.admitted.add(op)


@mutant("greedy", Scheduler, "admit_new")
def new_ops_are_never_admitted(original, scheduler, op):
    pass


@mutant("greedy", Scheduler, "op_modified")
def modified_op_is_admitted_as_new(original, scheduler, op):
    scheduler.admit_new(op)
    original(scheduler, op)


@mutant("greedy", GreedyDriver, "may_rewrite")
def rewrite_limit_is_off_by_one(original, driver, rewrites):
    return original(driver, rewrites - 1)


@mutant("greedy", GreedyDriver, "may_rewrite")
def rewrite_limit_is_ignored(original, driver, rewrites):
    return True


@mutant("greedy", RegionDriver, "iterations")
def iteration_limit_is_off_by_one(original, driver):
    limit = driver.config.max_iterations
    return original(driver) if limit is None else range(limit + 1)


@mutant("greedy", RegionDriver, "iterations")
def no_limit_means_one_iteration(original, driver):
    return range(driver.config.max_iterations or 1) if driver.config.max_iterations != 0 else ()


@mutant("greedy", RegionDriver, "run")
def iteration_limit_counts_as_convergence(original, driver, region):
    original(driver, region)
    return True


@mutant("greedy", OpDriver, "run")
def rewrite_limit_counts_as_convergence(original, driver, ops):
    original(driver, ops)
    return True


@mutant("greedy", RegionDriver, "iterate")
def one_iteration_is_taken_for_a_fixed_point(original, driver, region):
    driver.changed |= original(driver, region)
    return False


@mutant("greedy", RegionDriver, "iterate")
def changed_covers_last_iteration_only(original, driver, region):
    driver.changed = False
    return original(driver, region)


@mutant("greedy", OpDriver, "run")
def changed_misses_dead_ops(original, driver, ops):
    converged = original(driver, ops)
    driver.changed = any(attempt.result == "applied" for attempt in driver.trace)
    return converged


@mutant("greedy", OpDriver, "all_erased")
def all_erased_means_any(original, driver, ops):
    return any(original(driver, [op]) for op in ops)


@mutant("greedy", GreedyDriver, "rank")
def lowest_benefit_goes_first(original, driver, pattern):
    return original(driver, replace(pattern, benefit=-pattern.benefit))


@mutant("greedy", GreedyDriver, "rank")
def any_op_patterns_go_last(original, driver, pattern):
    return pattern.root is None, original(driver, pattern)


@mutant("greedy", GreedyDriver, "__init__")
def patterns_are_ordered_by_address(original, driver, case, *rest):
    original(driver, replace(case, patterns=case.patterns[:: (-1) ** next(ADDRESSES)]), *rest)


@mutant("greedy", RegionDriver, "traversal")
def top_down_skips_nested_ops(original, driver, region):
    return region.ops() if driver.config.top_down else original(driver, region)


@mutant("greedy", Worklist, "reverse", order_only=True)
def top_down_runs_backwards(original, self):
    pass


@mutant("greedy", Scheduler, "op_moved")
def move_goes_unheard(original, scheduler, op):
    scheduler.enqueue(op)


@mutant("greedy", GreedyDriver, "apply_best_pattern")
def matching_goes_on_after_a_rewrite(original, driver, op):
    applied = original(driver, op)
    for pattern in driver.patterns_for(op) if driver.rewriter.is_gone(op) else ():
        if pattern.guards:
            driver.interpreter.apply(pattern, op)
    return applied
