"""Whatever an implementation replies, a law holds or is violated. It raises nothing else."""

from contextlib import suppress
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS, Violation
from conformance.triage.checking import laws_of
from greedy_kit import case, function, mark
from mutants.damage import damaged
from refmodel.capabilities import ALL
from refmodel.case import DRIVERS
from strategies import seeded_case

DAMAGES_PER_CASE = 12


class Damaging:
    """The model, with faults in most replies. Two runs of a case often have the same faults."""

    capabilities = ALL

    def __init__(self, seed):
        self.random = Random(seed)
        self.outcomes = {}

    def new_faults(self):
        first, second = self.random.random(), self.random.random()
        self.faults = (None, first, first, first, second)

    def run(self, case):
        return self.outcome(case, self.random.choice(self.faults))

    def outcome(self, case, seed):
        key = msgspec.json.encode(case), seed
        if key not in self.outcomes:
            plain = refmodel.run(case) if seed is None else self.outcome(case, None)
            self.outcomes[key] = plain if seed is None else damaged(plain, Random(seed))
        return self.outcomes[key]


def damaged_trials(driver, seed):
    """The laws take turns to shape the case. One that turns out to be misuse gives no trial."""
    laws = laws_of(driver, list(LAWS.values()))
    given = seeded_case(driver, seed, laws[seed % len(laws)].profile(ALL), ops=6, patterns=5)
    implementation = Damaging(seed)
    first = Trial(given, implementation)
    with suppress(refmodel.CaseError):
        first.model  # noqa: B018
        for _ in range(DAMAGES_PER_CASE):
            implementation.new_faults()
            yield Trial(given, implementation, like=first)


def result_of(law, trial):
    try:
        return law.check(trial)
    except Violation as violation:
        return violation


@pytest.mark.parametrize("driver", DRIVERS)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_a_law_holds_or_is_violated(driver, seed):
    for trial in damaged_trials(driver, seed):
        for law in laws_of(driver, list(LAWS.values())):
            assert isinstance(result_of(law, trial), bool | Violation), law.id


def broken_laws(given, **fields):
    trial = Trial(given, Damaging(0))
    trial.implementation.faults = (None,)
    trial.outcome = replace(trial.model, **fields)
    results = {law.id: result_of(law, trial) for law in laws_of("greedy", list(LAWS.values()))}
    return {id: each.symptom for id, each in results.items() if isinstance(each, Violation)}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("0, 1, 1>", "1, 2, 2>"), ("<{value = 1 : i32}>", ""), ('"hi.op"', '"hi.add"')],
    ids=["stale segment sizes", "a constant without a value", "a sum of one operand"],
)
def test_malformed_ir_is_blamed_as_invalid(right, wrong):
    ir = function("%a = const() 1\ncond_br(; %a; %a) ^b ^b\n^b(%x):\nop(%x)\nyield()")
    given = case(ir, mark("hi.op"), fold=True, claims=("meaning-preserving",))
    reply = refmodel.run(given).ir
    assert right in reply
    assert (
        broken_laws(given, ir=reply.replace(right, wrong))["greedy.output-verifies"] == "structure"
    )


@pytest.mark.parametrize(
    ("value", "broken"),
    [
        ("0x1 : i32", {}),
        ("1:i32", {}),
        ("-0x1F : i32", {"greedy.meaning-preserved": "other-effect"}),
        ("one : i32", {"greedy.output-verifies": "structure"}),
    ],
)
def test_a_constant_is_read_in_any_spelling_that_the_verifier_accepts(value, broken):
    ir = function("%a = const() 1\n%b = op()\n%c = add(%b, %a)\nop(%c)\nyield()")
    given = case(ir, mark("hi.op"), fold=True, claims=("meaning-preserving",))
    found = broken_laws(given, ir=refmodel.run(given).ir.replace("1 : i32", value))
    judges = ("greedy.meaning-preserved", "greedy.output-verifies")
    assert {id: found[id] for id in judges if id in found} == broken
