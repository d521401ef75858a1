"""Writes a case as one C++ file that needs nothing but MLIR: a program, or a unit test."""

from conformance.export.cpp.gtest import export_gtest
from conformance.export.cpp.program import export_cpp

__all__ = ["export_cpp", "export_gtest"]
