"""New bugs, each planted in real MLIR 22 right beside a known one. None may be excused.

A planted bug breaks the same law as its neighbour, on much the same cases, for another cause.
They were written from docs/findings.md and the laws, without a look at the code that excuses.
To try one:

    PYTHONPATH=tests/support mlir-conformance run --known mlir-22 -k conversion.no-crash \\
        --impl 'cmd:python -m planted replacing-by-a-cast-crashes'
"""

from planted import conversion, greedy, legalize
from planted.bug import BUGS

__all__ = ["BUGS", "conversion", "greedy", "legalize"]
