"""Conversion cases: IR, and a target, type rules and patterns drawn to fit it."""

from strategies.conversion.cases import decode

__all__ = ["decode"]
