"""Prints a page of findings: python docs/write_rust_findings.py > docs/rust-findings.md"""

from conformance.implementations.adapters.rust import FRAMEWORKS, SOURCES
from conformance.storage import pretty
from conformance.triage import known

INTRODUCTION = """\
# Findings in pliron and midenc-hir

The bugs that `--known pliron` and `--known midenc` excuse. `python docs/write_rust_findings.py`
writes this page. Each entry's case can be replayed:

    mlir-conformance replay pliron:blocks-erased-definitions-first --impl pliron

Each bug also has a test of the same name that shows it by the framework's API alone, with no
part of the suite. The triage is model-labelled. No maintainer has confirmed a diagnosis, the
trackers have not been searched, and this project has reported none of the bugs."""


def section(name):
    framework, failures = FRAMEWORKS[name], known.load(name)
    version = framework.dependency.search((SOURCES / name / "Cargo.toml").read_text())["version"]
    tests = f"../conformance/implementations/adapters/rust/{name}/tests/bugs.rs"
    yield f"## {framework.crate} {version}"
    yield f"{len(failures.causes)} bugs, with [their tests]({tests})."
    for entry in sorted(failures.entries, key=lambda each: (each.cause, bool(each.bug))):
        yield f"{'####' if entry.bug else '###'} {entry.name}"
        yield f"{entry.reason} It breaks {', '.join(f'`{id}`' for id in entry.laws)}."
        yield pretty.fenced(pretty.case_text(entry.case), "mlir")


def page():
    return (
        "\n\n".join([INTRODUCTION, *(part for name in FRAMEWORKS for part in section(name))]) + "\n"
    )


if __name__ == "__main__":
    print(page(), end="")
