"""The four verdicts, at the edges between them."""

import shlex

import pytest
from msgspec.structs import replace

import refmodel
from conformance.implementations.adapters.mlir import build
from conformance.reports.gate import conclusion
from conformance.runner import single
from conformance.runner.session.plan import select
from conformance.triage import known
from conformance.triage.verdict import Judge
from greedy_kit import case as greedy_case
from greedy_kit import program
from harness_kit import ROOT, VALID, Emulating, EndsWith, cli, faulty, processed, session
from refmodel.ir.printer import print_op
from refmodel.outcome import Outcome
from strategies import Profile, seeded_case

BUG = "legalize-frees-outer-casts"
CASE = single.named_case(f"mlir:{BUG}")
MLIR = [known.load("mlir")]


def dies(signature):
    return EndsWith(BUG, lambda case: Outcome("crash", signature=signature))


SEGFAULTS = dies("SIGSEGV in mlir::f")
ASSERTS_ITS_OWN = dies("Assertion `dyn_cast on a non-existent value' failed in llvm::dyn_cast")
ASSERTS_ANOTHER = dies("Assertion `a new invariant' failed in f")
HANGS = EndsWith(BUG, lambda case: Outcome("timeout"))
LEAVES_GARBAGE = EndsWith(BUG, lambda case: replace(refmodel.run(case), verifies=False))
CLAIMS_SUCCESS = EndsWith(BUG, lambda case: Outcome("success", ir=case.ir, verifies=True))


def verdicts(implementation, known=(), baseline=None, case=CASE):
    judge = Judge(implementation, known, baseline)
    failures = single.replay(case, judge, select("", exact=False)).failures
    return {judge.verdict(failure).kind for failure in failures}


@pytest.mark.parametrize(
    ("implementation", "with_known", "with_baseline"),
    [
        (SEGFAULTS, "known", "in the baseline"),
        (ASSERTS_ITS_OWN, "known", "not judged"),
        (HANGS, "not judged", "not judged"),
        (LEAVES_GARBAGE, "not judged", "not judged"),
        (ASSERTS_ANOTHER, "new", "new"),
        (dies("exit status 70"), "new", "in the baseline"),
        (CLAIMS_SUCCESS, "new", "new"),
    ],
)
def test_what_happens_at_an_undefined_step(implementation, with_known, with_baseline):
    assert verdicts(implementation, MLIR) == {with_known}
    assert verdicts(implementation, baseline=SEGFAULTS) == {with_baseline}
    assert verdicts(implementation) == verdicts(implementation, baseline=Emulating()) == {"new"}


def test_what_is_not_judged_is_counted_and_never_excused():
    report = processed(HANGS, CASE, known=MLIR, keyword="terminates")
    [law] = (law for law in report.laws if law.checked and law.id.endswith("terminates"))
    assert (law.result, law.not_judged, law.excused) == ("not judged", 1, 0)
    assert [(each.name, each.not_judged, each.matched) for each in report.known] == [(BUG, 1, 0)]
    assert conclusion(report).status == 3
    assert "1 of 1 conversion cases were not judged" in conclusion(report).why


def test_a_bug_whose_own_case_passes_excuses_nothing():
    bug = "moved-op-counts-as-new"
    own = single.named_case(f"mlir:{bug}")
    other = replace(own, greedy=replace(own.greedy, max_iterations=7))

    class FixedForItsOwnCase(Emulating):
        def run(self, case):
            return super().run(case) if case == other else refmodel.run(case)

    assert verdicts(Emulating(bug), MLIR, case=other) == {"known"}
    assert verdicts(FixedForItsOwnCase(bug), MLIR, case=other) == {"new"}


def test_one_lucky_pass_does_not_show_that_undefined_behaviour_is_gone():
    class LuckyAtFirst(Emulating):
        runs = 0

        def run(self, case):
            self.runs += 1
            return refmodel.run(case) if self.runs == 1 else super().run(case)

    bug = "self-folding-cast-erased"
    assert not Judge(LuckyAtFirst(bug), MLIR).own.census.lacks(bug, "greedy")
    assert Judge(Emulating(), MLIR).own.census.lacks(bug, "greedy")


def test_an_old_bug_that_a_fix_uncovers_is_no_regression():
    """Once the driver no longer hangs, it shows that a constant was hoisted unheard."""
    masking, old_bug = "self-fold-counts-as-change", "hoisted-constant-unheard"
    ir = program("%a = unguarded_add(%a, %zero)\nop(%a)\n%zero = const() 0")
    given = greedy_case(ir, fold=True, merge_constants=True, listener=True)
    fixed, unfixed = Emulating(old_bug), Emulating(masking, old_bug)
    assert verdicts(fixed, baseline=unfixed, case=given) == {"known"}
    assert verdicts(fixed, baseline=Emulating(masking), case=given) == {"new"}


@pytest.mark.parametrize("name", ["mlir", "mlir-22", "mlir-23", "mlir-24"])
def test_a_shipped_bug_that_is_gone_is_good_news(name):
    laws = ("-k", "greedy.strictness or conversion.deterministic", "--examples", 5)
    result, report = session("run", "--impl", faulty("flawless_mlir"), "--known", name, *laws)
    assert result.exit_code == 0, result.output
    assert "Good news: this build does not show moved-op-counts-as-new." in result.output
    assert [each["name"] for each in report["known"] if each["gone"]] == ["moved-op-counts-as-new"]


def test_the_name_mlir_means_an_old_releases_own_bugs():
    old = Emulating()
    old.version = "20.1.8"
    assert Judge(old, MLIR).known == [known.load("mlir-20")]


def test_the_known_failures_of_another_implementation_are_refused():
    result = cli("run", "--impl", faulty("no_dominance"), "--known", "xdsl", "-n", 0)
    assert result.exit_code == 2
    assert "cannot excuse no_dominance" in result.output
    assert verdicts(Emulating(), MLIR, case=VALID) == set()


@pytest.mark.mlir
def test_bugs_of_addresses_are_no_verdict_on_a_build_without_our_allocator_settings():
    bare = "cmd:" + shlex.join([str(build.program_for(None))])
    laws = ("-k", "conversion.deterministic or conversion.no-crash", "--examples", 20)
    result, report = session("run", "--impl", bare, "--known", "mlir-22", *laws)
    assert result.exit_code == 0, result.output
    assert not any(each["stale"] for each in report["known"])


class MovesCasts:
    """Real MLIR, but a target materialization stands one op later, as is lawful."""

    def __init__(self, mlir):
        self.name, self.version, self.build = mlir.name, mlir.version, mlir.build
        self.capabilities, self._mlir, self.moves = mlir.capabilities, mlir, 0

    def run(self, case):
        outcome = self._mlir.run(case, 5)
        if case.driver == "conversion" and outcome.status == "success" and outcome.verifies:
            module = refmodel.parse(outcome.ir)
            for cast in [op for op in module.walk() if op.name == "lo.target"]:
                users, below = {u for each in cast.results for u in each.users()}, cast.next
                if below and below.next and users.isdisjoint(below.walk()):
                    cast.detach()
                    below.block.insert(cast, below.next)
                    self.moves += 1
            outcome.ir = print_op(module, ids=True)
        return outcome


@pytest.mark.mlir
def test_a_lawful_move_of_a_cast_is_green_against_a_baseline(mlir):
    cases = [seeded_case("conversion", seed, Profile(mlir.capabilities)) for seed in range(60)]
    known_bug = single.named_case(str(ROOT / "examples/cast-cycle.mlir"))
    report = processed(moving := MovesCasts(mlir), known_bug, *cases, baseline=mlir)
    assert moving.moves and any(law.excused for law in report.laws)
    assert (report.findings, report.unsettled, report.problems) == ([], [], [])
