import os

import pytest
from hypothesis import settings

from conformance.implementations import start

settings.register_profile("project", deadline=None, database=None)
settings.load_profile("project")


@pytest.fixture(scope="session")
def mlir():
    """Real MLIR. Without one, the tests that need it fail; deselect them with -m 'not mlir'."""
    with start(os.environ.get("MLIR_CONFORMANCE_TEST_IMPL", "mlir")) as implementation:
        yield implementation
