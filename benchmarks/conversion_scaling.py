"""How the model's conversion time grows with the number of ops.

Usage: python benchmarks/conversion_scaling.py [OPS]
"""

import gc
import sys
import time

import refmodel
from refmodel.case import Case, Converter, Legality, Materializer, Target
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.run import rewrite

TYPES = ref.Converted(ref.Results())
SPLIT = lang.Pattern(
    "split",
    "hi.op",
    (
        lang.Create("lo.op", (ref.Adaptor(),), (TYPES,)),
        lang.ReplaceWithMultiple((ref.Regroup(ref.Results(ref.Created(0)), TYPES),)),
    ),
    converter=True,
)


def chain(ops, last):
    """Each op uses the one before it. Every tenth is legal, so casts are needed on both sides."""
    lines = ['"lo.func"() ({', "^entry(%0: i32):"]
    for number in range(ops):
        name = "hi.op" if number % 10 else "lo.op"
        lines.append(f'%{number + 1} = "{name}"(%{number}) : (i32) -> i32')
    return "\n".join([*lines, f'"{last}"(%{ops}) : (i32) -> ()', "}) : () -> ()"])


def seconds(ops, last, status):
    case = Case(
        driver="conversion",
        ir=chain(ops, last),
        patterns=(SPLIT,),
        target=Target(dialects={"hi": Legality("illegal"), "lo": Legality("legal")}),
        converter=Converter({"i32": ("i16", "i16")}, Materializer(), Materializer()),
    )
    module = refmodel.parse(case.ir)
    gc.collect()
    started = time.process_time()
    assert rewrite(case, module).status == status
    return time.process_time() - started


def main(ops="10000"):
    gc.disable()  # As `timeit` does: the collector's pauses depend on the whole heap.
    for title, *ending in (
        ("succeeds", "lo.yield", "success"),
        ("rolls back", "hi.yield", "failure"),
    ):
        small, large = (min(seconds(n * int(ops), *ending) for _ in range(2)) for n in (1, 10))
        print(
            f"{title:10}  {small:5.2f} s, then {large:5.2f} s for 10x the ops: {large / small:.1f}x"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
