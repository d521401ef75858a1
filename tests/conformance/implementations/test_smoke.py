import re

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import refmodel
from conformance.cli import main
from conformance.evidence.trial import Trial
from conformance.implementations.smoke import MAX_HANGS, probe_cases, smoke
from conformance.implementations.smoke.judge import first_problem
from conformance.laws import LAWS
from conformance.triage.checking import check
from refmodel.capabilities import ALL, required
from refmodel.capabilities.waivers import WAIVERS
from refmodel.outcome import Outcome

CASES = probe_cases()


class Fake:
    def __init__(self, capabilities=ALL, run=refmodel.run):
        self.capabilities = frozenset(capabilities)
        self.run = run


def failures(implementation):
    return {r.name: r.problem for r in smoke(implementation) if r.status == "failed"}


def test_the_model_passes_every_probe():
    assert {result.status for result in smoke(Fake())} == {"passed"}


def test_every_capability_that_a_case_can_need_has_a_probe():
    only_in_outcomes = {"trace", "verify:locations", "greedy:flags", "dialect:core"}
    only_in_outcomes |= set(WAIVERS.values())
    assert frozenset().union(*map(required, CASES.values())) == ALL - only_in_outcomes


@pytest.mark.parametrize("kind", ["move_op", "split_block", "replace_uses", "convert_signature"])
def test_a_step_that_does_nothing_fails_its_own_probes_alone(kind):
    def run(case):
        uses = f"step:{kind}" in required(case)
        return refmodel.run(replace(case, patterns=()) if uses else case)

    found = failures(Fake(run=run))
    assert found and all(f": step {kind}" in name for name in found)


def without_guards(case):
    return replace(case, patterns=tuple(replace(each, guards=()) for each in case.patterns))


@pytest.mark.parametrize("name", [name for name in CASES if ": guard " in name])
def test_a_guard_that_always_or_never_holds_is_noticed(name):
    case = CASES[name]
    for broken in without_guards(case), replace(case, patterns=()):
        assert first_problem(case, refmodel.run(case), refmodel.run(broken), frozenset())


def renamed(outcome):
    return {"ir": outcome.ir.replace('"lo.op"', '"mid.op"')}


def without_ids(outcome):
    return {"ir": outcome.ir.replace("2/p.0", "new")}


@pytest.mark.parametrize(
    "probe, change, message",
    [
        ("greedy: step create", lambda _: {"status": "crash", "message": "x"}, "is 'crash' (x)"),
        ("greedy: step create", lambda _: {"ir": None}, "has no `ir`"),
        ("greedy: step create", lambda _: {"ir": "("}, "`ir` does not parse"),
        ("greedy: step create", lambda _: {"verifies": False}, "though the IR is valid"),
        ("greedy: step create", lambda _: {"changed": False}, "`changed` should be True"),
        ("greedy: a cast folds", lambda _: {"changed": None}, "`changed` should be True"),
        ("greedy: step create", without_ids, "missing: lo.func with the id '2/p.0'"),
        ("greedy: reference pick", renamed, '+    "mid.op"'),
        ("greedy: listener", lambda _: {"events": []}, "missing: erased '2' hi.op"),
        ("verify: no terminator", lambda _: {"faulty_op": "m"}, "`faulty_op` should be '3'"),
        ("verify: an isolated op", lambda _: {"failure": "dominance"}, "should be 'isolation'"),
        ("conversion: materializers", lambda _: {"trace": []}, "a cast of [argument 0 'a1': i32]"),
    ],
)
def test_a_wrong_reply_is_described(probe, change, message):
    right = refmodel.run(CASES[probe])
    assert message in first_problem(CASES[probe], right, replace(right, **change(right)), ALL)


def test_only_a_one_to_n_driver_must_pass_the_original_type():
    case = CASES["conversion: materializers"]
    right = refmodel.run(case)
    plain = replace(right, ir=right.ir.replace(" {original = i32}", ""))
    assert "original = i32" in first_problem(case, right, plain, ALL)
    assert not first_problem(case, right, plain, ALL - {"conversion:one-to-n"})


@pytest.mark.parametrize("capabilities", [ALL, ALL - {"conversion:rollback"}])
def test_smoke_and_the_law_agree_on_each_abort(capabilities):
    aborting, verdicts = Fake(run=lambda case: Outcome("fatal")), set()
    for name, case in probe_cases(capabilities).items():
        blamed = bool(check(Trial(case, aborting), [LAWS[f"{case.driver}.no-crash"]]).violations)
        assert bool(first_problem(case, refmodel.run(case), Outcome("fatal"), ALL)) == blamed, name
        verdicts.add(blamed)
    assert True in verdicts


def test_a_one_to_one_pattern_may_not_run():
    case = CASES["conversion: a 1:1 pattern"]
    right, wide = refmodel.run(case), refmodel.run(CASES["conversion: a 1:N type rule"])
    assert first_problem(case, right, Outcome("crash"), ALL)
    assert first_problem(case, right, wide, ALL)


def test_stale_segments_are_noticed():
    def run(case):
        outcome = refmodel.run(case)
        sizes = re.compile(r"array<i32: .*?>")
        if case.patterns or not outcome.ir or not (given := sizes.search(case.ir)):
            return outcome
        return replace(outcome, ir=sizes.sub(given[0], outcome.ir, count=1))

    assert set(failures(Fake(run=run))) == {
        "greedy: cond_br drops a dead operand of its first successor",
        "greedy: cond_br drops a dead operand of its second successor",
        "greedy: cond_br passes a new operand to merged blocks",
    }


def test_misdeclared_capabilities_are_named():
    results = smoke(Fake({"greedy", "greedy:top-down", "greedy:fold", "step:replac", "?"}))
    assert [result.problem for result in results if result.status == "failed"] == [
        "'?' is not a capability",
        "'step:replac' is not a capability; did you mean 'step:replace'?",
        "'greedy' is declared, but no case can run without, say, greedy:keep-constants",
    ]


def test_it_gives_up_on_an_adapter_that_keeps_hanging():
    results = smoke(Fake(run=lambda case: Outcome("timeout")))
    assert len(results) == MAX_HANGS + 1
    assert results[-1].problem == "not tried, after 3 timeouts"


def test_the_command_shows_the_first_failing_case(tmp_path, monkeypatch):
    (tmp_path / "lax.py").write_text(
        "from refmodel.outcome import Outcome\n"
        "class Lax:\n"
        "    capabilities = ['verify']\n"
        "    run = lambda case: Outcome('success')\n"
    )
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["smoke", "--impl", "py:lax:Lax"])
    assert result.exit_code == 1
    assert "The case of 'verify: an isolated op':" in result.output
    assert '"hi.func"' in result.output
