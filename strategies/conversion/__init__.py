"""Conversion cases: IR, and a target, type rules and patterns drawn to fit it."""

from strategies.conversion.cases import generate

__all__ = ["generate"]
