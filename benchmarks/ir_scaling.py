"""How the time to parse, verify and print grows with ten times the ops.

Usage: python benchmarks/ir_scaling.py [OPS]
"""

import gc
import sys
import time

from greedy_scaling import function, links, many_blocks, nested_functions, one_block

import refmodel

REPEATS = 3


def one_deep_nest(ops):
    """Isolated ops, each within the last: ten times the ops are ten times as deep."""
    nest = ""
    for level in range(ops // 100):
        nest = function(f"n{level}x", links(f"n{level}x", 24) + nest)
    return nest


def seconds(text):
    def timed(work, argument):
        gc.collect()
        start = time.process_time()
        return work(argument), time.process_time() - start

    module, parsing = timed(refmodel.parse, text)
    faults, verifying = timed(refmodel.verify, module)
    assert not faults
    return {"parse": parsing, "verify": verifying, "print": timed(str, module)[1]}


if __name__ == "__main__":
    gc.disable()  # As `timeit` does: the collector's pauses depend on the whole heap.
    ops = int(sys.argv[1]) if sys.argv[1:] else 10_000
    print(f"CPU seconds for {ops} and {10 * ops} ops, the best of {REPEATS}")
    for shape in (one_block, many_blocks, nested_functions, one_deep_nest):
        texts = shape(ops), shape(10 * ops)
        runs = [[seconds(text) for text in texts] for _ in range(REPEATS)]
        for stage in runs[0][0]:
            small, large = (min(run[size][stage] for run in runs) for size in (0, 1))
            figures = f"{small:6.3f} {large:6.3f} {large / small:5.1f} times"
            print(f"{shape.__name__:18} {stage:7} {figures}", flush=True)
