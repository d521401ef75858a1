"""Hypothesis strategies, and seeded generators, for IR and for whole cases."""

from strategies.choices import Profile
from strategies.sources import cases, seeded_case

__all__ = ["Profile", "cases", "seeded_case"]
