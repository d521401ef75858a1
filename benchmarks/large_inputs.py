"""Time and memory of `verify`, `replay` and `explain` on inputs of two sizes, ten times apart.

Usage: python benchmarks/large_inputs.py [PART OF A ROW'S NAME]

Each command runs as users run it. Nesting goes from 190 to 1,900 levels, as the limit is 2,000.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_TIMES, MOST_MEGABYTES, PATIENCE = 15, 500, 120
YIELD = '"lo.yield"() : () -> ()'
SOURCE = '%0 = "lo.op"() : () -> i32'


def chain(size):
    copies = (f'%{n + 1} = "hi.copy"(%{n}) : (i32) -> i32' for n in range(size))
    return [SOURCE, *copies, f'"lo.op"(%{size}) : (i32) -> ()', YIELD]


def many_uses(size):
    users = ['"lo.op"(%1) : (i32) -> ()'] * size
    return [SOURCE, '%1 = "hi.copy"(%0) : (i32) -> i32', *users, YIELD]


def many_blocks(size):
    lines = [SOURCE, '"lo.jump"()[^b0] : () -> ()']
    for n in range(size):
        lines.append(f'^b{n}: %copy{n} = "hi.copy"(%{n}) : (i32) -> i32')
        lines.append(f'%{n + 1} = "lo.op"(%copy{n}) {{tag = {n} : i32}} : (i32) -> i32')
        lines.append(f'"lo.jump"()[^b{n + 1}, ^b{n // 2}] : () -> ()')
    return [*lines, f"^b{size}: {YIELD}"]


def deep_nesting(size):
    depth = size * 19 // 100
    down = (f'%{n + 1} = "hi.copy"(%{n}) : (i32) -> i32 "lo.scope"() ({{' for n in range(depth))
    return [
        SOURCE,
        *down,
        f'"lo.op"(%{depth}) : (i32) -> ()',
        *[f"{YIELD} }}) : () -> ()"] * depth,
        YIELD,
    ]


DIRECTIVES = {
    "greedy": """\
//@ driver greedy (claims=[terminating, meaning-preserving])
//@ pattern forward on hi.copy:
//@   replace(root.operands)
""",
    "conversion": """\
//@ driver conversion (claims=[terminating, meaning-preserving])
//@ illegal: hi.*
//@ legal: lo.*
//@ type i32 -> i64
//@ materialize source
//@ materialize target
//@ pattern lower on hi.copy (converter):
//@   $new = create(lo.copy, operands=adaptor, types=converted(root.results))
//@   replace($new.results)
""",
}


def measure(command, directives, lines):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.mlir")
        path.write_text(directives + "\n".join(['"lo.func"() ({', *lines, "}) : () -> ()"]))
        started = time.monotonic()
        line = ["timeout", str(PATIENCE), sys.executable, "-m", "conformance", command, path]
        _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
        return time.monotonic() - started, usage.ru_maxrss / 1000, status == 0


def main(words=""):
    runs = [("verify", ""), *((c, d) for c in ("replay", "explain") for d in DIRECTIVES)]
    for shape in chain, many_blocks, deep_nesting, many_uses:
        for command, driver in runs:
            if words in (name := f"{shape.__name__} {command} {driver}"):
                directives = DIRECTIVES.get(driver, "")
                small, _, _ = measure(command, directives, shape(1_000))
                large, megabytes, ok = measure(command, directives, shape(10_000))
                met = ok and large <= MOST_TIMES * small and megabytes < MOST_MEGABYTES
                figures = (
                    f"{small:5.1f} s {large:6.1f} s {large / small:5.1f} times {megabytes:5.0f} MB"
                )
                print(f"{name:35}{figures}  {'met' if met else 'MISSED'}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
