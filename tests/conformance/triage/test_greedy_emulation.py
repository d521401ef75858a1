"""The emulated greedy bugs give MLIR's outcomes, and explain nothing else."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage.checking import check
from conformance.triage.emulation import (
    EMULATED,
    Build,
    Emulator,
    Explanation,
    explain,
    folding,
)
from conformance.triage.emulation.assertions import NO_TERMINATOR, UNREACHABLE_USER
from conformance.triage.known.shipped import load
from greedy_kit import PROBE, case, function, program, rename
from refmodel.case import ConversionConfig, Legality, Target
from refmodel.outcome import Outcome
from refmodel.patterns import language as lang
from strategies import Profile, seeded_case

BUGS = frozenset(EMULATED)
ASSERTS = Build(assertions=True)
ENTRIES = {entry.name: entry for entry in load("mlir-22").entries}
each_bug = pytest.mark.parametrize(
    "entry",
    [e for e in ENTRIES.values() if e.case.driver == "greedy" and not e.needs_assertions],
    ids=lambda e: e.name,
)


def stored(name):
    return load_case(Path(__file__).parent / "cases" / f"{name}.json")


@each_bug
def test_a_bug_alone_breaks_its_law(entry):
    laws = [LAWS[id] for id in entry.laws]
    assert check(Trial(entry.case, Emulator({entry.name})), laws).violations
    assert not check(Trial(entry.case, Emulator(())), laws).violations


@each_bug
def test_only_the_bug_explains_its_outcome(entry):
    outcome = Emulator({entry.name}).run(entry.case)
    assert explain(entry.case, outcome, BUGS).bugs[-1] == entry.name
    assert explain(entry.case, outcome, BUGS - {entry.name}) is None
    assert explain(entry.case, refmodel.run(entry.case), BUGS) == Explanation(())


def explained(mlir, case):
    return explain(case, mlir.run(case), BUGS, mlir.capabilities, mlir.build)


@pytest.mark.mlir
@each_bug
def test_mlir_gives_the_emulated_outcome(mlir, entry):
    assert entry.name in explained(mlir, entry.case).bugs


@pytest.mark.mlir
def test_mlir_equals_the_emulation_on_generated_cases(mlir):
    profile = Profile(mlir.capabilities, on=frozenset({"listener"}))
    for seed in range(150):
        generated = seeded_case("greedy", seed, profile)
        try:
            refmodel.run(generated)
        except refmodel.CaseError:
            continue
        assert explained(mlir, generated), seed


TWO_DIAMONDS = case(
    function("""
        %x = op()
        %y = op()
        cond_br(%x; ; ) ^a ^b
        ^a:
        op(%x, %x) @in_a
        br() ^middle @from_a
        ^b:
        op(%y, %y)
        br() ^middle @from_b
        ^middle:
        cond_br(%y; ; ) ^c ^d
        ^c:
        yield() @from_c
        ^d:
        yield() @from_d
    """),
    listener=True,
    simplify="aggressive",
)


def test_merges_are_accepted_in_either_order_but_only_whole():
    outcome = Emulator(BUGS).run(TWO_DIAMONDS)
    heard = [f"{event.kind} {event.op}".strip() for event in outcome.events]
    assert heard[:2] + heard[-2:] == [
        "modified in_a",
        "erased from_b",
        "erased from_d",
        "block-erased",
    ]
    first, second = outcome.events[:-2], outcome.events[-2:]
    for events, accepted in [
        (first + second, True),
        (second + first, True),
        (first[:1] + second + first[1:], False),
        (first[1:] + second, False),  # A lost `modified`, beside those that the known bug loses.
        (first, False),
    ]:
        assert bool(explain(TWO_DIAMONDS, replace(outcome, events=events), BUGS)) == accepted


SELF_FOLD = program("""
    %c = cast(%c)
    op(%c) @user
""")


def test_a_null_operand_explains_only_what_it_can_cause():
    quiet, probed = (
        case(SELF_FOLD, fold=True, ops=("c",), strictness="existing-ops"),
        case(SELF_FOLD, PROBE, fold=True),
    )
    dangling = Emulator(BUGS).run(quiet)
    assert dangling.verifies is False
    assert explain(quiet, dangling, BUGS) == Explanation((folding.SELF_FOLD,))
    assert explain(quiet, replace(dangling, changed=False), BUGS) is None
    assert explain(probed, Outcome("crash"), BUGS).undefined == folding.SELF_FOLD
    for status in "crash", "fatal", "timeout":
        assert explain(quiet, Outcome(status), BUGS) is None


DEAD_USER = function("""
    %x = op()
    yield()
    ^dead:
    yield(%x)
""")
ERASED_WITHOUT_ROLLBACK = refmodel.Case(
    driver="conversion",
    ir=DEAD_USER,
    patterns=(lang.Pattern("erase", "hi.func", (lang.Erase(),)),),
    target=Target(ops={"hi.func": Legality("illegal")}),
    conversion=ConversionConfig(rollback=False),
    listener=True,
)
ASSERTING = {
    "merge": (NO_TERMINATOR, stored("merge-in-module"), "mightHaveTerminator()"),
    "erase": (UNREACHABLE_USER, stored("erase-with-dead-block"), "expected that op has no uses"),
    "convert": (UNREACHABLE_USER, ERASED_WITHOUT_ROLLBACK, "expected that op has no uses"),
    "fold": (folding.SELF_FOLD, case(SELF_FOLD, fold=True), "expected 'op' to have no uses"),
}
each_assertion = pytest.mark.parametrize(("bug", "case", "text"), ASSERTING.values(), ids=ASSERTING)


def asserted(text):
    return Outcome("crash", signature=f"Assertion `{text}' failed in mlir::f")


@each_assertion
def test_an_assertion_is_explained_only_by_its_own_text_and_on_such_a_build(bug, case, text):
    assert refmodel.run(case).verifies
    assert explain(case, asserted(text), BUGS, build=ASSERTS).bugs[-1] == bug
    assert explain(case, asserted(text), BUGS - {bug}, build=ASSERTS) is None
    assert explain(case, asserted(text), BUGS) is None
    assert explain(case, asserted("another"), BUGS, build=ASSERTS) is None


@pytest.mark.parametrize(
    ("case", "text"),
    [
        (TWO_DIAMONDS, "mightHaveTerminator()"),  # A function's blocks do have terminators.
        (case(DEAD_USER, rename("hi.op", "lo.op")), "expected that op has no uses"),
        (replace(ERASED_WITHOUT_ROLLBACK, listener=False), "expected that op has no uses"),
    ],
)
def test_an_assertion_is_not_explained_short_of_the_faulty_step(case, text):
    assert explain(case, asserted(text), BUGS, build=ASSERTS) is None


@pytest.mark.mlir
@each_assertion
def test_mlir_trips_the_assertion_if_it_has_them(mlir, bug, case, text):
    shows = mlir.build.assertions or not ENTRIES[bug].needs_assertions
    assert (bug in explained(mlir, case).bugs) == shows


@pytest.mark.mlir
def test_visits_that_follow_from_the_order_of_merges_may_come_in_any_order(mlir):
    given = stored("merges-in-any-order")
    for _ in range(10):
        mlir.reset()
        assert explain(given, mlir.run(given), BUGS, mlir.capabilities, mlir.build)
