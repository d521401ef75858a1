"""The share of the basic blocks in MLIR's drivers that `fuzz` reaches, and what it never enters."""

import argparse
from pathlib import Path

from harness_runs import session
from machine_code import FILES, Breakpoints, built_adapter, functions


def share(some, reached):
    blocks = set().union(*(function.blocks for function in some))
    hit = len(blocks & reached)
    return f"{hit} of {len(blocks)} blocks, {hit / len(blocks):.1%}"


def show(own, reached, most):
    counted = [function for function in own if not function.is_left_out]
    print(
        f"\n{own[0].file}: {share(counted, reached)}; with nothing left out, {share(own, reached)}"
    )
    for function in sorted(counted, key=lambda each: -len(each.blocks - reached))[:most]:
        missed, size = len(function.blocks - reached), len(function.blocks)
        print(f"{missed:6} of {size:4} missed in {function.name[:150]}")
    idle = {each.name for each in own if each.is_public and each.blocks.isdisjoint(reached)}
    print("  Public, and never entered except where inlined:", *sorted(idle), sep="\n    ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--functions", type=int, default=10, help="How many to list of each file.")
    parser.add_argument("--out", type=Path, default=Path("conformance-out/machine-code"))
    options = parser.parse_args()
    program = built_adapter(options.out)
    code = functions(program)
    points = Breakpoints(program, (block for function in code for block in function.blocks))
    fuzzing = "--known", "mlir", "--seconds", options.seconds, "--seed", "coverage", "-n", 0
    print(session("fuzz", "--impl", points.spec, *fuzzing).report["cases"], "cases")
    reached = points.reached()
    for file in FILES:
        show([function for function in code if function.file == file], reached, options.functions)


if __name__ == "__main__":
    main()
