"""A case as a unit test in the style of MLIR's `unittests/`, which fails while the bug is there.

A fix need not give the model's very result. So the test expects only as much of that result as the
broken laws are about.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

import refmodel
from conformance.export.cpp.segments import as_printed
from conformance.export.cpp.source import Lines, block, boolean, camel_case, literal, raw_literal
from conformance.export.cpp.transcript import calls, events, legalizable
from conformance.export.cpp.translation import USING, Translation, includes
from conformance.implementations.adapters.mlir.build import POISON
from conformance.laws import Harm, harm_of, sentence_for
from conformance.storage.cases import digest
from refmodel.case import Case
from refmodel.outcome import Outcome

BUILD_COMMAND = (
    "c++ test.cpp -o test $(llvm-config --cxxflags | sed -E 's/(^| )-I/ -iquote /g') \\\n"
    "//     $(llvm-config --libdir)/libMLIR.so* $(llvm-config --ldflags --libs) \\\n"
    "//     -Wl,-rpath,$(llvm-config --libdir) -lgtest_main -lgtest"
)
"""GoogleTest includes <cxxabi.h>. With `-I`, it would get libc++abi's from among LLVM's headers."""

SAY = """\
std::vector<std::string> said;
void say(const Twine &line) { said.push_back(line.str()); }"""

HANG_SECONDS = 10
REPEATS = 200
ABOUT_ADAPTORS = ("adaptor-operands", "plain-adaptor")
CHANGES = ("inserted", "moved", "modified", "replaced", "erased")


def export_gtest(case: Case, laws: Sequence[str], bug: str | None, release: int) -> str:
    """`laws` are those that the case breaks, if known. Raises `CaseError`."""
    names = {law.partition(".")[2] for law in laws}
    if any(law.endswith(("listener-complete", "add-up", "moves-reported")) for law in laws):
        case = replace(case, listener=True)
    translation = Translation(case, release, announce=not names.isdisjoint(ABOUT_ADAPTORS))
    expected = refmodel.run(translation.case)
    body = [*translation.setup(), "ASSERT_TRUE(module);", *translation.run(), ""]
    if expected.status == "fatal":
        body = _dying(body)
    elif "deterministic" in names:
        body = _repeated(body)
    else:
        body += _expectations(translation, expected, laws)
    if not laws or Harm.CRASH_OR_HANG in map(harm_of, laws):  # What crashes in one run may hang.
        body = [f"alarm({HANG_SECONDS}); // The driver may never return.", *body, "alarm(0);"]
    name = camel_case(bug) if bug else f"Case{digest(case)}"
    purpose = [f"// {sentence_for(law)}" for law in laws[:1]]
    head = f"TEST({camel_case(case.driver)}Test, {name})"
    code = translation.code(SAY, [*purpose, *block(head, body)])
    preamble = [
        f"// A unit test for MLIR {release}. Add it to unittests/, or save it as test.cpp and run:",
        f"//   {BUILD_COMMAND}",
        f"//   {POISON} ./test",
        *includes(code),
        '#include "gtest/gtest.h"',
        *["#include <set>"] * ("std::set" in code),
        *["#include <unistd.h>"] * ("alarm(" in code),
    ]
    namespace = f"namespace {name}Test {{", translation.input(), code, f"}} // namespace {name}Test"
    return "\n\n".join(["\n".join(preamble), USING, *namespace]) + "\n"


def _dying(body: Lines) -> Lines:
    """Where the driver has to abort, it must do so on purpose."""
    return [*block("auto run = []", body[:-1], ";"), 'EXPECT_DEATH(run(), "LLVM ERROR");']


def _repeated(body: Lines) -> Lines:
    """The result may depend on addresses, so each run leaves the heap a little different."""
    once = [*body, "results.insert(printed(top));", "padding.emplace_back(run * 8 % 512, ' ');"]
    loop = block(f"for (int run = 0; run < {REPEATS}; ++run)", once)
    state = ["std::set<std::string> results;", "std::vector<std::string> padding;"]
    return [*state, *loop, "EXPECT_EQ(results.size(), 1u);"]


def _expectations(
    translation: Translation, expected: Outcome, laws: Sequence[str]
) -> Iterator[str]:
    succeeds = expected.status == "success"
    if translation.driver.call is None:
        yield f"EXPECT_EQ(succeeded(verify(top)), {boolean(succeeds)});"
        return
    yield f"EXPECT_TRUE({'succeeded' if succeeds else 'failed'}(status));"
    if expected.ir is not None:
        yield "ASSERT_TRUE(succeeded(verify(top)));"
    if any(harm_of(law) in (Harm.INVALID_IR, Harm.CRASH_OR_HANG) for law in laws):
        return
    names = {law.partition(".")[2] for law in laws}
    if not names.isdisjoint(ABOUT_ADAPTORS):
        yield from _said(list(calls(expected)))
        return
    if "analysis-is-silent" in names:
        changes = " || ".join(f"line.contains({literal(kind)})" for kind in CHANGES)
        yield from block("for (StringRef line : said)", [f"EXPECT_FALSE({changes}) << line.str();"])
        return
    if "flags" in names:
        yield f"EXPECT_EQ(changed, {boolean(bool(expected.changed))});"
        return
    if any(harm_of(law) == Harm.NOTIFICATION for law in laws):
        yield from _said(list(events(expected)))
    yield from _said(list(legalizable(translation.case, expected)))
    if expected.ir is not None:
        yield f"EXPECT_EQ(printed(top), {raw_literal(as_printed(expected.ir))});"


def _said(lines: Lines) -> Iterator[str]:
    """Each line must have been said at least as often as the model says it, in any order."""
    for line in dict.fromkeys(lines):
        yield f"EXPECT_GE(llvm::count(said, {literal(line)}), {lines.count(line)});"
