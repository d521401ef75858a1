"""The checks that only the greedy drivers need."""

FUEL: tuple[type, ...] = ()
MISUSE: tuple[type, ...] = ()
