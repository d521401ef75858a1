"""What a program and a unit test share: the case's ops and patterns, and the call of its driver."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.export.cpp import drivers
from conformance.export.cpp.converters import type_converter
from conformance.export.cpp.dialects import Dialects
from conformance.export.cpp.patterns import pattern_class
from conformance.export.cpp.references import Expressions
from conformance.export.cpp.segments import in_mlir_form
from conformance.export.cpp.source import Lines, helpers_for, raw_literal
from conformance.implementations.adapters.mlir.releases import capabilities_of
from refmodel.capabilities import required
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.ir.printer import print_op

HEADERS = {
    "AsmParser/AsmParser.h": "(text, context)",
    "Dialect/Func/IR/FuncOps.h": "func::Func",
    "IR/BuiltinOps.h": "",
    "IR/RegionKindInterface.h": "RegionKindInterface",
    "IR/Verifier.h": "",
    "Interfaces/ControlFlowInterfaces.h": "BranchOpInterface",
    "Interfaces/FoldInterfaces.h": "DialectFoldInterface",
    "Interfaces/FunctionInterfaces.h": "FunctionOpInterface",
    "Interfaces/SideEffectInterfaces.h": "Effect",
    "Parser/Parser.h": "",
    "Transforms/DialectConversion.h": "Conver",
    "Transforms/GreedyPatternRewriteDriver.h": "Greed",
    "Transforms/WalkPatternRewriteDriver.h": "walkAndApply",
}
"""A header is included if the code contains the text beside it."""

USING = "using namespace mlir;\nusing namespace mlir::OpTrait;"


class Translation:
    """Raises `CaseError` if the case cannot run on that release of MLIR.

    The listener, and with `announce` each conversion pattern, pass what they see to `say`, which
    the caller must define.
    """

    def __init__(self, case: Case, release: int, announce: bool) -> None:
        if missing := required(case) - capabilities_of(release):
            lacking = ", ".join(sorted(missing))
            raise CaseError(f"the case needs {lacking}, which MLIR {release} lacks")
        self.driver = drivers.DRIVERS[case.driver]
        self.case = case if self.driver.call else replace(case, patterns=(), listener=False)
        self._release = release
        self._module = in_mlir_form(case.ir)
        self._dialects = Dialects(self.case, self._module, self.driver.unregistered)
        self._patterns = {f"Pattern{n}": each for n, each in enumerate(self.case.patterns)}
        classes = [self._pattern_class(name, announce) for name in self._patterns]
        self._classes = ["\n".join(lines) for lines in [*self._dialects.definitions(), *classes]]
        self._classes += [drivers.LISTENER] * self.case.listener
        self._call = list(self._call_driver())
        code = "\n".join(self._classes + self._call)
        code = "\n".join([*helpers_for(code), code])
        converters = {"converter": case.converter} | {
            f"converterOf{name}": pattern.own_converter
            for name, pattern in self._patterns.items()
            if pattern.own_converter
        }
        self._converters = {name: each for name, each in converters.items() if name in code}

    def _pattern_class(self, name: str, announce: bool) -> Lines:
        pattern, conversion = self._patterns[name], self.driver.has_adaptors
        find = Expressions(
            one_to_n=conversion and not pattern.one_to_one and self._release >= 20,
            converter=f"converterOf{name}" if pattern.own_converter else "converter",
            by_value=(pattern.own_converter or self.case.converter).sees_values(),
            has_segments="cond_br" in self._dialects.ops.values(),
        )
        return pattern_class(name, pattern, find, conversion, self._release, announce)

    def setup(self) -> Iterator[str]:
        """Statements that parse the input into `module`, which is null if that fails."""
        yield "MLIRContext ownContext(MLIRContext::Threading::DISABLED);"
        yield "context = &ownContext;"
        yield "context->allowUnregisteredDialects();"
        if classes := self._dialects.classes():
            yield f"context->loadDialect<{', '.join(classes)}>();"
        yield "ParserConfig parserConfig(context, /*verifyAfterParse=*/false);"
        yield "OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(input, parserConfig);"

    def run(self) -> Lines:
        """Statements that run the driver on `top`, and leave its results in variables."""
        lines = ["Operation *top = *module;", ""]
        for name, converter in self._converters.items():
            lines += [*type_converter(name, converter, self._release), ""]
        return lines + self._call

    def _call_driver(self) -> Iterator[str]:
        if self.driver.call:
            yield "RewritePatternSet patterns(context);"
            yield from (f"patterns.add(std::make_unique<{name}>());" for name in self._patterns)
            yield from self.driver.call(self.case, self._release)

    def input(self) -> str:
        uses_ids = any("findOp(" in line for line in self._call)  # Otherwise they are noise.
        return f"const char *input = {raw_literal(print_op(self._module, ids=uses_ids).rstrip())};"

    def code(self, say: str, entry: Lines) -> str:
        """All definitions, down to the function `entry` that has the statements above."""
        parts = [*self._classes, "\n".join(entry)]
        parts = [*helpers_for("\n".join(parts)), *parts]
        converters = (f"TypeConverter *{name};" for name in self._converters)
        variables = "\n".join(["MLIRContext *context;", *converters])
        says = any("say(" in part for part in parts)
        return "\n\n".join([variables, *[say] * says, *parts])


def includes(code: str) -> Lines:
    return [f'#include "mlir/{header}"' for header, sign in HEADERS.items() if sign in code]
