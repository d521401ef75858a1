"""No implementation passes without doing the work, and the run names what it left undone."""

from dataclasses import replace

import pytest

from conformance.laws import LAWS
from harness_kit import faulty, session


@pytest.mark.parametrize(
    ("driver", "laws", "status", "cause"),
    [
        ("aborts", "conversion.no-crash", 1, "conversion.no-crash: fatal"),
        ("gives_up", "conversion and succeeds", 1, "succeeds"),
        ("declines_conversions", "no-crash", 3, "`unsupported` to too many"),
        ("declines_invalid_ir", "verify.no-crash", 3, "exercise verify.no-crash"),
        ("hangs_on_the_20th", "verify.no-crash", 3, "fresh process"),
    ],
)
def test_shirking_fails(driver, laws, status, cause):
    examples = 100 if laws.startswith("verify") else 4
    options = ["--impl", faulty(driver), "-k", laws, "--examples", examples, "--timeout", 1]
    result, _ = session("run", *options)
    assert result.exit_code == status, result.output
    assert cause in result.output


def test_declining_a_rare_case_is_allowed():
    result, report = session("run", "--impl", faulty("declines_rarely"), "-k", "verify.no-crash")
    assert result.exit_code == 0, result.output
    assert report["unsupported"] == report["laws"][0]["declined"] > 0


@pytest.mark.parametrize(("examples", "status"), [(100, 3), (3, 0)])
def test_a_law_that_is_never_exercised_fails_a_run_of_the_default_size(
    examples, status, monkeypatch
):
    idle = replace(LAWS["verify.terminates"], check=lambda trial: False)
    monkeypatch.setitem(LAWS, idle.id, idle)
    laws = "verify.terminates or verify.no-crash"
    result, _ = session("run", "-k", laws, "--examples", examples)
    assert result.exit_code == status
    assert ("no case exercised verify.terminates" in result.output) == bool(status)
