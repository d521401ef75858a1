"""Correct drivers that do less than MLIR, and what the laws tell their authors."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.freedoms import InBlockOrder
from conformance.evidence.queries import blocks_in
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage.checking import check, lacks
from conversion_kit import case, rename
from harness_kit import MARK, function, make_case
from refmodel.capabilities import ALL, granted
from refmodel.capabilities.waivers import WAIVERS, can_hear
from refmodel.case import GreedyConfig
from refmodel.conversion.legalizer import Legalizer
from refmodel.greedy.dead_code import Liveness
from refmodel.greedy.walk import WalkDriver
from refmodel.outcome import Outcome
from strategies import seeded_case
from variants import Variant

CONTRACT = [law for law in LAWS.values() if law.kind == "contract"]


def broken(given, run, *opt_outs, capabilities=ALL):
    driver = SimpleNamespace(name="", version="", run=run)
    driver.capabilities = granted({*capabilities, *opt_outs})
    laws = [law for law in CONTRACT if not lacks(driver, law)]
    violations = check(Trial(given, driver), laws).violations
    return {f"{law.id}/{found.symptom}": found.message for law, found in violations}


def deaf_by(opt_out):
    def run(given):
        outcome, hears = refmodel.run(given), granted({*ALL, opt_out})
        return replace(outcome, events=[e for e in outcome.events if can_hear(hears, e.kind)])

    return run


class KeepsArguments(Liveness):
    def find_live(self, root):
        arguments = (each for block in blocks_in(root.parent) for each in block.arguments)
        return {*super().find_live(root), *arguments}


class WalksAllBlocks(WalkDriver):
    blocks_of = InBlockOrder.blocks_of


def drawn_for(law):
    return (seeded_case(LAWS[law].driver, seed, LAWS[law].profile(ALL)) for seed in range(60))


DEAD_ARGUMENT = make_case(
    "greedy",
    function('%0 = "lo.op"() : () -> i32 "lo.br"(%0)[^next] : (i32) -> () ^next(%x: i32):'),
    greedy=GreedyConfig(simplify="normal"),
)
DEAD_BLOCK = make_case(
    "walk",
    function('"lo.yield"() : () -> () ^unreachable: "hi.op"() : () -> ()'),
    patterns=(MARK,),
)
WRITTEN = {"no:dead-arguments": [DEAD_ARGUMENT], "no:skipped-blocks": [DEAD_BLOCK]}
WAIVING = {
    "no:pattern-events": (deaf_by("no:pattern-events"), "greedy.follows-changes"),
    "no:move-events": (deaf_by("no:move-events"), "greedy.moves-reported"),
    "no:block-erasure-events": (deaf_by("no:block-erasure-events"), "greedy.events-add-up"),
    "no:dead-arguments": (Variant("", KeepsArguments).run, "greedy.regions-simplified"),
    "no:skipped-blocks": (Variant("", WalksAllBlocks).run, "walk.visits-once"),
}


@pytest.mark.parametrize("opt_out", WAIVERS)
def test_a_driver_is_blamed_only_for_what_it_has_not_waived(opt_out):
    run, law = WAIVING[opt_out]
    cases = WRITTEN.get(opt_out) or drawn_for(law)
    given = next(each for each in cases if any(law in found for found in broken(each, run)))
    assert broken(given, run, opt_out) == {}


class AnnouncesOnlyCalls(Legalizer):
    def with_pattern(self, op, pattern):
        converter = self.case.driver_converter(pattern)
        can_call = not converter or None not in map(converter.convert_value, op.operands)
        return can_call and super().with_pattern(op, pattern)


def test_a_pattern_that_cannot_be_called_need_not_be_announced():
    given = load_case(Path(__file__).with_name("cases") / "pattern-never-called.mlir")
    quiet = Variant("", AnnouncesOnlyCalls).run
    heard = replace(given, listener=True)
    assert quiet(heard).events != refmodel.run(heard).events
    assert broken(given, quiet) == {}


def test_a_pattern_that_can_be_called_must_be():
    given = load_case(Path(__file__).with_name("cases") / "pattern-never-called.mlir")
    given = replace(given, converter=replace(given.converter, rules={}))

    def skips(each):
        return refmodel.run(replace(each, patterns=each.patterns[:1]))

    assert "conversion.patterns-in-turn/passed-over" in broken(given, skips)


@pytest.mark.parametrize("capabilities", [ALL, ALL - {"trace"}])
def test_a_needless_abort_names_the_op_where_the_driver_parts_from_the_model(capabilities):
    body = """
        "old.op"() : () -> ()
        %0 = "lo.op"() : () -> i32
        "old.op"(%0) : (i32) -> ()
        "old.op"() : () -> ()"""
    lower = rename("old.op", "lo.op", converter=True)
    given = case(body, lower, rules={"i32": ("i64",)}, materialize=True, rollback=False)

    def makes_no_casts(each):
        outcome = refmodel.run(each)
        for count, call in enumerate(outcome.trace, 1):
            if call.operands:
                return Outcome("fatal", trace=outcome.trace[:count] * ("trace" in capabilities))
        return outcome

    said = broken(given, makes_no_casts, capabilities=capabilities)
    assert list(said) == ["conversion.no-crash/needless-abort"]
    assert said["conversion.no-crash/needless-abort"].endswith(
        f"at op '3' (old.op). The model applies '{lower.name}', after casting i32 to i64"
    )
