"""The adapter for xDSL, and what the suite finds with it."""

import pytest

from conformance.evidence.trial import Trial
from conformance.implementations.adapters.xdsl import ADAPTER
from conformance.implementations.smoke import smoke
from conformance.laws import LAWS
from conformance.storage.cases import count_ops
from conformance.triage import known
from conformance.triage.checking import check, lacks
from conformance.triage.facts import facts
from refmodel.case import Case
from strategies import Profile, seeded_case

WITHIN_REACH = [law for law in LAWS.values() if law.kind == "contract" and not lacks(ADAPTER, law)]


def test_smoke_fails_only_where_xdsl_has_no_check():
    assert [result.name for result in smoke(ADAPTER) if result.status == "failed"] == [
        "verify: a use before its definition",
        "verify: a br that passes the wrong type",
        "verify: a cond_br with wrong segments",
    ]


def test_what_xdsl_lacks_is_unsupported():
    reach = {law.id for law in WITHIN_REACH}
    assert {"verify.isolation", "greedy.fixed-point", "greedy.confluent"} <= reach
    assert reach.isdisjoint({"greedy.limits", "greedy.benefit-order", "conversion.no-crash"})


def test_its_own_visiting_order_raises_no_alarm():
    reordered = 0
    for seed in range(30):
        trial = Trial(seeded_case("greedy", seed, Profile(ADAPTER.capabilities)), ADAPTER)
        assert check(trial, WITHIN_REACH).violations == [], seed
        reordered += trial.succeeded and trial.outcome.trace != trial.model.trace
    assert reordered >= 10


@pytest.mark.parametrize("entry", known.load("xdsl").entries, ids=lambda entry: entry.name)
def test_a_known_gap_shows_in_a_small_case(entry):
    trial = Trial(entry.case, ADAPTER)
    [(law, violation)] = check(trial, WITHIN_REACH).violations
    assert entry.may_excuse(f"{law.id}/{violation.symptom}", "", facts(trial))
    assert count_ops(trial.before) <= 6


def test_ir_that_xdsl_cannot_parse_is_unsupported():
    assert ADAPTER.run(Case(driver="greedy", ir="(")).status == "unsupported"
