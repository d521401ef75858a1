"""Generates valid IR, with nested regions, control flow between blocks, and graph regions."""

from strategies.programs.module import build_program
from strategies.programs.ops import Shape

__all__ = ["Shape", "build_program"]
