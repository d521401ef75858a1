"""The shipped known failures, and the pages that show them."""

import re
import runpy

import pytest
from msgspec.structs import replace

from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.triage import known
from conformance.triage.checking import check
from harness_kit import ROOT, cli, processed
from refmodel.patterns.converter import Materializer

ENTRIES = {e.name: e for name in known.shipped_names() for e in known.load(name).entries}


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_the_model_keeps_every_law_on_a_known_failure(entry):
    assert check(Trial(entry.case, Model()), list(LAWS.values())).violations == []


def test_the_page_of_findings_is_current():
    page = runpy.run_path(ROOT / "docs/write_findings.py")["page"]()
    advice = "run: python docs/write_findings.py > docs/findings.md"
    assert (ROOT / "docs/findings.md").read_text() == page, advice


def test_a_shipped_entry_is_named_by_its_file():
    assert cli("replay", "mlir-22:moved-op-counts-as-new").exit_code == 0
    result = cli("replay", "mlir-22:nothing")
    assert result.exit_code == 2
    assert "no such entry. mlir-22 has abort-reads-erased-op" in result.output


def test_the_readme_shows_the_example():
    [shown] = re.findall(r"```mlir\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert (ROOT / "examples/cast-cycle.mlir").read_text().endswith(shown)
    assert len(shown.splitlines()) <= 25


@pytest.mark.mlir
def test_the_readme_shows_what_mlir_does():
    [shown] = re.findall(r"```diff\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    result = cli("replay", ROOT / "examples/cast-cycle.mlir", "--impl", "mlir")
    assert result.exit_code == 1
    assert " ".join(shown.split()) in " ".join(result.output.split())


@pytest.mark.mlir
def test_a_known_bug_is_named_whatever_law_it_breaks(mlir):
    entry = ENTRIES["cast-of-one-hides-cast-of-all"]
    # The modes are compared only if every pattern has the converter and casts can be built.
    patterns = tuple(replace(pattern, converter=True) for pattern in entry.case.patterns)
    converter = replace(entry.case.converter, source=Materializer(), target=Materializer())
    case = replace(entry.case, patterns=patterns, converter=converter)
    report = processed(mlir, case, known=[known.load("mlir-22")], keyword="modes-agree")
    assert [(each.name, each.matched) for each in report.known] == [(entry.name, 1)]
