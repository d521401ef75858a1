"""Equivalence of IR up to the names of values and blocks, ids, and the order of use lists."""

from __future__ import annotations

from refmodel.ir.core import Operation
from refmodel.ir.printer import print_op

canonical = print_op
"""A text that equivalent ops share: the printer names values by their position alone."""


def equivalent(first: Operation, second: Operation) -> bool:
    ours, theirs = ([op.name for op in top.walk()] for top in (first, second))
    return ours == theirs and canonical(first) == canonical(second)
