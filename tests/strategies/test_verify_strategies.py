"""Planted faults are what they claim to be, and the laws accept a correct verifier."""

import pytest

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.triage.checking import check
from refmodel.ir.printer import print_op
from strategies import faults, seeded_case
from strategies.choices import Profile, Stream
from variants.verify import TRUSTING_SUCCESSORS

VALID = Profile(off=frozenset({"fault", "rewired"}))


def valid_module(seed):
    return refmodel.parse(seeded_case("verify", seed, VALID).ir)


def test_programs_with_near_misses_are_valid():
    assert [seed for seed in range(100) if refmodel.verify(valid_module(seed))] == []


@pytest.mark.parametrize("kind", faults.FAULTS)
def test_a_planted_fault_is_the_only_one_and_survives_printing(kind):
    for seed in range(80):
        module = valid_module(seed)
        faulty = faults.plant_fault(Stream("fault")[seed], module, kind)
        found = refmodel.verify(refmodel.parse(print_op(module, ids=True)))
        assert {(fault.op.id, fault.kind) for fault in found} == {(faulty.id, kind)}, seed


def test_a_correct_variant_keeps_every_law():
    laws = [law for law in LAWS.values() if law.driver == "verify"]
    for seed in range(100):
        assert not check(Trial(seeded_case("verify", seed), TRUSTING_SUCCESSORS), laws).violations
