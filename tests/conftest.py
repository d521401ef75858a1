import os

import pytest
from hypothesis import settings

import refmodel
from conformance.implementations import start

settings.register_profile("project", deadline=None, database=None)
settings.load_profile("project")


@pytest.fixture(scope="session")
def mlir():
    """Real MLIR. Without one, the tests that need it fail; deselect them with -m 'not mlir'."""
    with start(os.environ.get("MLIR_CONFORMANCE_TEST_IMPL", "mlir")) as implementation:
        yield implementation


@pytest.fixture
def run(request):
    """Runs a case on the model or on real MLIR, which must agree on it."""
    return refmodel.run if request.param == "model" else request.getfixturevalue("mlir").run
