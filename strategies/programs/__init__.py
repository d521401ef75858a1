"""Decodes rows into valid IR: nested regions, control flow between blocks, and graph regions."""

from strategies.programs.builder import build_program
from strategies.programs.ops import Shape

__all__ = ["Shape", "build_program"]
