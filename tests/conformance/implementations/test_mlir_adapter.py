"""The C++ adapter on real MLIR. MLIR_CONFORMANCE_TEST_IMPL=mlir:PREFIX picks another release."""

import pytest

import refmodel
from conformance.implementations.adapters.mlir.releases import capabilities_of
from conformance.triage.smoke import smoke
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.patterns.language import Pattern
from reproducers import release_of
from strategies import Profile, seeded_case

pytestmark = pytest.mark.mlir


def test_it_declares_what_its_release_can_do(mlir):
    assert mlir.capabilities == capabilities_of(release_of(mlir))


def test_it_passes_smoke(mlir):
    assert [result for result in smoke(mlir) if result.status == "failed"] == []


def calls(outcome):
    return [(attempt.pattern, attempt.op, attempt.result) for attempt in outcome.trace]


def replaces_by_a_cast(outcome):
    """MLIR 22 then casts the replaced value, not its replacement: `cast-overwrites-replacement`."""
    new = (value for a in outcome.trace for each in a.replacements for value in each.new)
    return any(value.inputs is not None for value in new)


@pytest.mark.parametrize("driver", ["greedy", "conversion"])
def test_the_same_calls_replace_the_same_values_as_in_the_model(mlir, driver):
    """Without type rules, no release puts casts of its own choosing into the trace."""
    profile = Profile(mlir.capabilities, off=frozenset({"types", "signatures", "converterless"}))
    if release_of(mlir) >= 22:
        profile = Profile(mlir.capabilities)
    compared = 0
    for seed in range(60):
        case = seeded_case(driver, seed, profile)
        try:
            expected = refmodel.run(case)
        except CaseError:
            continue
        actual = mlir.run(case)
        if calls(actual) == calls(expected) and not replaces_by_a_cast(expected):
            compared += 1
            for attempt in expected.trace + actual.trace:
                attempt.replacements.sort(key=repr)
            assert actual.trace == expected.trace, seed
    assert compared >= 35


@pytest.mark.parametrize(
    "ir", ["", "(", '"builtin.module"() ({ "hi.add"() : () -> () }) : () -> ()']
)
def test_it_survives_a_case_with_bad_ir(mlir, ir):
    outcome = mlir.run(Case(driver="greedy", ir=ir, patterns=(Pattern("p", "hi.op"),)))
    assert outcome.status == ("unsupported" if ir else "success")
