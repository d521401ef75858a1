"""`--impl pliron` and `--impl midenc`: their builds, their checkouts and their recorded bugs."""

import json
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance.implementations import start
from conformance.implementations.adapters.rust import FRAMEWORKS, SOURCES
from conformance.triage import known
from harness_kit import ROOT, cli, processed, session

EACH_BUILT = [
    pytest.param("pliron", marks=pytest.mark.pliron),
    pytest.param("midenc", marks=pytest.mark.midenc),
]


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


def test_without_cargo_the_error_says_what_to_install(bare_machine):
    result = cli("smoke", "--impl", "pliron")
    assert result.exit_code == 3
    assert "Install Rust with rustup" in " ".join(result.output.split())


def test_an_old_compiler_is_refused_before_the_build(bare_machine):
    (bare_machine / "cargo").write_text("#!/bin/sh\necho cargo 1.63.0\n")
    (bare_machine / "cargo").chmod(0o755)
    said = " ".join(cli("smoke", "--impl", "midenc").output.split())
    assert "Rust 1.96 or later" in said
    assert "The one on PATH is cargo 1.63.0" in said


def test_a_folder_without_a_manifest_is_no_checkout(bare_machine):
    result = cli("smoke", "--impl", f"pliron:{bare_machine}")
    assert result.exit_code == 3
    assert "it has no Cargo.toml" in " ".join(result.output.split())


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_the_lock_file_has_the_pinned_release_and_only_crates_io(name):
    framework, lock = FRAMEWORKS[name], (SOURCES / name / "Cargo.lock").read_text()
    pin = framework.dependency.search((SOURCES / name / "Cargo.toml").read_text())
    assert f'name = "{framework.crate}"\nversion = "{pin["version"]}"' in lock
    sources = set(re.findall(r'^source = "(.*)"', lock, re.MULTILINE))
    assert sources == {"registry+https://github.com/rust-lang/crates.io-index"}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_each_recorded_bug_has_a_test_in_rust(name):
    source = (SOURCES / name / "tests/bugs.rs").read_text()
    tests = re.findall(r"#\[test]\n(?:#.*\n)?fn (\w+)", source)
    assert {each.replace("_", "-") for each in tests} == known.load(name).causes


def test_the_page_of_their_findings_is_current():
    page = runpy.run_path(ROOT / "docs/write_rust_findings.py")["page"]()
    advice = "run: python docs/write_rust_findings.py > docs/rust-findings.md"
    assert (ROOT / "docs/rust-findings.md").read_text() == page, advice


@pytest.mark.parametrize("name", EACH_BUILT)
def test_each_entry_shows_its_own_bug(name):
    failures = known.load(name)
    with start(name) as implementation:
        for entry in failures.entries:
            alone = known.KnownFailures(implementation=name, entries=(entry,))
            report = processed(implementation, entry.case, known=[alone], keyword=entry.law)
            assert [each.name for each in report.known if each.matched] == [entry.name]


@pytest.mark.pliron
def test_the_process_goes_on_after_a_panic():
    panics, passes = "blocks-erased-definitions-first", "entry-block-may-have-predecessors"
    with start("pliron") as pliron:
        outcomes = [pliron.run(known.shipped_case(f"pliron:{name}")) for name in (panics, passes)]
        assert [each.status for each in outcomes] == ["fatal", "success"]
        assert len(pliron.history) == 2


@pytest.mark.pliron
def test_a_fault_in_a_checkout_is_reported_against_the_release():
    manifest = f"--manifest-path={SOURCES / 'pliron/Cargo.toml'}"
    command = ["cargo", "metadata", "--locked", "--format-version=1", manifest]
    packages = json.loads(subprocess.check_output(command))["packages"]
    [published] = (Path(each["manifest_path"]) for each in packages if each["name"] == "pliron")
    shutil.copytree(published.parent, "my pliron", copy_function=shutil.copyfile)
    source = Path("my pliron/src/operation.rs")
    source.write_text(source.read_text().replace("verify_value_dominance(opr, ctx)", "Ok(())"))

    builds = "--impl", f"pliron:{os.curdir}/my pliron", "--baseline", "pliron"
    result, report = session("run", *builds, "-k", "verify.dominance", "--examples", 5, "-x")
    assert result.exit_code == 1
    assert {finding["law"] for finding in report["findings"]} == {"verify.dominance"}
