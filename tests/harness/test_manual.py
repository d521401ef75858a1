"""The commands in the manual's `sh` blocks run, and end with the status that they state."""

import os
import re
import shlex
import sys
from pathlib import Path

import msgspec
import pytest
from harness_kit import ROOT, cli

from conformance.known import Entry
from conformance.reports.schema import Finding, Report
from conformance.vectors import Expected, Vector


@pytest.mark.parametrize("page", ["running", "fuzzing", "known-failures", "formats"])
def test_the_examples_run(page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text = (ROOT / f"docs/{page}.md").read_text()
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)).splitlines()
    assert lines
    for line in lines:
        _, command, *arguments = shlex.split(line, comments=True)
        arguments += ["-n", 0] * (command in ("run", "fuzz", "diff"))
        result = cli(command, *arguments)
        assert result.exit_code == int(line.partition("# Exit status")[2] or 0), result.output


@pytest.mark.parametrize(
    ("page", "types"),
    [("formats", (Report, Finding, Vector, Expected)), ("known-failures", (Entry,))],
)
def test_every_field_is_described(page, types):
    text = (ROOT / f"docs/{page}.md").read_text()
    fields = [field.name for type in types for field in msgspec.structs.fields(type)]
    assert [name for name in fields if f"`{name}`" not in text] == []
