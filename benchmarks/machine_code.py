"""A private build of the MLIR adapter, and the machine code of MLIR's drivers within it.

The adapter is linked to MLIR's static libraries, at a fixed address. That needs x86-64 Linux and
binutils, and no source of MLIR's.
"""

import mmap
import re
import shlex
import struct
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from conformance.implementations.adapters.mlir import build
from conformance.implementations.adapters.mlir.install import build_settings, package_directory

DRIVERS = ["DialectConversion", "GreedyPatternRewriteDriver", "WalkPatternRewriteDriver"]
FILES = [*DRIVERS, "RegionUtils", "FoldUtils", "PatternApplicator", "PatternMatch", "Verifier"]
BASE = 0x400000  # The address of the program's first byte.
SECTION = re.compile(r"^ \.text\S*\s+0x(\w+)\s+0x(\w+) \S+libMLIR\w+\.a\((\w+)\.cpp\.o\)$", re.M)
LIBRARY_CODE = re.compile(r"_ZNK?(4llvm|St)|_ZSt")
CALLS_A_LAMBDA = re.compile(r"callback_fn|_M_invoke")
UTILITIES = (
    "replaceAllUsesInRegionWith|UsedValuesDefinedAbove|makeRegionIsolatedFromAbove"
    "|moveOperationDependencies|moveValueDefinitions|convertOpResultTypes|convertTypeAttribute"
    "|AttributeConversionResult|AnyFunctionOpInterface|tryToFold|etOrCreateConstant"
    "|processFoldResults|OperationFolder::clear|eraseOpResults|^reconcileUnrealizedCasts"
    "|walkAllPatterns|::dump\\(|::print\\("
)
LEFT_OUT = re.compile(f"PDL|::~|{UTILITIES}")
"""PDL, destructors, and the utilities that no driver calls."""


class Instruction(NamedTuple):
    address: int
    size: int
    text: str

    @property
    def target(self):
        """Where a direct jump goes."""
        jump = re.match(r"j\w+ +(\w+) <", self.text)
        return jump and int(jump[1], 16)


class Function(NamedTuple):
    file: str
    name: str
    is_public: bool
    code: list[Instruction]

    @property
    def is_left_out(self):
        return bool(LEFT_OUT.search(self.name))

    @property
    def blocks(self):
        """The address of each basic block."""
        starts = {self.code[0].address}
        for each, following in pairwise([*self.code, self.code[0]]):
            if re.match(r"j|ret|notrack j", each.text):
                starts |= {following.address, each.target}
        return starts.intersection(each.address for each in self.code)


def built_adapter(out):
    """The program, in a folder that is named for the adapter's sources."""
    sources = [source.read_bytes() for source in sorted(build.SOURCES.iterdir())]
    program = out.resolve() / build._digest(sources) / "adapter"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        flags = f"-no-pie -Wl,-Map={program.with_suffix('.map')}"
        static = {"LINK_COMPONENTS": "ON", "CMAKE_EXE_LINKER_FLAGS": flags}
        build.build(build_settings(package_directory(None)) | static, program)
    return program


def spec(program, *variables):
    """What `--impl` takes."""
    return "cmd:" + shlex.join(["env", *build.POISON.split(), *variables, str(program)])


def functions(program):
    """Skips the copies of LLVM's and the standard library's templates that are not inlined."""
    files = {
        range(int(start, 16), int(start, 16) + int(size, 16)): file
        for start, size, file in SECTION.findall(program.with_suffix(".map").read_text())
        if file in FILES
    }
    public = set(re.findall(r" T (\S+)", output_of("nm", program)))
    listing = output_of("objdump", "--disassemble", "--insn-width=15", program)
    found = []
    for start, symbol, body in re.findall(r"^(\w+) <(.+)>:\n((?:.+\n)+)", listing, re.M):
        file = next((file for span, file in files.items() if int(start, 16) in span), None)
        if file and (CALLS_A_LAMBDA.search(symbol) or not LIBRARY_CODE.match(symbol)):
            code = [
                Instruction(int(address, 16), len(raw.split()), text)
                for address, raw, text in re.findall(r"^ *(\w+):\t(.*)\t(.*)", body, re.M)
                if not re.match(r"(data16 |cs )*nop|xchg +%ax,%ax|int3", text)
            ]
            found.append(Function(file, symbol, symbol in public, code))
    names = demangled(*(each.name for each in found))
    return [each._replace(name=name) for each, name in zip(found, names, strict=True)]


def demangled(*symbols):
    names = output_of("c++filt", *symbols)
    return re.sub(r"(mlir|llvm|\(anonymous namespace\))::", "", names).splitlines()


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Breakpoints:
    """Tells which of some addresses the implementation `spec` executes."""

    POINT = struct.Struct("QII")  # As in breakpoints.c.

    def __init__(self, program, addresses):
        library, path = program.with_name("breakpoints.so"), program.with_name("breakpoints")
        source = Path(__file__).with_name("breakpoints.c")
        output_of("cc", "-O2", "-shared", "-fPIC", source, "-o", library)
        path.write_bytes(b"".join(self.POINT.pack(each, 0, 0) for each in sorted(set(addresses))))
        self.spec = spec(program, f"BREAKPOINTS={path}", f"LD_PRELOAD={library}")
        with path.open("r+b") as file:
            self._points = mmap.mmap(file.fileno(), 0)

    def reached(self):
        """Those since the last call."""
        addresses = set()
        for index, (address, original, reached) in enumerate(self.POINT.iter_unpack(self._points)):
            if reached:
                addresses.add(address)
                self.POINT.pack_into(self._points, index * self.POINT.size, address, original, 0)
        return addresses
