"""How the time of the model's region driver grows with ten times the ops, in its default config.

Usage: python benchmarks/greedy_scaling.py [OPS]
"""

import gc
import sys
import time

import refmodel
from refmodel.case import Case
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.run import rewrite

REPEATS = 3
LOWER = lang.Pattern(
    "lower",
    "hi.op",
    (
        lang.Create("lo.op", (ref.Operands(),), (ref.TypesOf(ref.Results()),)),
        lang.Replace((ref.Results(ref.Created(0)),)),
    ),
)
YIELD = '"hi.yield"() : () -> ()\n'


def links(name, count, start=0):
    """Four ops for each link: one to lower, a constant to merge, one to fold, and a dead one."""
    return "".join(
        f'%{name}a{n} = "hi.op"(%{name}{n}) : (i32) -> i32\n'
        f'%{name}c{n} = "hi.const"() <{{value = 0 : i32}}> : () -> i32\n'
        f'%{name}{n + 1} = "hi.add"(%{name}a{n}, %{name}c{n}) : (i32, i32) -> i32\n'
        f'%{name}d{n} = "hi.pure"(%{name}{n + 1}) : (i32) -> i32\n'
        for n in range(start, start + count)
    )


def function(name, body):
    return f'"hi.func"() ({{\n^entry(%{name}0: i32):\n{body}{YIELD}}}) : () -> ()\n'


def one_block(ops):
    return function("v", links("v", ops // 4))


def many_blocks(ops):
    blocks = (
        f'{links("v", 2, 2 * n)}"hi.br"()[^b{n}] : () -> ()\n^b{n}:\n' for n in range(ops // 9)
    )
    return function("v", "".join(blocks))


def nested_functions(ops):
    nest = ""
    for name in "abcdefghij":
        nest = function(name, links(name, 2) + nest)
    return nest * (ops // 100)


def seconds(body):
    ir = f'"builtin.module"() ({{\n{body}}}) : () -> ()'
    case, module = Case(driver="greedy", ir=ir, patterns=(LOWER,)), refmodel.parse(ir)
    gc.collect()
    start = time.process_time()
    outcome = rewrite(case, module)
    spent = time.process_time() - start
    assert outcome.status == "success"
    assert {op.name for op in module.walk()}.isdisjoint(("hi.op", "hi.add", "hi.const"))
    return spent


if __name__ == "__main__":
    gc.disable()  # As `timeit` does: the collector's pauses depend on the whole heap.
    ops = int(sys.argv[1]) if sys.argv[1:] else 10_000
    print(f"CPU seconds for {ops} and {10 * ops} ops, the best of {REPEATS}")
    for shape in (one_block, many_blocks, nested_functions):
        runs = [(seconds(shape(ops)), seconds(shape(10 * ops))) for _ in range(REPEATS)]
        small, large = map(min, zip(*runs, strict=True))
        print(f"{shape.__name__:18} {small:6.3f} {large:6.3f} {large / small:5.1f} times")
