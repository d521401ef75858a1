import pytest

import refmodel


@pytest.fixture
def run(request):
    """Runs a case on the model or on real MLIR, which must agree on it."""
    return refmodel.run if request.param == "model" else request.getfixturevalue("mlir").run
