"""The contract laws accept any correct driver, not only the model."""

import pytest
from variants import conversion as variants

from conformance.engine.verdicts import check
from conformance.laws import LAWS
from conformance.trial import Trial
from refmodel import CaseError
from strategies import seeded_case

CONTRACT = [law for law in LAWS.values() if law.driver == "conversion" and law.kind == "contract"]


@pytest.mark.parametrize("variant", variants.ALL, ids=lambda variant: variant.name)
def test_a_correct_variant_keeps_every_contract_law(variant):
    differs = False
    for seed in range(60):
        trial = Trial(seeded_case("conversion", f"{variant.name}/{seed}"), variant)
        try:
            assert not check(trial, CONTRACT).violations, seed
        except CaseError:
            continue
        differs |= (trial.outcome.ir, trial.outcome.trace) != (trial.model.ir, trial.model.trace)
    assert differs
