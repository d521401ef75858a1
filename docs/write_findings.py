"""Prints the page of findings: python docs/write_findings.py > docs/findings.md"""

from types import SimpleNamespace

from conformance.implementations.adapters.mlir.releases import capabilities_of
from conformance.implementations.adapters.xdsl import ADAPTER as XDSL
from conformance.laws import LAWS
from conformance.storage import pretty
from conformance.triage import known
from conformance.triage.verdicts import lacks

INTRODUCTION = """\
# Findings

What real MLIR and xDSL do, as the shipped [known failures](known-failures.md) record it. The
versions are MLIR 19.1.7, 20.1.8 and 21.1.8 from conda-forge, 22.1.8 from Debian, and xDSL 0.75.0.
[Measurements](measurements.md#fuzzing-real-implementations) has the runs behind this page.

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

`python docs/write_findings.py` writes this page.

## Laws by implementation

A law either holds, breaks through the numbered bugs, or is unsupported (-).
"""


def implementations():
    """By the name of its known-failure file: a title, and what it would say in its `hello`."""
    for release in (24, 22, 21, 20, 19):
        hello = {"name": "mlir", "version": str(release), "capabilities": capabilities_of(release)}
        yield f"mlir-{release}", f"MLIR {release}", SimpleNamespace(**hello)
    yield "xdsl", "xDSL", XDSL


def table(columns, numbers):
    yield f"| Law | {' | '.join(title for _, title, _ in columns)} |"
    yield "|---" * (1 + len(columns)) + "|"
    for law in (law for law in LAWS.values() if law.kind == "contract"):
        cells = []
        for entries, _, subject in columns:
            bugs = [f"[{numbers[e.name]}](#{e.name})" for e in entries if law.id in e.laws]
            cells.append("-" if lacks(subject, law) else ", ".join(bugs) or "holds")
        yield f"| `{law.id}` | {' | '.join(cells)} |"


def section(number, entry, titles):
    yield from ("", f"### {entry.name}", "", f"**{number}.** {entry.reason}", "")
    yield f"- Affects: {', '.join(titles)}"
    yield f"- Breaks: {', '.join(f'`{id}`' for id in entry.laws)}"
    yield f"- Promise: {LAWS[entry.law].source}"
    yield f"- Upstream: {entry.upstream}"
    parts = filter(None, (pretty.setup(entry.case), pretty.plain_ir(entry.case.ir)))
    yield from ("", "```text", "\n\n".join(parts), "```")


def page():
    columns = [(known.load(name).entries, *rest) for name, *rest in implementations()]
    bugs = {}
    for entries, title, _ in columns:
        for entry in entries:
            bugs.setdefault(entry.name, (entry, []))[1].append(title)
    numbers = {name: number for number, name in enumerate(bugs, 1)}
    lines = [INTRODUCTION, *table(columns, numbers), "", "## The bugs"]
    for name, (entry, titles) in bugs.items():
        lines += section(numbers[name], entry, titles)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
