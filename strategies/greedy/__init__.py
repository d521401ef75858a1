"""Greedy cases: a program, a config, and patterns that suit both."""

from strategies.greedy.cases import generate

__all__ = ["generate"]
