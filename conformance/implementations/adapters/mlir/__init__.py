"""The adapter for MLIR itself: a C++ program, built on first use against the user's MLIR."""

from conformance.implementations.adapters.mlir.build import command
from conformance.implementations.adapters.mlir.install import BuildError

__all__ = ["BuildError", "command"]
