"""CPU time of `refmodel.parse` and `refmodel.verify` on 10,000 and on 100,000 ops.

Usage: python benchmarks/parse_scaling.py

It runs as a user's program does: the cycle collector is on, and other modules are alive.
"""

import gc
import sys
import time
from statistics import median

from large_inputs import MOST_TIMES, chain

import refmodel

ROUNDS = 3


def text(ops):
    return "\n".join(['"lo.func"() ({', *chain(ops), "}) : () -> ()"])


def seconds(source):
    gc.collect()  # The modules of earlier rounds are not this round's work.
    started = time.process_time()
    assert not refmodel.verify(refmodel.parse(source))
    return time.process_time() - started


def main():
    sources, alive, ratios = (text(10_000), text(100_000)), [], []
    for size in 10_000, 100_000:
        alive.append(refmodel.parse(text(size)))
        rounds = [list(map(seconds, sources)) for _ in range(ROUNDS)]
        small, large = map(median, zip(*rounds, strict=True))
        ratios.append(large / small)
        print(f"With {size:,} more ops alive: {small:.2f} s, {large:.2f} s, {ratios[-1]:.1f} times")
    return max(ratios) > MOST_TIMES


if __name__ == "__main__":
    sys.exit(main())
