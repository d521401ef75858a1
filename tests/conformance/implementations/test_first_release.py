"""What users wrote for the first release keeps working.

The files in tests/support/release-1 are copies from commit 2a83482, and must never be edited.
"""

import json
import re
import runpy
from importlib import import_module

import msgspec
import pytest

from conformance.implementations import start
from conformance.implementations.smoke import smoke
from harness_kit import HERE, session

FROZEN = HERE / "release-1"
NAMES = json.loads((FROZEN / "names.json").read_text())
"""For each public module, its public names. Those of structs come with their fields."""


@pytest.mark.parametrize("module", NAMES)
def test_each_public_name_and_field_is_in_its_module(module):
    for name, fields in NAMES[module].items():
        found = getattr(import_module(module), name)
        if fields:  # In the same order, as callers pass them by position.
            present = [field.name for field in msgspec.structs.fields(found)]
            assert [field for field in present if field in fields] == fields, name


def test_the_examples_of_the_python_page_run():
    text = (FROZEN / "python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert len(blocks) == 3
    for block in blocks:
        exec(block, {"__name__": "example"})


def test_the_python_adapter_passes_smoke_in_this_process():
    adapter = runpy.run_path(FROZEN / "conversion_adapter.py")["ADAPTER"]
    assert {result.status for result in smoke(adapter)} == {"passed", "unsupported"}


def test_the_javascript_adapter_passes_smoke():
    with start("cmd:node verifier.js", folder=FROZEN) as adapter:
        assert {result.status for result in smoke(adapter)} == {"passed", "unsupported"}


@pytest.mark.parametrize("spec", ["py:conversion_adapter:ADAPTER", "cmd:node verifier.js"])
def test_the_adapters_keep_the_laws(spec, tmp_path):
    for name in "conversion_adapter.py", "verifier.js":
        (tmp_path / name).symlink_to(FROZEN / name)
    result, report = session("run", "--impl", spec, "--examples", 10)
    assert result.exit_code == 0, result.output
    assert sum(law["exercised"] > 0 for law in report["laws"]) >= 7
