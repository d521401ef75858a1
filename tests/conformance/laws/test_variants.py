"""The contract laws accept any correct driver, not only the model."""

import pytest

from variants.trials import VARIANTS, differs, verdicts

ENOUGH_DIFFERENCES = 5
MOST_CASES = 3000


@pytest.mark.parametrize("name", VARIANTS)
def test_a_correct_variant_keeps_every_contract_law(name):
    differences = 0
    for seed, verdict in verdicts(name, range(MOST_CASES)):
        assert not verdict.violations, seed
        differences += differs(verdict.trial)
        if differences == ENOUGH_DIFFERENCES:
            break
    assert differences
