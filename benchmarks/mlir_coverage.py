"""The share of the basic blocks in MLIR's own drivers that `fuzz` reaches.

Usage: python benchmarks/mlir_coverage.py [--seconds 300] [--functions 20] [--out FOLDER]

It links the adapter to MLIR's static libraries, and sets a breakpoint on each block of the drivers'
object files. It needs x86-64 Linux and binutils, and no source of MLIR's. Copies of LLVM's and the
standard library's containers are left out, unless the compiler has inlined them.
"""

import argparse
import re
import shlex
import struct
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

from harness_runs import session

from conformance.implementations.adapters.mlir import build
from conformance.implementations.adapters.mlir.install import build_settings, package_directory

FILES = [
    "DialectConversion",
    "GreedyPatternRewriteDriver",
    "WalkPatternRewriteDriver",
    "RegionUtils",
]
POINT = struct.Struct("QII")  # As in breakpoints.c.
SECTION = re.compile(r"^ \.text\S*\s+0x(\w+)\s+0x(\w+) \S+\((\w+)\.cpp\.o\)$", re.MULTILINE)
LIBRARY_CODE = re.compile(r"_ZNK?(4llvm|St)|_ZSt")
CALLS_A_LAMBDA = re.compile(r"callback_fn|_M_invoke")


def build_adapter(folder):
    flags = f"-no-pie -Wl,-Map={folder / 'adapter.map'}"
    static = {"LINK_COMPONENTS": "ON", "CMAKE_EXE_LINKER_FLAGS": flags}
    build.build(build_settings(package_directory(None)) | static, folder / "adapter")
    source = Path(__file__).with_name("breakpoints.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "breakpoints.so"], check=True)


def basic_blocks(folder):
    """The file and the function of each block, by its address."""
    blocks = {}
    for start, size, file in SECTION.findall((folder / "adapter.map").read_text()):
        if file in FILES and int(size, 16):
            for name, code in functions(folder / "adapter", int(start, 16), int(size, 16)):
                if CALLS_A_LAMBDA.search(name) or not LIBRARY_CODE.match(name):
                    blocks |= dict.fromkeys(block_starts(code), (file, name))
    return blocks


def functions(program, start, size):
    bounds = f"--start-address={start}", f"--stop-address={start + size}"
    listing = output_of("objdump", "--disassemble", "--no-show-raw-insn", *bounds, program)
    for name, body in re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.MULTILINE):
        lines = re.findall(r"^ *(\w+):\t(.*)", body, re.MULTILINE)
        is_padding = re.compile(r"nop|xchg +%ax,%ax|int3").search
        yield name, [(int(address, 16), text) for address, text in lines if not is_padding(text)]


def block_starts(code):
    starts = {code[0][0]}
    for (_, text), (following, _) in pairwise([*code, (None, "")]):
        if re.match(r"j|ret|notrack j", text):
            starts |= {following, *(int(to, 16) for to in re.findall(r"^j\w+ +(\w+) <", text))}
    return starts.intersection(address for address, _ in code)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def reached_by_fuzzing(folder, addresses, seconds):
    points = folder / "breakpoints"
    points.write_bytes(b"".join(POINT.pack(address, 0, 0) for address in addresses))
    variables = f"BREAKPOINTS={points}", f"LD_PRELOAD={folder / 'breakpoints.so'}"
    command = shlex.join(["env", *build.POISON.split(), *variables, str(folder / "adapter")])
    options = "--known", "mlir-22", "--seconds", seconds, "--seed", "coverage", "-n", 2
    report = session("fuzz", "--impl", f"cmd:{command}", *options, "--out", folder / "run").report
    print(f"{report['cases']} cases")
    return {address for address, _, reached in POINT.iter_unpack(points.read_bytes()) if reached}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--functions", type=int, default=20, help="How many to list of each file.")
    parser.add_argument("--out", type=Path, default=Path("conformance-out/coverage"))
    options = parser.parse_args()
    (folder := options.out.resolve()).mkdir(parents=True, exist_ok=True)
    build_adapter(folder)
    blocks = basic_blocks(folder)
    reached = reached_by_fuzzing(folder, blocks, options.seconds)
    for file in FILES:
        own = {address: name for address, (of, name) in blocks.items() if of == file}
        sizes = Counter(own.values())
        missed = Counter(name for address, name in own.items() if address not in reached)
        entered = sum(size for name, size in sizes.items() if missed[name] < size)
        hit = len(own) - missed.total()
        print(f"\n{file}: {hit} of {len(own)} blocks, {hit / len(own):.0%}", end="; ")
        print(f"of the functions that were entered, {hit / entered:.0%}. Most missed in:")
        for name, count in missed.most_common(options.functions):
            print(f"{count:6} of {sizes[name]:4} {output_of('c++filt', name).strip()[:150]}")


if __name__ == "__main__":
    main()
