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
from refmodel.case import ConversionConfig, GreedyConfig, Legality, Target
from refmodel.conversion.legalizer import Legalizer
from refmodel.greedy.dead_code import Liveness
from refmodel.greedy.walk import WalkDriver
from refmodel.ir.verifier import Verifier
from refmodel.outcome import Outcome
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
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


class WalksNewOps(WalkDriver):
    def run(self, top):
        old = set(top.walk())
        outcome = super().run(top)
        for op in [op for op in top.walk() if op not in old]:
            self.apply_best_pattern(op)
        return outcome


class PrefersLaterPatterns(WalkDriver):
    def patterns_for(self, op):
        backwards = super().patterns_for(op)[::-1]
        return sorted(backwards, key=self.rank)


class QueuesProducts(Legalizer):
    """It legalizes the products once it has been through the input, whose last op yields."""

    queue = ()

    def legalize_products(self, ops, checkpoint):
        self.queue += tuple(ops)
        return True

    def legalize(self, op):
        legalized = super().legalize(op)
        while legalized and op.name == "lo.yield" and self.queue:
            product, *rest = self.queue
            self.queue = tuple(rest)
            legalized = super().legalize(product)
        return legalized


class IgnoresIsolation(Verifier):
    def check_isolation(self, isolated):
        return iter(())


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
LONE_OP = function('"hi.op"() : () -> ()')
TO_MID, TO_LO = (
    lang.Pattern(name, root, (lang.Create(f"{name}.op"), lang.Erase()))
    for name, root in (("mid", "hi.op"), ("lo", "mid.op"))
)
LEGAL = Legality("legal")
WHILE_OLD = lang.Named(("hi.op",), ref.User())
NEEDS_ITS_OLD_USER = make_case(
    "conversion",
    function('%0 = "hi.pure"() : () -> i32 "hi.op"(%0) : (i32) -> ()'),
    patterns=(
        replace(rename("hi.pure", "mid.pure"), name="first"),
        replace(rename("mid.pure", "lo.pure"), name="second", guards=(WHILE_OLD,)),
        rename("hi.op", "lo.op"),
    ),
    target=Target(dict.fromkeys(("builtin.module", "hi.func"), LEGAL), {"lo": LEGAL}),
    conversion=ConversionConfig(mode="full", rollback=False),
)
WRITTEN = {
    "no:eager-legalization": [NEEDS_ITS_OLD_USER],
    "no:dead-arguments": [DEAD_ARGUMENT],
    "no:skipped-blocks": [DEAD_BLOCK],
    "no:single-pass": [make_case("walk", LONE_OP, patterns=(TO_MID, TO_LO))],
    "no:pattern-order": [make_case("walk", LONE_OP, patterns=(MARK, TO_MID))],
}
WAIVING = {
    "no:pattern-events": (deaf_by("no:pattern-events"), "greedy.follows-changes"),
    "no:move-events": (deaf_by("no:move-events"), "greedy.moves-reported"),
    "no:block-erasure-events": (deaf_by("no:block-erasure-events"), "greedy.events-add-up"),
    "no:dead-arguments": (Variant("", KeepsArguments).run, "greedy.regions-simplified"),
    "no:skipped-blocks": (Variant("", WalksAllBlocks).run, "walk.visits-once"),
    "no:single-pass": (Variant("", WalksNewOps).run, "walk.visits-once"),
    "no:pattern-order": (Variant("", PrefersLaterPatterns).run, "walk.ties-in-order"),
    "no:eager-legalization": (Variant("", QueuesProducts).run, "conversion.failure-justified"),
    "no:isolation-check": (Variant("", IgnoresIsolation).run, "verify.isolation"),
}


@pytest.mark.parametrize("opt_out", WAIVERS)
def test_a_driver_is_blamed_only_for_what_it_has_not_waived(opt_out):
    run, law = WAIVING[opt_out]
    cases = WRITTEN.get(opt_out) or drawn_for(law)
    given = next(each for each in cases if any(law in found for found in broken(each, run)))
    assert broken(given, run, opt_out) == {}


def test_a_strict_verifier_may_reject_only_a_use_in_a_block_that_a_pattern_has_cut_off():
    def rejects(given):
        return replace(refmodel.run(given), verifies=False)

    cut = lang.Pattern("cut", "hi.br", (lang.Create("lo.yield"), lang.Erase()))
    start = '%0 = "lo.op"() : () -> i32 "hi.br"()[^next] : () -> () ^next: '
    using, other = (
        make_case("walk", function(start + op), patterns=(cut,))
        for op in ('"lo.op"(%0) : (i32) -> ()', '%1 = "lo.op"() : () -> i32')
    )
    assert broken(using, rejects, "no:unreachable-uses") == {}
    assert list(broken(using, rejects)) == ["walk.output-verifies/rejected"]
    assert list(broken(other, rejects, "no:unreachable-uses")) == ["walk.output-verifies/rejected"]


def test_a_law_needs_only_what_its_own_driver_has_a_use_for():
    able = granted(ALL - {"greedy:no-fold"} | {"no:conversion-listener"})
    lacking = {id for id, law in LAWS.items() if not law.needs <= able}
    assert {"greedy.calls-take-effect", "conversion.listener-passive"} <= lacking
    assert lacking.isdisjoint({"walk.calls-take-effect", "greedy.listener-passive"})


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
