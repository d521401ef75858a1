"""`markUnknownOpDynamicallyLegal` judges the ops that no other rule lists."""

import pytest
from msgspec.structs import replace

from conversion_kit import case
from refmodel.capabilities import required
from refmodel.case import Legality, Target

MARKED = Legality("dynamic", attribute="marked")
TARGET = Target(ops={"builtin.module": Legality("legal")}, unknown=MARKED)
BOTH = pytest.mark.parametrize(
    "run", ["model", pytest.param("mlir", marks=pytest.mark.mlir)], indirect=True
)


@BOTH
@pytest.mark.parametrize(("attributes", "status"), [("{marked}", "success"), ("", "failure")])
def test_an_unknown_op_that_fails_the_rule_is_illegal(run, attributes, status):
    ir = f'"unreg.op"() {attributes} : () -> ()'
    assert run(replace(case(ir), target=TARGET)).status == status


def test_the_rule_needs_its_capability_and_must_be_dynamic():
    assert "conversion:unknown-ops" in required(replace(case(""), target=TARGET))
    with pytest.raises(ValueError, match="must be dynamic"):
        Target(unknown=Legality("legal"))
