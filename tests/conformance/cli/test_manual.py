"""The commands in the manual's `sh` blocks run, and end with the status that they state."""

import inspect
import os
import re
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

import msgspec
import pytest

import refmodel
from conformance.export.vectors import Expected, Vector
from conformance.laws import LAWS
from conformance.reports.schema import Finding, Report
from conformance.storage.cases import load_case
from conformance.triage.known import Entry
from harness_kit import ROOT, cli
from refmodel.greedy.worklist import Worklist
from refmodel.run import checked


@pytest.mark.parametrize(
    "page",
    [
        "running",
        "fuzzing",
        "known-failures",
        "formats",
        "findings",
        "model",
        "writing-cases",
        "maintainers",
    ],
)
def test_the_examples_run(page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("examples").symlink_to(ROOT / "examples")
    text = (ROOT / f"docs/{page}.md").read_text()
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)).splitlines()
    assert lines
    for line in lines:
        _, command, *arguments = shlex.split(line, comments=True)
        arguments += ["-n", 0] * (command in ("run", "fuzz", "diff"))
        result = cli(command, *arguments)
        assert result.exit_code == int(line.partition("# Exit status")[2] or 0), result.output


def test_the_tutorial_tells_what_happens(monkeypatch):
    """A `diff` block is an edit to the case. A `text` block is a part of the last output."""
    monkeypatch.setenv("MLIR_DIR", "none")
    case, output = Path(shutil.copy(ROOT / "examples/complex-lowering.mlir", "lowering.mlir")), ""
    text = (ROOT / "docs/tutorial.md").read_text()
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        lines = block.splitlines(keepends=True)
        if kind == "diff":
            old, new = ("".join(each[1:] for each in lines if each[0] != sign) for sign in "+-")
            assert old in case.read_text()
            case.write_text(case.read_text().replace(old, new))
        assert kind != "text" or block in output
        for line in lines if kind == "sh" else ():
            result = cli(*shlex.split(line, comments=True)[1:])
            output = result.output
            assert result.exit_code == int(line.partition("# Exit status")[2] or 0), output
    assert output.endswith(": 0 changes\n")


def blocks_of(page, kind):
    return re.findall(
        rf"^```{kind}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )


MODEL_EXAMPLES = dict(
    zip(
        ("log", "mapping", "signature", "worklist", "isolation"),
        zip(blocks_of("docs/model.md", "mlir"), blocks_of("docs/model.md", "text"), strict=True),
        strict=True,
    )
)


@pytest.mark.parametrize(("case", "quoted"), MODEL_EXAMPLES.values(), ids=MODEL_EXAMPLES)
def test_the_model_guide_quotes_what_happens(case, quoted):
    Path("case.mlir").write_text(case)
    assert quoted in cli("explain" if "//@" in case else "verify", "case.mlir").output


def test_the_model_guide_shows_each_state_of_the_worklist():
    states = []

    class Watched(Worklist):
        def pop(self):
            states.append(" ".join(op.name.partition(".")[2] for op in self.ops))
            return super().pop()

    Path("case.mlir").write_text(MODEL_EXAMPLES["worklist"][0])
    refmodel.run(load_case(Path("case.mlir")), checked(Watched))
    rows = re.findall(
        r"^\| `(const[a-z ]*)` \|", (ROOT / "docs/model.md").read_text(), re.MULTILINE
    )
    assert states == [*rows, "yield func", "yield"]  # The second iteration changes nothing.


def test_the_laws_in_the_readme_are_the_suites_own():
    [shown] = blocks_of("README.md", "python")
    for function, id in zip(
        shown.split("\n\n\n"),
        ("conversion.rollback-restores-ir", "greedy.fixed-point"),
        strict=True,
    ):
        source = iter(inspect.getsource(LAWS[id].check).splitlines())
        kept = (line for line in function.splitlines() if '"""' not in line and "..." not in line)
        assert all(line in source for line in kept), id


@pytest.mark.parametrize(
    ("page", "types"),
    [("formats", (Report, Finding, Vector, Expected)), ("known-failures", (Entry,))],
)
def test_every_field_is_described(page, types):
    text = (ROOT / f"docs/{page}.md").read_text()
    fields = [field.name for type in types for field in msgspec.structs.fields(type)]
    assert [name for name in fields if f"`{name}`" not in text] == []


@pytest.mark.parametrize(("page", "count"), [("docs/python.md", 4), ("docs/model.md", 1)])
def test_the_python_examples_run(page, count):
    blocks = blocks_of(page, "python")
    assert len(blocks) == count
    for block in blocks:
        exec(block, {"__name__": "example"})


@cache
def anchors_of(page):
    text = page.read_text()
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    named = re.findall(r'<a (?:id|name)="(.*?)"', text)
    return {*named, *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)}


def test_every_link_and_every_file_of_the_model_guide_exists():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors_of(target), (page, file, anchor)
    for name in re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/model.md").read_text()):
        assert list(ROOT.glob(f"refmodel/**/{name}")), name
