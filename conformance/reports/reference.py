"""The parts of the manual that are generated from the code."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from conformance.laws import Law
from conformance.triage.facts import DESCRIPTIONS

INTRODUCTION = """\
# Laws

A **contract** law rests on a promise in MLIR's documentation or headers, or on basic soundness.
It accepts every correct implementation, whatever order that picks. An **exact** law compares with
the model's own driver, and runs only with `--exact`. A law is *unsupported* on an implementation
that lacks a capability it needs, and on an MLIR release older than its promise.

A few contract laws go further than MLIR's words. Each of these is marked as resting on our
judgement, and its source says where MLIR's promise ends.

After a `materialization` failure, and after any failure without rollback, the IR is unspecified
and no law reads it.

`mlir-conformance laws --markdown` writes this page from the laws' code.
"""

FACTS = """\
## Facts

Findings are grouped by these, and the triggers of [known failures](known-failures.md) name them.

| Fact | Holds when |
|---|---|
"""


def summary(law: Law) -> str:
    return " ".join(law.statement.partition("\n\n")[0].split())


def laws_page(laws: Sequence[Law]) -> str:
    parts = [INTRODUCTION]
    for driver, own in groupby(laws, key=lambda law: law.driver):
        parts += [f"## {driver}\n", *map(_entry, own)]
    facts = (f"| `{name}` | {meaning} |\n" for name, meaning in DESCRIPTIONS.items())
    return "\n".join([*parts, FACTS + "".join(facts)])


def _entry(law: Law) -> str:
    lines = [f"### `{law.id}`", "", law.statement, ""]
    lines.append(f"- Kind: {law.kind}{', with follow-up runs' if law.rerun else ''}")
    lines.append(f"- Source: {law.source}")
    if law.rests_on_judgement:
        lines.append("- Rests on our judgement, and not on MLIR's word")
    if needs := sorted(law.needs - {law.driver}):
        lines.append(f"- Needs: {', '.join(f'`{need}`' for need in needs)}")
    if law.since:
        lines.append(f"- Promised since MLIR {law.since}")
    return "\n".join(lines) + "\n"
