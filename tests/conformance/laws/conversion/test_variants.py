"""The contract laws accept any correct driver, not only the model."""

import pytest

from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.triage.verdicts import check
from refmodel import CaseError
from strategies import seeded_case
from variants import conversion as variants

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
