"""Conversion cases: IR, and a target, type rules and patterns drawn to fit it."""
