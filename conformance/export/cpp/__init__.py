"""Writes a case as one C++ file that needs nothing but MLIR, for a bug report."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

import refmodel
from conformance.export.cpp import drivers
from conformance.export.cpp.dialects import Dialects
from conformance.export.cpp.patterns import pattern_class
from conformance.export.cpp.source import block, comment, helpers_for, raw_literal
from conformance.export.cpp.transcript import transcript
from conformance.implementations.adapters.mlir.releases import DEFAULT_RELEASE, capabilities_of
from refmodel.capabilities import required
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op

__all__ = ["export_cpp"]

BUILD_COMMAND = (
    "c++ repro.cpp -o repro $(llvm-config --cxxflags) $(llvm-config --libdir)/libMLIR.so* \\\n"
    "//     $(llvm-config --ldflags --libs) -Wl,-rpath,$(llvm-config --libdir)"
)

HEADERS = {
    "AsmParser/AsmParser.h": "(text, context)",
    "Dialect/Func/IR/FuncOps.h": "func::FuncDialect",
    "IR/BuiltinOps.h": "",
    "IR/RegionKindInterface.h": "RegionKindInterface",
    "IR/Verifier.h": "",
    "Interfaces/ControlFlowInterfaces.h": "BranchOpInterface",
    "Interfaces/SideEffectInterfaces.h": "Effect",
    "Parser/Parser.h": "",
    "Transforms/DialectConversion.h": "Conver",
    "Transforms/GreedyPatternRewriteDriver.h": "Greed",
}
"""A header is included if the program's code contains the text beside it."""


def export_cpp(case: Case, release: int = DEFAULT_RELEASE) -> str:
    """A program for that release of MLIR. Raises `CaseError` if the case cannot run on it."""
    if missing := required(case) - capabilities_of(release):
        raise CaseError(f"the case needs {', '.join(sorted(missing))}, which MLIR {release} lacks")
    driver = drivers.DRIVERS[case.driver]
    if not driver.call:
        case = replace(case, patterns=(), listener=False)
    module = parse(case.ir)
    dialects = Dialects(case, module, driver.unregistered)
    names = [f"Pattern{index}" for index in range(len(case.patterns))]
    classes = [
        pattern_class(name, pattern, driver.has_adaptors, release)
        for name, pattern in zip(names, case.patterns, strict=True)
    ]
    parts = ["\n".join(lines) for lines in [*dialects.definitions(), *classes]]
    if case.listener:
        parts.append(drivers.LISTENER)
    run = list(_run(case, names, release))
    helpers = helpers_for("\n".join(parts + run))
    converts = "converter" in "\n".join(helpers + parts + run)
    if converts:
        run = [*drivers.type_converter(case.converter, release), "", *run]
    main = "\n".join(block("int main()", [*_start(dialects), "", *run]))
    variables = "MLIRContext *context;" + "\nTypeConverter *converter;" * converts
    code = "\n\n".join([variables, *helpers_for("\n".join([*parts, main])), *parts, main])
    text = print_op(module, ids="findOp(" in main).rstrip()  # Ids are noise unless they are used.
    ir = f"const char *input = {raw_literal(text)};"
    return "\n\n".join([_preamble(code, release), ir, _expected(case), code]) + "\n"


def _expected(case: Case) -> str:
    lines = transcript(case, refmodel.run(case))
    return "\n".join(comment(["The reference model gives:", *(f"  {line}" for line in lines)]))


def _preamble(code: str, release: int) -> str:
    includes = [f'#include "mlir/{header}"' for header, sign in HEADERS.items() if sign in code]
    lines = [
        f"// A reproducer for MLIR {release}. Save it as repro.cpp. With its llvm-config, run:",
        f"//   {BUILD_COMMAND} && ./repro",
        *includes,
        "",
        "using namespace mlir;",
        "using namespace mlir::OpTrait;",
    ]
    return "\n".join(lines)


def _start(dialects: Dialects) -> Iterator[str]:
    yield "llvm::outs().SetUnbuffered();"
    yield "MLIRContext ownContext(MLIRContext::Threading::DISABLED);"
    yield "context = &ownContext;"
    yield "context->allowUnregisteredDialects();"
    if classes := dialects.classes():
        yield f"context->loadDialect<{', '.join(classes)}>();"
    yield "ParserConfig parserConfig(context, /*verifyAfterParse=*/false);"
    yield "OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(input, parserConfig);"
    yield "if (!module)"
    yield "  return 1;"
    yield "Operation *top = *module;"


def _run(case: Case, patterns: list[str], release: int) -> Iterator[str]:
    call = drivers.DRIVERS[case.driver].call
    if call:
        yield "RewritePatternSet patterns(context);"
        yield from (f"patterns.add(std::make_unique<{name}>());" for name in patterns)
        yield from call(case, release)
        yield ""
        yield 'llvm::outs() << "status: " << (succeeded(status) ? "success" : "failure") << "\\n";'
    yield "bool valid = succeeded(verify(top));"
    yield 'llvm::outs() << "verifier: " << (valid ? "valid" : "invalid") << "\\n";'
    if call:
        yield "top->print(llvm::outs(), OpPrintingFlags().printGenericOpForm());"
