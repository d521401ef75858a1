"""Reduces a failing case to a small one that fails in the same way.

A *pass* lists the cuts of one kind that a case allows. The search tries many cuts at once, then
fewer, and repeats the passes until none helps. It never asks about the same case twice.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import msgspec

from conformance.triage.reducer import data, functions, ir
from conformance.triage.reducer.cuts import Pass
from conformance.triage.reducer.flaws import flaws
from refmodel.case import Case

__all__ = ["drop_rules", "neighbours", "reduce", "reduce_ir", "single_ops"]

COARSE: tuple[Pass, ...] = (
    data.drop_claims,
    data.drop_patterns,
    ir.erase_ops,
    ir.erase_blocks,
    ir.hoist_contents,
)
FINE: tuple[Pass, ...] = (
    data.reset_settings,
    ir.merge_blocks,
    ir.drop_successors,
    ir.bypass_ops,
    ir.erase_terminators,
    ir.drop_regions,
    data.skip_patterns,
    data.drop_steps,
    data.drop_rules,
    ir.shrink_twins,
    ir.drop_operands,
    ir.drop_values,
    ir.drop_attributes,
    data.simplify_parts,
    data.plainer_ops,
    data.plainer_types,
    ir.plainer_ops,
    ir.plainer_types,
)
IR_ALONE: tuple[Pass, ...] = (
    ir.erase_ops,
    functions.isolate_ops,
    ir.hoist_contents,
    functions.return_nothing,
    functions.results_to_arguments,
    ir.erase_blocks,
    ir.merge_blocks,
    ir.bypass_ops,
    ir.drop_values,
)


def reduce(
    case: Case, still_fails: Callable[[Case], bool], seconds: float, roughly: bool = False
) -> Case:
    """The last case for which `still_fails` held, or `case` itself. It stops after `seconds`.

    `still_fails` sees only cases that are as valid as `case`: none with a new fault in its IR, with
    misuse or an untrue claim that the model can show, or with another optional part of the dialect.
    `roughly` makes only the coarse cuts, and leaves misuse and claims to `still_fails`.
    """
    search = _Search(case, still_fails, time.monotonic() + seconds, _Filter(case, roughly))
    with suppress(_OutOfTime):
        while search.run(COARSE) or (not roughly and search.run(FINE)):
            pass
    return search.best


def reduce_ir(case: Case, still_fails: Callable[[Case], bool], seconds: float) -> Case:
    """As `reduce`, for a case whose patterns are at fault, and so must stay as they are.

    An unregistered op has rules that we do not know, so it keeps its shape too.
    """
    known = set(functions.shapes(case))

    def is_alike_and_fails(candidate: Case) -> bool:
        return known.issuperset(functions.shapes(candidate)) and still_fails(candidate)

    return _exhaust(IR_ALONE, case, is_alike_and_fails, seconds)


def drop_rules(case: Case, still_fails: Callable[[Case], bool], seconds: float) -> Case:
    """Only whole patterns, rules and claims go."""
    passes = data.drop_claims, data.drop_patterns, data.drop_rules
    return _exhaust(passes, case, still_fails, seconds)


def _exhaust(
    passes: Sequence[Pass], case: Case, still_fails: Callable[[Case], bool], seconds: float
) -> Case:
    search = _Search(case, still_fails, time.monotonic() + seconds, _Filter(case, roughly=True))
    with suppress(_OutOfTime):
        while search.run(passes):
            pass
    return search.best


def single_ops(case: Case) -> Iterator[Case]:
    """For each op in a function, the case in which that function has no other."""
    cuts = functions.isolate_ops(case)
    made = (cuts.make(slice(number, number + 1)) for number in range(cuts.count))
    return filter(_Filter(case, roughly=True), made)


def neighbours(case: Case, roughly: bool = False) -> Iterator[Case]:
    """Each valid case that has one switch or flag flipped, and then each that is one cut away."""
    is_new_and_valid = _Filter(case, roughly)
    for each in (data.flip_switches, *COARSE, *FINE):
        cuts = each(case)
        made = (cuts.make(slice(number, number + 1)) for number in reversed(range(cuts.count)))
        yield from filter(is_new_and_valid, made)


class _Filter:
    """Accepts a case once at most, and only if it has no flaw that the original lacks."""

    def __init__(self, original: Case, roughly: bool) -> None:
        self._roughly = roughly
        self._flaws = set(flaws(original, roughly))
        self._seen = {msgspec.json.encode(original)}

    def __call__(self, candidate: Case) -> bool:
        key = msgspec.json.encode(candidate)
        if key in self._seen:
            return False
        self._seen.add(key)
        return all(flaw in self._flaws for flaw in flaws(candidate, self._roughly))


class _OutOfTime(Exception):
    pass


class _Search:
    def __init__(
        self, case: Case, still_fails: Callable[[Case], bool], deadline: float, filter: _Filter
    ) -> None:
        self.best = case
        self._still_fails = still_fails
        self._deadline = deadline
        self._is_new_and_valid = filter

    def run(self, passes: Sequence[Pass]) -> bool:
        """Whether any of the passes made the case smaller."""
        start = self.best
        for each in passes:
            self._run_pass(each)
        return self.best is not start

    def _run_pass(self, each: Pass) -> None:
        cuts = each(self.best)
        size = max(cuts.count, 1) if cuts.combine else 1
        while True:
            # From the end, so that making a cut does not renumber the untried cuts.
            end = cuts.count
            while end > 0:
                start = max(end - size, 0)
                if self._accepts(cuts.make(slice(start, end))):
                    cuts = each(self.best)
                end = min(start, cuts.count)
            if size == 1:
                return
            size = max((min(size, cuts.count) + 1) // 2, 1)

    def _accepts(self, candidate: Case) -> bool:
        if time.monotonic() >= self._deadline:
            raise _OutOfTime
        if not (self._is_new_and_valid(candidate) and self._still_fails(candidate)):
            return False
        self.best = candidate
        return True
