"""The contract laws accept any correct driver, not only the model."""

import pytest

from conformance.evidence.trial import Trial
from conformance.triage.checking import check
from variants.trials import CONTRACT, VARIANTS, difference_of, differs, verdicts


@pytest.mark.parametrize("name", sorted(VARIANTS.keys() - {"verify.accepts-foreign-successor"}))
def test_no_law_blames_a_variant_where_it_differs_from_the_model(name):
    trial = Trial(difference_of(name), VARIANTS[name])
    assert check(trial, CONTRACT).violations == []
    assert any(differs(Trial(trial.case, VARIANTS[name])) for _ in range(10))


@pytest.mark.parametrize("name", VARIANTS)
def test_no_law_blames_a_variant_on_generated_cases(name):
    """benchmarks/correct_variants.py does the same with many more."""
    seeds = [len(name) * 100 + number for number in range(5)]
    assert [seed for seed, verdict in verdicts(name, seeds) if verdict.violations] == []
