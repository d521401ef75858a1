"""The model beside xDSL on the same text and case: parsing, verifying and greedy rewriting.

`fold` only folds and erases dead ops, so none of the adapter's pattern interpreter runs in it.
`rewrite` also applies a pattern. Both sides must end with the same IR.

Usage: python benchmarks/against_xdsl.py [OPS]
"""

import gc
import sys
import time

from greedy_scaling import LOWER, many_blocks, nested_functions, one_block

import refmodel
from conformance.implementations.adapters import xdsl
from refmodel.case import Case, GreedyConfig
from refmodel.ir.equivalence import equivalent
from refmodel.run import rewrite

REPEATS = 5
WITHIN_XDSL = GreedyConfig(
    top_down=True, max_iterations=None, merge_constants=False, simplify="disabled"
)


def timed(work, *arguments):
    gc.collect()
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def stages(text, parse, verify, walk):
    """The seconds of each stage, and the final IR."""
    seconds = {}
    for stage, patterns in (("fold", ()), ("rewrite", (LOWER,))):
        module = None  # The collector must not have to trace the last one.
        seconds["parse"], module = timed(parse, text)
        seconds["verify"], faults = timed(verify, module)
        assert not faults
        case = Case(driver="greedy", ir=text, patterns=patterns, greedy=WITHIN_XDSL)
        seconds[stage], _ = timed(walk, case, module)
    return seconds, module


def compare(text):
    ours, theirs = [], []
    for _ in range(REPEATS):
        seconds, module = stages(text, refmodel.parse, refmodel.verify, rewrite)
        ours.append(seconds)
        expected, module = str(module), None
        seconds, module = stages(
            text, xdsl.parse, lambda op: op.verify(), lambda case, op: xdsl.walk(case, op, [])
        )
        theirs.append(seconds)
        result, module = xdsl.print_generic(module), None
    assert equivalent(refmodel.parse(result), refmodel.parse(expected))
    for stage in ours[0]:
        yield stage, *(min(run[stage] for run in runs) for runs in (ours, theirs))


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 4_000
    print(f"Ops per CPU second, the best of {REPEATS}: the model, xDSL {xdsl.ADAPTER.version}")
    for shape in (one_block, many_blocks, nested_functions):
        text = f'"builtin.module"() ({{\n{shape(size)}}}) : () -> ()'
        ops = len(refmodel.parse(text).walk())
        for stage, model, other in compare(text):
            rates = f"{ops / model:9,.0f} {ops / other:9,.0f}"
            print(f"{shape.__name__:18} {stage:8} {rates} {other / model:5.1f} times", flush=True)
