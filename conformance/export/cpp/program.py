"""A case as a program that prints what the driver does, for a bug report."""

from __future__ import annotations

from collections.abc import Iterator

import refmodel
from conformance.export.cpp.source import block, comment
from conformance.export.cpp.transcript import transcript
from conformance.export.cpp.translation import USING, Translation, includes
from conformance.implementations.adapters.mlir.build import POISON
from conformance.implementations.adapters.mlir.releases import DEFAULT_RELEASE
from refmodel.case import Case
from refmodel.outcome import Outcome

BUILD_COMMAND = (
    "c++ repro.cpp -o repro $(llvm-config --cxxflags) $(llvm-config --libdir)/libMLIR.so* \\\n"
    "//     $(llvm-config --ldflags --libs) -Wl,-rpath,$(llvm-config --libdir)"
)
SAY = 'void say(const Twine &line) { llvm::outs() << line << "\\n"; }'


def export_cpp(case: Case, release: int = DEFAULT_RELEASE) -> str:
    """A program for that release of MLIR. Raises `CaseError` if the case cannot run on it."""
    translation = Translation(case, release, announce=True)
    expected = refmodel.run(translation.case)
    start = ["llvm::outs().SetUnbuffered();", *translation.setup(), "if (!module)", "  return 1;"]
    body = [*start, *translation.run(), *_report(translation, expected)]
    code = translation.code(SAY, block("int main()", body))
    preamble = [
        f"// A reproducer for MLIR {release}. Save it as repro.cpp. With its llvm-config, run:",
        f"//   {BUILD_COMMAND}",
        f"//   {POISON} ./repro",
        *includes(code),
    ]
    lines = (f"  {line}" for line in transcript(translation.case, expected))
    by_the_model = "\n".join(comment(["The reference model gives:", *lines]))
    return "\n\n".join(["\n".join(preamble), USING, translation.input(), by_the_model, code]) + "\n"


def _report(translation: Translation, expected: Outcome) -> Iterator[str]:
    rewrites = translation.driver.call is not None
    for name, flag in {"allErased": expected.all_erased, "changed": expected.changed}.items():
        if flag is not None:
            yield f'llvm::outs() << "{name}: " << {name} << "\\n";'
    if rewrites:
        yield 'llvm::outs() << "status: " << (succeeded(status) ? "success" : "failure") << "\\n";'
    yield "bool valid = succeeded(verify(top));"
    yield 'llvm::outs() << "verifier: " << (valid ? "valid" : "invalid") << "\\n";'
    if rewrites:
        yield "top->print(llvm::outs(), OpPrintingFlags().printGenericOpForm());"
