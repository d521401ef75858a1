"""Prints the page of findings: python docs/write_findings.py > docs/findings.md"""

from types import SimpleNamespace

from conformance.implementations.adapters.mlir.releases import capabilities_of
from conformance.implementations.adapters.xdsl import ADAPTER as XDSL
from conformance.laws import LAWS
from conformance.storage import pretty
from conformance.triage import known
from conformance.triage.checking import lacks
from conformance.triage.harm import harm_of

INTRODUCTION = """\
# Findings

What real MLIR and xDSL do, as the shipped [known failures](known-failures.md) record it. Bugs are
counted by cause, and the worst come first. `python docs/write_findings.py` writes this page.

Each entry's case can be replayed, explained, or written as a C++ reproducer:

```sh
mlir-conformance explain mlir-22:cast-overwrites-replacement
mlir-conformance export --cpp mlir-22:cast-overwrites-replacement
```

    mlir-conformance replay mlir-22:cast-overwrites-replacement --impl mlir

The triage is model-labelled. Each case breaks its law on the implementation, and keeps it on the
model, which also finds no misuse in it. The causes are inferred from the cases and from upstream
threads; no maintainer has confirmed them. "No report found" means that a search of the upstream
tracker showed none. This project has reported none of them.

## The builds

MLIR 19.1.7, 20.1.8 and 21.1.8 are conda-forge's, 22.1.8 is Debian's, and xDSL is 0.75.0. None of
these MLIR builds has assertions, so we also ran a build of 22.1.8 that has them.

Trunk (`--known mlir-24`) is LLVM 24git of October 2026, with assertions: the MLIR that is linked
into Triton 3.9. That has no headers, so the adapter was compiled against those of MLIR 22 and LLVM
23, edited to match its ABI. The column shows how trunk behaves. It cannot show that the adapter or
a reproducer compiles against trunk's own headers, nor what changed there after that date.
"""

GAPS = """\
## Gaps in MLIR's documentation

Here the code differs from a sentence of the documentation, but seems to do what its authors intend.
These are not counted as bugs, and the laws accept either behaviour.

- A full conversion succeeds with an illegal op in an unreachable block. The header says it fails.
- An analysis fails if a materialization cannot be built. The header allows failure only for
  unreachable blocks.
- The walk driver visits an op that a pattern creates or moves further down the block. The header
  says that it visits no modified or new ops.

Of the bugs above, [no-rollback-replacement-unheard](#no-rollback-replacement-unheard) may be
intended too.
"""


def implementations():
    """By the name of its known-failure file: a title, and what it would say in its `hello`."""
    for release in (24, 22, 21, 20, 19):
        hello = {"name": "mlir", "version": str(release), "capabilities": capabilities_of(release)}
        title = "trunk" if release == 24 else f"MLIR {release}"
        yield f"mlir-{release}", title, SimpleNamespace(**hello)
    yield "xdsl", "xDSL", XDSL


def worst_harm(entries):
    return min(harm_of(entry.law) for entry in entries)


def table(heading, columns, rows):
    yield f"| {heading} | {' | '.join(title for _, title, _ in columns)} |"
    yield "|---" * (1 + len(columns)) + "|"
    yield from (f"| {' | '.join(row)} |" for row in rows)


def bug_rows(columns, causes):
    for cause, entries in causes.items():
        harm = worst_harm(entries).name.lower().replace("_", " ").replace(" ir", " IR")
        marks = ("yes" if cause in file.causes else "" for file, _, _ in columns)
        yield f"[{cause}](#{cause}) ({harm})", *marks
    yield f"**{len(causes)} in all**", *(f"**{len(file.causes)}**" for file, _, _ in columns)


def law_rows(columns, numbers):
    for law in (law for law in LAWS.values() if law.kind == "contract"):
        cells = []
        for file, _, subject in columns:
            causes = sorted({e.cause for e in file.entries if law.id in e.laws}, key=numbers.get)
            links = ", ".join(f"[{numbers[cause]}](#{cause})" for cause in causes)
            cells.append("-" if lacks(subject, law) else links or "holds")
        yield f"`{law.id}`", *cells


def section(number, entry, columns):
    titles = [title for file, title, _ in columns if entry.name in {e.name for e in file.entries}]
    is_variant = entry.name != entry.cause
    yield from ("", f"{'####' if is_variant else '###'} {entry.name}", "")
    yield from (f"**{number}{', the same cause' * is_variant}.** {entry.reason}", "")
    yield f"- Affects: {', '.join(titles)}{', with assertions' * entry.needs_assertions}"
    yield f"- Breaks: {', '.join(f'`{id}`' for id in entry.laws)}"
    yield f"- Promise: {LAWS[entry.law].source}"
    yield f"- Upstream: {entry.upstream}"
    yield from ("", pretty.fenced(pretty.case_text(entry.case), "mlir"))
    if entry.command:
        yield from ("", "With stock tools:", "", pretty.fenced(entry.command, "text"))


def page():
    columns = [(known.load(name), *rest) for name, *rest in implementations()]
    newest = {entry.name: entry for file, _, _ in columns[::-1] for entry in file.entries}
    causes = {}
    for entry in sorted(newest.values(), key=lambda e: (e.name != e.cause, e.name)):
        causes.setdefault(entry.cause, []).append(entry)
    causes = dict(sorted(causes.items(), key=lambda each: worst_harm(each[1])))
    numbers = {cause: number for number, cause in enumerate(causes, 1)}
    lines = [INTRODUCTION, "## Bugs by implementation", ""]
    lines += table("Bug", columns, bug_rows(columns, causes))
    lines += ["", "## Laws by implementation", ""]
    lines += ["A law holds, is unsupported (-), or breaks on the cases of the numbered bugs.", ""]
    lines += [*table("Law", columns, law_rows(columns, numbers)), "", "## The bugs"]
    for cause, entries in causes.items():
        for entry in entries:
            lines += section(numbers[cause], entry, columns)
    return "\n".join([*lines, "", GAPS])


if __name__ == "__main__":
    print(page(), end="")
