"""Cases for the greedy drivers.

The features that a profile can force are `listener`, `meaning`, `terminating`, `confluent`,
`benefit`, `ops`, `region`, `scope`, `strictness`, `limits`, `top-down`, `fold`, `merge-constants`,
`simplify`, `merge-blocks`, `live`, `forks`, `few-patterns`, and the switches of `Shape`.
"""

from strategies.greedy.cases import decode

__all__ = ["decode"]
