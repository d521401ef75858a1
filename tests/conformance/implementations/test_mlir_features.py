"""Cases that run wherever MLIR has their API. MLIR_CONFORMANCE_TEST_IMPL picks the release."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import refmodel
from conformance.implementations.adapters.mlir.releases import RELEASES, capabilities_of
from conformance.storage.cases import load_case
from conformance.triage import known
from harness_kit import processed
from refmodel.capabilities import required, supports
from refmodel.ir.parser import parse
from reproducers import release_of


def stored(name):
    return load_case(Path(__file__).parent / "cases" / f"{name}.mlir")


def excuses(mlir, case):
    report = processed(mlir, case, known=[known.shipped_for(mlir)], keyword=case.driver)
    assert report.findings == []
    return [each.name for each in report.known if each.matched]


def names(outcome):
    return [op.name for op in parse(outcome.ir).walk()[2:]]


@pytest.mark.parametrize(
    "name, capability, since",
    [
        ("walk-meets-dead-block", "walk", 20),
        ("create-or-fold-twice", "step:create_or_fold", 19),
        ("one-to-one-meets-two", "conversion:one-to-one-patterns", 19),
    ],
)
def test_each_release_with_the_api_declares_it(name, capability, since):
    assert capability in required(stored(name))
    declaring = [release for release in RELEASES if capability in capabilities_of(release)]
    assert declaring == [release for release in RELEASES if release >= since]
    assert supports(capabilities_of(20), stored(name))


@pytest.mark.mlir
def test_a_cond_br_stops_passing_a_dead_operand(mlir):
    case = stored("dead-branch-operand")
    branch = parse(mlir.run(case).ir).walk()[2]
    assert (branch.attributes, branch.properties) == ({"segments": "array<i32: 1, 0, 0>"}, {})
    assert len(branch.operands) == 1 and branch.successors[0].arguments == []
    # These two bugs concern only the flag and the listener.
    assert set(excuses(mlir, case)) <= {"dead-arguments-are-no-change", "simplified-branch-unheard"}


@pytest.mark.mlir
def test_only_the_walk_of_20_enters_an_unreachable_block(mlir):
    case = stored("walk-meets-dead-block")
    if release_of(mlir) == 19:
        assert not supports(mlir.capabilities, case)
        return
    assert ("seen" in mlir.run(case).ir) == (release_of(mlir) == 20)
    assert excuses(mlir, case) == ["walk-enters-unreachable-block"] * (release_of(mlir) == 20)


@pytest.mark.mlir
def test_create_or_fold_may_stop_after_one_fold_before_22(mlir):
    """`createOrFold` promises only to try, so no law is broken."""
    case = stored("create-or-fold-twice")
    if release_of(mlir) == 19:  # Its driver always folds, and so finishes the job.
        case = replace(case, greedy=replace(case.greedy, fold=True))
    assert names(refmodel.run(case)) == ["lo.yield"]
    assert ("lo.add" in names(mlir.run(case))) == (release_of(mlir) in (20, 21))
    assert excuses(mlir, case) == []


@pytest.mark.mlir
def test_a_one_to_one_pattern_aborts_on_two_values_before_22(mlir):
    case = stored("one-to-one-meets-two")
    if release_of(mlir) == 19:
        assert not supports(mlir.capabilities, case)
        return
    aborts = release_of(mlir) < 22
    assert mlir.run(case).status == ("fatal" if aborts else "success")
    assert excuses(mlir, case) == ["one-to-one-pattern-aborts"] * aborts
