"""Prints the page of findings: python docs/write_findings.py > docs/findings.md"""

from types import SimpleNamespace

from conformance.implementations.adapters.mlir.releases import capabilities_of
from conformance.implementations.adapters.xdsl.adapter import ADAPTER as XDSL
from conformance.laws import LAWS
from conformance.storage import pretty
from conformance.triage import known
from conformance.triage.checking import lacks
from conformance.triage.known.about import Rank, about, bullets, rank, root_cause, worst_harm

INTRODUCTION = """\
# Findings

What real MLIR and xDSL do, as the shipped [known failures](known-failures.md) record it. The most
serious bugs come first. `python docs/write_findings.py` writes this page.

Each entry's case can be replayed, explained, or written as a C++ reproducer or a bug report:

```sh
mlir-conformance explain mlir-22:cast-overwrites-replacement
mlir-conformance export --cpp mlir-22:cast-overwrites-replacement
```

    mlir-conformance replay mlir-22:cast-overwrites-replacement --impl mlir
    mlir-conformance export --issue mlir-22:cast-overwrites-replacement

The triage is model-labelled. Each case breaks its law on the implementation, and keeps it on the
model, which also finds no misuse in it. The functions at fault were read from MLIR's source, and
the suggested fixes have not been built. No maintainer has confirmed a diagnosis. "No report found"
means that a search of the upstream tracker showed none. This project has reported none of the bugs.
"""

RANKS = {
    Rank.SERIOUS: "Serious, on ordinary IR",
    Rank.SERIOUS_IF_EXOTIC: "Serious, but only on unusual IR or patterns",
    Rank.MINOR: "Minor",
    Rank.ARGUABLE: "Arguable",
}

OVERVIEW = """\
## MLIR 22 and later

{bugs} bugs are recorded, which have {causes} causes. {arguable} of the causes are arguable: MLIR's
authors may not take them for bugs, and each entry says why. Upstream has fixed {fixed} of the bugs.

A bug is serious if a build without assertions gives wrong code, invalid IR or a false success, or
crashes or hangs where the driver should have finished.
"""

SHARED_CAUSES = """\
### Shared causes

Bugs count as one cause if they come of the same missing check or the same shared state, even where
the fix must be made in several places.
"""

FIXES = """\
### Upstream's fixes

Each fix reached the nightly builds between the two days. Where there is no first day, MLIR 22 shows
the bug and our earliest build of trunk does not. [The builds](#the-builds) gives the method.
"""

BUILDS = """\
## The builds

MLIR 19.1.7, 20.1.8 and 21.1.8 are conda-forge's, 22.1.8 is Debian's, and xDSL is 0.75.0, or 0.69.0
for the bug that 0.70 fixed. None of these MLIR builds has assertions, so we also ran a build of
22.1.8 that has them.

**MLIR 23 was not run.** `--known mlir-23` is an upper bound: every bug that MLIR 22 or trunk has.
`--known mlir-24`, which the tables call trunk, is an upper bound too: every bug that showed on any
day of trunk since July 2026, including those that have been fixed since.

A day of trunk is the MLIR inside TensorFlow's nightly wheel of that day, with its own MLIR headers
and without assertions. The date is the wheel's, and its LLVM is somewhat older. We ran the entries
on 2026-07-15, 2026-09-09, 2026-10-26, 2026-11-28 and 2026-12-02, and the fixed ones on some days
between. A bug shows if its own case breaks one of its laws in any of 20 fresh processes. This
command measures the dates again, and writes them into the records:

    python benchmarks/trunk_dates.py 2026-07-15=mlir:PREFIX 2026-12-02=mlir:PREFIX --write

Bugs that need assertions have no date. They were run on the one build of trunk with assertions
that we have, the MLIR that is linked into Triton 3.9, of October 2026. Its LLVM is older than the
wheel of 2026-09-28, since it lacks a fix that this wheel has. It has no headers, so the adapter was
compiled against those of MLIR 22 and LLVM 23, edited to match its ABI.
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
"""


def implementations():
    """By the name of its known-failure file: a title, and what it would say in its `hello`."""
    for release in (24, 22, 21, 20, 19):
        hello = {"name": "mlir", "version": str(release), "capabilities": capabilities_of(release)}
        title = "trunk" if release == 24 else f"MLIR {release}"
        yield f"mlir-{release}", title, SimpleNamespace(**hello)
    yield "xdsl", "xDSL", XDSL


def link(name):
    return f"[{name}](#{name})"


def table(headings, rows):
    yield f"| {' | '.join(headings)} |"
    yield "|---" * len(headings) + "|"
    yield from (f"| {' | '.join(row)} |" for row in rows)


def recent_bugs():
    """The names of the bugs of MLIR 22 and later."""
    return known.load("mlir-22").causes | known.load("mlir-24").causes


def is_fixed(entries):
    return all(about(entry).gone_by for entry in entries)


def in_order(columns):
    """The entries of each bug. Recent bugs come first, and then the serious and the unfixed."""
    newest = {entry.name: entry for file, _, _ in columns[::-1] for entry in file.entries}
    bugs, recent = {}, recent_bugs()
    for entry in sorted(newest.values(), key=lambda e: (e.name != e.cause, e.name)):
        bugs.setdefault(entry.cause, []).append(entry)

    def urgency(name):
        entries = bugs[name]
        harm = min(map(worst_harm, entries))
        return (0, rank(entries[0]), is_fixed(entries), harm) if name in recent else (1, harm)

    return {name: bugs[name] for name in sorted(bugs, key=urgency)}


def by_root_cause(bugs):
    causes = {}
    for name, (entry, *_) in bugs.items():
        causes.setdefault(root_cause(entry), []).append(name)
    return causes


def overview_row(number, entry):
    facts = about(entry)
    state = f"Gone by {facts.gone_by}" if facts.gone_by else facts.last_seen or "Not dated"
    return str(number), f"[{facts.title}](#{entry.name})", facts.worst, state


def overview(bugs, numbers):
    causes = by_root_cause(bugs)
    ranks = {name: rank(entries[0]) for name, entries in bugs.items()}
    arguable = sum(all(ranks[name] == Rank.ARGUABLE for name in each) for each in causes.values())
    fixed = sum(map(is_fixed, bugs.values()))
    yield OVERVIEW.format(bugs=len(bugs), causes=len(causes), arguable=arguable, fixed=fixed)
    for level, heading in RANKS.items():
        rows = (overview_row(numbers[name], bugs[name][0]) for name in bugs if ranks[name] == level)
        headings = "No.", "Bug", "Worst symptom seen", "Last seen on trunk"
        yield from (f"### {heading}", "", *table(headings, rows), "")
    yield SHARED_CAUSES
    yield from (f"- {', '.join(map(link, names))}" for names in causes.values() if len(names) > 1)


def fix_rows(bugs):
    fixed = [(about(e), e) for entries in bugs.values() for e in entries if about(e).gone_by]
    for facts, entry in sorted(fixed, key=lambda each: (each[0].gone_by, each[0].last_seen)):
        yield link(entry.name), facts.last_seen or "-", facts.gone_by, f"`{facts.function}`"


def bug_rows(columns, bugs):
    for name, entries in bugs.items():
        harm = min(map(worst_harm, entries)).name.lower().replace("_", " ").replace(" ir", " IR")
        marks = ("yes" if name in file.causes else "" for file, _, _ in columns)
        yield f"{link(name)} ({harm})", *marks
    yield f"**{len(bugs)} in all**", *(f"**{len(file.causes)}**" for file, _, _ in columns)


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
    is_variant, facts = entry.name != entry.cause, about(entry)
    title = f" {facts.title}." if facts else ""
    yield from ("", f"{'####' if is_variant else '###'} {entry.name}", "")
    yield from (f"**{number}{', the same bug' * is_variant}.{title}** {entry.reason}", "")
    yield from bullets(facts) if facts else ()
    if facts and facts.same_cause_as:
        yield f"- Same cause as: {link(facts.same_cause_as)}"
    yield f"- Affects: {', '.join(titles)}{', with assertions' * entry.needs_assertions}"
    yield f"- Breaks: {', '.join(f'`{id}`' for id in entry.laws)}"
    yield f"- Promise: {LAWS[entry.law].source}"
    yield f"- Upstream: {entry.upstream}"
    yield from ("", pretty.fenced(pretty.case_text(entry.case), "mlir"))
    if entry.command:
        yield from ("", "With stock tools:", "", pretty.fenced(entry.command, "text"))


def page():
    columns = [(known.load(name), *rest) for name, *rest in implementations()]
    titles = [title for _, title, _ in columns]
    bugs = in_order(columns)
    recent = {name: entries for name, entries in bugs.items() if name in recent_bugs()}
    numbers = {name: number for number, name in enumerate(bugs, 1)}
    lines = [INTRODUCTION, *overview(recent, numbers), "", FIXES]
    lines += table(["Bug", "Last seen", "Gone by", "Function at fault"], fix_rows(recent))
    lines += ["", BUILDS, "## Bugs by implementation", ""]
    lines += table(["Bug", *titles], bug_rows(columns, bugs))
    lines += ["", "## Laws by implementation", ""]
    lines += ["A law holds, is unsupported (-), or breaks on the cases of the numbered bugs.", ""]
    lines += [*table(["Law", *titles], law_rows(columns, numbers)), "", "## The bugs"]
    for name, entries in bugs.items():
        for entry in entries:
            lines += section(numbers[name], entry, columns)
    return "\n".join([*lines, "", GAPS])


if __name__ == "__main__":
    print(page(), end="")
