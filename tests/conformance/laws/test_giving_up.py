"""An abort or a failure passes only where a correct driver could give it."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage.checking import check
from conversion_kit import case, on_both, rename
from refmodel.capabilities import ALL
from refmodel.outcome import Outcome
from strategies import seeded_case

CONTRACT = [law for law in LAWS.values() if law.kind == "contract"]
ONE = '"old.op"() : () -> ()'
USED = '%0 = "old.op"() : () -> i32\n"lo.op"(%0) : (i32) -> ()'
LOWER = rename("old.op", "lo.op", converter=True)


def stored(name):
    return load_case(Path(__file__).with_name("cases") / f"{name}.json")


def broken(given, run, *ids):
    laws = [LAWS[f"conversion.{id}"] for id in ids] or CONTRACT
    checks = check(Trial(given, SimpleNamespace(capabilities=ALL, run=run)), laws)
    return {f"{law.id.partition('.')[2]}/{found.symptom}" for law, found in checks.violations}


def aborts(given):
    return Outcome("fatal")


def gives_up(given):
    return Outcome("failure", ir=given.ir, failure="illegal-op")


def cannot_materialize(given):
    return Outcome("failure", failure="materialization")


@on_both
@pytest.mark.parametrize("name", ["fold-aborts", "illegal-op-in-dead-block", "func-return"])
def test_no_law_blames_what_mlir_does(run, name):
    assert broken(stored(name), run) == set()


def test_an_abort_needs_something_to_roll_back():
    assert broken(stored("fold-aborts"), aborts) == set()
    assert broken(case(ONE, LOWER, rollback=False), aborts) == {"no-crash/needless-abort"}
    assert broken(case(ONE, rollback=False), aborts) == {"no-crash/needless-abort"}
    assert broken(case(ONE, rename("old.op", "old.other")), aborts) == {"no-crash/fatal"}


@pytest.mark.parametrize(("benefit", "blame"), [(1, set()), (0, {"no-crash/needless-abort"})])
def test_a_driver_may_break_a_tie_the_other_way(benefit, blame):
    dead_end = rename("old.op", "old.other", name="dead-end", benefit=benefit)
    given = case(ONE, dead_end, LOWER, rollback=False)
    assert refmodel.run(given).status == "success"
    assert broken(given, aborts) == blame


def test_a_failure_needs_its_own_cause():
    easy, refused = (
        case(USED, LOWER, rules={"i32": ("i64",)}, materialize=each) for each in (True, False)
    )
    law = "failure-justified"
    assert broken(easy, gives_up, law) == {f"{law}/gave-up"}
    assert broken(easy, cannot_materialize, law) == {f"{law}/no-cast-refused"}
    assert broken(case(ONE), cannot_materialize, law) == {f"{law}/no-cast-refused"}
    assert broken(case(ONE), lambda _: Outcome("failure"), law) == {f"{law}/failure-class"}
    assert broken(refused, gives_up, law) == broken(refused, cannot_materialize, law) == set()


@pytest.mark.parametrize("mode", ["partial", "full", "analysis"])
def test_a_driver_may_fail_on_an_illegal_op_in_a_dead_block(mode):
    given = stored("illegal-op-in-dead-block")
    given = replace(given, conversion=replace(given.conversion, mode=mode))
    assert broken(given, gives_up) == set()


@pytest.mark.parametrize("run", [aborts, gives_up, cannot_materialize])
def test_a_driver_that_never_converts_fails_on_generated_cases(run):
    cases = (seeded_case("conversion", seed) for seed in range(200))
    without_rollback = (each for each in cases if not each.conversion.rollback)
    assert any(broken(each, run, "failure-justified") for each in without_rollback)


def test_the_implementations_own_verifier_is_heard():
    def run(given):
        return replace(refmodel.run(given), verifies=False, diagnostic="wrong arity")

    trial = Trial(case(ONE, LOWER), SimpleNamespace(capabilities=ALL, run=run))
    [(_, found)] = check(trial, [LAWS["conversion.output-verifies"]]).violations
    assert (found.symptom, found.message.rpartition(": ")[2]) == ("rejected", "wrong arity")


@pytest.mark.mlir
def test_mlirs_diagnostic_is_shown_for_a_real_lowering(mlir):
    trial = Trial(stored("real-lowering"), mlir)
    [(_, found)] = check(trial, [LAWS["conversion.output-verifies"]]).violations
    assert "'func.call' op" in found.message or "'func.return' op" in found.message


def test_a_user_is_not_judged_again_when_its_operand_becomes_a_result():
    given = load_case(Path(__file__).with_name("cases") / "operand-becomes-a-result.mlir")
    assert broken(given, refmodel.run, "success-is-legal") == set()
    always = replace(given.converter, first=(replace(given.converter.first[0], only=None),))
    never_legal = replace(given, converter=always)
    assert broken(never_legal, lambda _: refmodel.run(given), "success-is-legal")


def test_a_reconciled_cast_may_show_its_sources_in_the_order_that_a_pattern_gave_them():
    given = load_case(Path(__file__).with_name("cases") / "cast-results-are-reordered.mlir")
    rules = given.converter.rules | {"i16": ("i32",)}
    recast = replace(given.converter, rules=rules, target=given.converter.source)
    for converter in given.converter, recast:
        assert broken(replace(given, converter=converter), refmodel.run) == set()


def test_the_op_around_a_root_may_be_tried_only_if_its_blocks_change():
    def tries_the_function(given):
        return refmodel.run(replace(given, conversion=replace(given.conversion, ops=None)))

    given = stored("block-beside-the-root")
    assert broken(given, tries_the_function, "roots-respected") == set()
    outer, inner = given.patterns
    in_place = replace(given, patterns=(outer, replace(inner, steps=inner.steps[1:])))
    assert broken(in_place, tries_the_function, "roots-respected") == {"roots-respected/outside"}
