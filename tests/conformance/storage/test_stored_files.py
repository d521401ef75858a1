"""Case, known-failure and report files: old ones open, and bad ones get a located error."""

import codecs
import json
import os
import shutil
from pathlib import Path

import msgspec
import pytest

import refmodel
from conformance.export.vectors import Index, Vector
from conformance.storage import files
from conformance.storage.cases import load_case
from harness_kit import LOWERED, SAMPLES, cli, faulty, module, saved

READERS = {
    "case.json": lambda path: cli("replay", path),
    "known.json": lambda path: cli("run", "-n", 0, "-k", "verify.no-crash", "--known", path),
    "report/report.json": lambda path: cli("report", path),
}
each_kind = pytest.mark.parametrize("name", READERS)


@pytest.fixture(autouse=True)
def samples(in_a_users_folder):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)


def edit(name, change):
    data = json.loads(Path(name).read_text())
    change(data)
    Path(name).write_text(json.dumps(data))


def refusal(name):
    result = READERS[name](name)
    assert result.exit_code == 2
    return result.stderr


def test_a_case_of_format_1_opens():
    assert load_case(Path("case.json")) == LOWERED


def test_known_failures_of_format_1_open():
    options = ["--impl", faulty("no_isolation"), "-k", "verify.no-crash or verify.isolation"]
    result = cli("run", *options, "--examples", 1, "-n", 0, "--known", "known.json")
    assert "no longer fails" not in result.output
    assert result.exit_code == 0


def test_a_report_of_format_1_opens():
    assert cli("report", "report").exit_code == 1
    assert "verify.isolation" in Path("conformance-report/summary.md").read_text()


def test_vectors_of_format_1_open():
    index = files.load(Path("vectors/index.json"), Index, "index")
    assert index.vectors
    for name in index.vectors:
        vector = files.load(Path("vectors", name), Vector, "vector")
        assert refmodel.run(vector.case).status == vector.expected.status


@each_kind
@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", ":1:1: error: Input data was truncated"),
        (b'{\n  "format": 1,\n  oops', ":3:3: error: JSON is malformed"),
        (
            b"// mine\n{}",
            ":1:1: error: JSON is malformed: invalid character (JSON has no comments)",
        ),
        (b'{"a":\n "\xe9"}', ":2:3: error: the file is not UTF-8"),
        (b"[" * 100_000, ":1:101: error: JSON nested deeper than 100 levels"),
        (b"[]", ": error: not a valid "),
        (b"{}", "missing required field"),
        (b'{"format": 2, "new": 1}', "only format 1 can be read; upgrade mlir-conformance"),
    ],
    ids=range(8),
)
def test_a_malformed_or_newer_file(name, content, error):
    Path(name).write_bytes(content)
    message = refusal(name)
    assert message.startswith(name)
    assert error in message


@each_kind
def test_an_oversized_file(name):
    with open(name, "wb") as file:
        file.truncate(2**33)
    assert refusal(name) == f"{name}: error: the file is larger than 16 MiB\n"


def test_a_file_as_windows_saves_it():
    path = Path("case.json")
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert load_case(path) == LOWERED


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"ir": "\n  %"}, "at line 2, column 3 of `$.ir`"),
        ({"ir": '"hi.op"() : () -> ()'}, None),
        ({"driver": "stroll"}, "at `$.driver`"),
        ({"pattern": []}, "unknown field `pattern`"),
        ({"patterns": [{"name": "p", "root": None}] * 2}, "two patterns are named p"),
        ({"patterns": [{"name": "p", "root": "hi.op"}]}, "pattern"),
        ({"ir": module('"hi.func"() ({\n"hi.op"() : () -> ()\n}) : () -> ()')}, "IR is invalid"),
    ],
)
def test_a_case_that_is_at_fault(change, error):
    edit("case.json", lambda case: case.update(change))
    if error is None:
        assert cli("replay", "case.json").exit_code == 0
    else:
        assert error in refusal("case.json")


def test_ops_without_ids_get_them():
    body = '"hi.op"() : () -> () loc("0")\n"hi.op"() : () -> () loc("0")\n"hi.op"() : () -> ()'
    case = load_case(Path(saved(msgspec.structs.replace(LOWERED, ir=module(body)), "case.json")))
    assert [op.id for op in refmodel.parse(case.ir).walk()] == ["1", "0", "2", "3"]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"law": "greedy.no-crash"}, "'greedy.no-crash' is no verify law at `$.entries[0]`"),
        ({"also": ["verify.no-crash"]}, "is not LAW/SYMPTOM at `$.entries[0].also`"),
        ({"when": ["ir:capture|ir:luck"]}, "unknown fact 'ir:luck'"),
        ({"when": []}, "at `$.entries[0].when`"),
        ({"reason": ""}, "at `$.entries[0].reason`"),
    ],
)
def test_an_entry_that_is_at_fault(change, error):
    edit("known.json", lambda known: known["entries"][0].update(change))
    assert error in refusal("known.json")


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("../case.json", "is not under its folder"),
        ("/etc/case.json", "is not under its folder"),
        ("report.html", "is not the name of a case file"),
        ("findings/gone.json", "No such file"),
    ],
)
def test_a_report_reaches_only_cases_of_its_own(path, error):
    edit("report/report.json", lambda report: report["findings"][0].update(case=path))
    assert error in refusal("report/report.json")


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        files.write(Path("pipe"), "text")
        assert reader.read() == "text"
