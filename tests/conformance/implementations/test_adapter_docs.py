"""Runs the examples of protocol.md, cases.md and implementing.md, and checks their tables."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import msgspec
import pytest

import refmodel
from conformance.implementations import ir_json, start
from conformance.implementations.adapters.mlir.releases import ADDED
from conformance.implementations.protocol import Identity
from conformance.implementations.smoke import smoke
from refmodel import capabilities, case, dialect, outcome
from refmodel.ir.printer import print_op
from refmodel.patterns import language, references

ROOT = Path(__file__).parents[3]
PROGRAM = [sys.executable, "-m", "conformance"]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    assert found
    return found


def with_ids(text):
    return print_op(refmodel.parse(text), ids=True)


def test_the_schema_is_current():
    schema = runpy.run_path(ROOT / "docs/write_schema.py")["schema"]()
    advice = "run: python docs/write_schema.py > docs/schema.json"
    assert json.loads(page("schema.json")) == json.loads(json.dumps(schema)), advice


def test_the_exchange():
    lines = blocks("protocol.md", "text")[0].splitlines()
    requests = "\n".join(line[2:] for line in lines[::2])
    served = subprocess.run([*PROGRAM, "serve"], input=requests, text=True, capture_output=True)
    for shown, reply in zip(lines[1::2], served.stdout.splitlines(), strict=True):
        assert json.loads(shown[2:]).items() <= json.loads(reply).items()


def test_the_tree():
    [text], [tree] = blocks("protocol.md", "mlir"), blocks("protocol.md", "json")
    assert ir_json.to_tree(text) == msgspec.json.decode(tree, type=ir_json.Op)


def test_the_cases():
    given = blocks("cases.md", "json")
    for text, result in zip(given, blocks("cases.md", "mlir"), strict=True):
        done = refmodel.run(msgspec.json.decode(text, type=case.Case))
        assert (done.status, done.ir) == ("success", with_ids(result))
    assert json.loads(given[0]) == json.loads((ROOT / "examples/lowering.json").read_text())


@pytest.mark.parametrize("line", "".join(blocks("implementing.md", "sh")).splitlines())
def test_the_commands(line, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    arguments = shlex.split(line)[1:]
    done = subprocess.run([*PROGRAM, *arguments], cwd=tmp_path, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    if arguments[0] == "run":
        laws = json.loads(next(tmp_path.glob("*/report.json")).read_text())["laws"]
        assert sum(law["exercised"] > 0 for law in laws) >= 7


def test_what_smoke_says_of_a_missing_trait(tmp_path):
    source = (ROOT / "examples/verifier.js").read_text()
    (tmp_path / "broken.js").write_text(source.replace("ANY, graph: true", "ANY"))
    with start("cmd:node broken.js", folder=tmp_path) as adapter:
        [result] = [each for each in smoke(adapter) if each.status == "failed"]
    assert [f"failed  {result.name}: {result.problem}\n"] == blocks("implementing.md", "text")


def structs(*modules):
    classes = {
        each for module in modules for each in vars(module).values() if type(each) is type(Identity)
    }
    return sorted((each for each in classes if each.__struct_fields__), key=repr)


def test_each_guard_step_and_reference_has_a_row_with_its_fields():
    rows = re.findall(r"^\| (`.*?) \|(.*?)\|", page("cases.md"), re.MULTILINE)
    rows = [
        (re.findall(r"`(\w+)`", names), re.findall(r"(\[?)`(\w+)`", rest)) for names, rest in rows
    ]
    for node in references.Node.__subclasses__():
        fields = [("" if f.required else "[", f.name) for f in msgspec.structs.fields(node)]
        assert any(node.tag() in names and listed == fields for names, listed in rows), node


def test_each_field_and_word_is_explained():
    for name, modules in ("cases.md", [case]), ("protocol.md", [outcome, ir_json]):
        for struct in structs(*modules):
            for field in struct.__struct_fields__:
                assert re.search(f'[`"]{field}[`"]', page(name)), (struct, field)
    for word in *dialect.KINDS, *dialect.WIDTHS, *language.Pattern.__struct_fields__:
        assert f"`{word}`" in page("cases.md")
    for word in *get_args(outcome.EventKind), *get_args(outcome.FailureClass):
        assert f"`{word}`" in page("protocol.md")


def test_the_tables_of_capabilities_are_current():
    for name, meaning in capabilities.DESCRIPTIONS.items():
        if not name.startswith(("guard:", "step:")):
            assert f"| `{name}` | {meaning} |" in page("protocol.md")
    for release, added in ADDED.items():
        row = re.search(rf"^\| {release} \|.*", page("implementing.md"), re.MULTILINE)[0]
        assert set(re.findall(r"`(.*?)`", row)) == added
