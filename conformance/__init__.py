"""The conformance suite: laws, adapters, reducer, reports and command line."""

from importlib import import_module
from typing import TYPE_CHECKING

from conformance.errors import ConformanceError
from refmodel import __version__ as __version__

if TYPE_CHECKING:
    from conformance.runner.embedded import Violation, check, law_tests

__all__ = ["ConformanceError", "Violation", "check", "law_tests"]


def __getattr__(name: str) -> object:
    """The engine loads on first use, as an adapter's interpreter may lack what it needs."""
    if name in __all__:
        return getattr(import_module("conformance.runner.embedded"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
