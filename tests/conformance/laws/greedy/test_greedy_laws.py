"""Each law rejects a driver that breaks it, and accepts drivers that are merely different."""

import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS, Violation
from greedy_kit import PROBE, TOUCH, Model, case, function, mark, program, rename
from mutants import MUTANTS
from mutants.mutant import InProcess
from refmodel import capabilities
from refmodel.case import RegionRef
from refmodel.dialect.meaning import effects
from refmodel.outcome import Attempt, Event
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies import seeded_case

OWN = [
    law
    for law in LAWS.values()
    if law.check.__module__.startswith("conformance.laws.greedy.convergence")
]


class Broken:
    capabilities = capabilities.ALL

    def __init__(self, run):
        self.run = run


def ignoring(**config):
    """Runs with these settings, whatever the case says."""
    return Broken(lambda c: refmodel.run(replace(c, greedy=replace(c.greedy, **config))))


def reporting(**fields):
    return Broken(lambda c: replace(refmodel.run(c), **fields))


def adding(trace=(), events=()):
    def run(c):
        outcome = refmodel.run(c)
        return replace(outcome, trace=[*outcome.trace, *trace], events=[*outcome.events, *events])

    return Broken(run)


def omitting(kind):
    def run(c):
        outcome = refmodel.run(c)
        return replace(outcome, events=[event for event in outcome.events if event.kind != kind])

    return Broken(run)


def once_per_run(c):
    greedy = replace(c.greedy, max_iterations=1, max_rewrites=1)
    return replace(refmodel.run(replace(c, greedy=greedy)), status="success", failure=None)


def renaming_back_and_forth(c):
    outcome = refmodel.run(c)
    old, new = ("hi.op", "lo.op") if "hi.op" in c.ir else ("lo.op", "hi.op")
    return replace(outcome, ir=outcome.ir.replace(old, new))


def failing_second(c):
    outcome = refmodel.run(c)
    return outcome if outcome.changed else replace(outcome, status="failure")


IDLE = ignoring(max_iterations=0)
NO_BENEFITS = Broken(
    lambda c: refmodel.run(replace(c, patterns=tuple(replace(p, benefit=1) for p in c.patterns)))
)
NO_PATTERNS_TOP_DOWN = Broken(
    lambda c: refmodel.run(replace(c, patterns=()) if c.greedy.top_down else c)
)
GIVES_UP = reporting(status="failure", failure="not-converged")

MARK, RENAME = mark("hi.op"), rename("hi.op", "lo.op")
ONE, TWO = program("op() @a"), program("%a = op()\nop(%a) @b")
NESTED = program("op() @a\ngraph() @g {\nop() @b\n}")
SUM = program("%a = const() 1\n%b = add(%a, %a)\nop(%b)")
DEAD_CHAIN = program("%a = pure()\n%b = pure(%a)")
LOW = program("op()\n%a = const() 1\nop(%a)")
TWICE = program("%a = const() 1\n%b = const() 1\nop(%a, %b)")
INNER = program("graph() {\n%a = const() 1\nop(%a)\n}")
ARGUMENT = function("^e(%x):\nbr(%x) ^b\n^b(%y):\nyield()")
TWINS = function("^e(%x):\ncond_br(%x; ; ) ^a ^b\n^a:\nyield(%x)\n^b:\nyield(%x)")
DEFINER = ref.Definer(ref.Operands())
MOVE = lang.Pattern(
    "move",
    "hi.op",
    (lang.MoveOp(ref.Before(), DEFINER), lang.Modify(operands=())),
    (lang.Named(("hi.op",), DEFINER),),
)
NEW_TOO = "existing-and-new-ops"

TWO_TYPES = """
    %a = "hi.const"() <{value = 1 : i32}> : () -> i32 loc("a")
    %b = "hi.const"() <{value = 1 : i32}> : () -> i64 loc("b")
    "hi.op"(%a, %b) : (i32, i64) -> () loc("c")
"""

BREACHES = [
    (
        "cleanup-preserves-meaning/operand-type",
        case(TWO_TYPES, merge_constants=True),
        InProcess(MUTANTS["constants_merge_across_types"]),
    ),
    ("fixed-point/dead-op", case(DEAD_CHAIN), IDLE),
    ("fixed-point/folds", case(SUM, fold=True), IDLE),
    (
        "fixed-point/folds",
        case(program("%a = const() 1\n%x = op()\n%b = add(%a, %x)\nop(%b)"), fold=True),
        IDLE,
    ),
    ("fixed-point/matches", case(TWO, MARK), Broken(once_per_run)),
    ("fixed-point/matches", case(TWO, MARK, strictness="existing-ops"), IDLE),
    ("idempotent/rewrites", case(TWO, MARK), Broken(once_per_run)),
    ("idempotent/changes", case(SUM, fold=True), Broken(renaming_back_and_forth)),
    ("idempotent/fails", case(ONE, MARK), Broken(failing_second)),
    ("converges/gave-up", case(ONE, MARK, claims=("terminating",)), ignoring(max_iterations=1)),
    ("confluent/differs", case(ONE, MARK, claims=("confluent",)), NO_PATTERNS_TOP_DOWN),
    ("benefit-order/passed-over", case(ONE, MARK, mark("hi.op", "best", benefit=2)), NO_BENEFITS),
    (
        "limits/exceeded",
        case(ONE, TOUCH, max_iterations=2, max_rewrites=2),
        ignoring(max_rewrites=3),
    ),
    (
        "limits/unreported",
        case(ONE, TOUCH, max_iterations=2, max_rewrites=2),
        reporting(status="success"),
    ),
    ("limits/failure-class", case(ONE, MARK, max_iterations=1), reporting(failure="illegal-op")),
    ("limits/stopped-early", case(ONE, MARK, ops=("a",), max_rewrites=5), GIVES_UP),
    (
        "output-verifies/dangling",
        case(ONE, MARK),
        reporting(status="failure", failure="not-converged", ir="<<NULL>>", verifies=False),
    ),
    ("flags/unreported-ops", case(ONE, MARK), reporting(changed=False)),
    ("flags/unreported-constants", case(LOW, merge_constants=True), reporting(changed=False)),
    ("flags/unreported-arguments", case(ARGUMENT, simplify="normal"), reporting(changed=False)),
    ("flags/nothing-changed", case(ONE), reporting(changed=True)),
    ("flags/all-erased", case(ONE, RENAME, ops=("a",)), reporting(all_erased=False)),
    ("scope/visited", case(NESTED, PROBE, scope=RegionRef("g")), ignoring(scope=None)),
    ("scope/visited", case(NESTED, PROBE, MARK, ops=("b",)), ignoring(scope=RegionRef("m"))),
    (
        "strictness/visited",
        case(ONE, PROBE, RENAME, strictness="existing-ops"),
        ignoring(strictness=NEW_TOO),
    ),
    (
        "strictness/visited",
        case(DEAD_CHAIN, ops=("b",), strictness=NEW_TOO),
        ignoring(strictness="any-op"),
    ),
    (
        "strictness/visited-moved-op",
        case(TWO, MOVE, ops=("b",), strictness=NEW_TOO),
        ignoring(strictness="any-op"),
    ),
    (
        "erased-never-visited/visited",
        case(ONE, RENAME),
        adding(trace=[Attempt("rename", "a", "hi.op", "no-match")]),
    ),
    (
        "erased-never-visited/visited",
        case(DEAD_CHAIN, listener=True),
        adding(events=[Event("pattern-begin", "a", "p")]),
    ),
    (
        "follows-changes/not-visited",
        case(ONE, PROBE, RENAME, ops=("a",), listener=True),
        ignoring(strictness="existing-ops"),
    ),
    (
        "follows-changes/dead-op",
        case(DEAD_CHAIN, ops=("b",), listener=True),
        ignoring(strictness="existing-ops"),
    ),
    ("events-add-up/ops", case(TWICE, merge_constants=True, listener=True), omitting("erased")),
    (
        "events-add-up/blocks",
        case(TWINS, simplify="aggressive", listener=True),
        omitting("block-erased"),
    ),
    ("calls-are-heard/replaced", case(ONE, RENAME, listener=True), omitting("replaced")),
    ("moves-reported/constant", case(LOW, merge_constants=True, listener=True), omitting("moved")),
    (
        "moves-reported/constant",
        case(INNER, merge_constants=True, listener=True),
        omitting("moved"),
    ),
    (
        "barriers-kept/crossed",
        case(program("func() {\n%a = const() 1\nop(%a)\nyield()\n}"), merge_constants=True),
        MUTANTS["constants_are_hoisted_across_isolation"],
    ),
    ("constants-merged/not-merged", case(TWICE, merge_constants=True), IDLE),
    ("constants-merged/not-hoisted", case(INNER, merge_constants=True), IDLE),
    (
        "regions-simplified/unreachable-block",
        case(function("yield()\n^b:\nyield()"), simplify="normal"),
        IDLE,
    ),
    ("regions-simplified/dead-argument", case(ARGUMENT, simplify="normal"), IDLE),
    (
        "regions-simplified/identical-blocks",
        case(TWINS, simplify="aggressive"),
        ignoring(simplify="normal"),
    ),
    ("switches-respected/folded", case(SUM), ignoring(fold=True)),
    ("switches-respected/merged-constants", case(TWICE), ignoring(merge_constants=True)),
    (
        "switches-respected/merged-blocks",
        case(TWINS, simplify="normal"),
        ignoring(simplify="aggressive"),
    ),
    ("switches-respected/simplified", case(ARGUMENT), ignoring(simplify="normal")),
]


@pytest.mark.parametrize(("breach", "given", "driver"), BREACHES, ids=[row[0] for row in BREACHES])
def test_a_law_rejects_the_broken_driver_and_accepts_the_model(breach, given, driver):
    id, _, symptom = breach.partition("/")
    check = LAWS[f"greedy.{id}"].check
    check(Trial(given, Model))
    with pytest.raises(Violation) as caught:
        check(Trial(given, driver))
    assert caught.value.symptom == symptom


def test_every_law_has_a_breach():
    assert {f"greedy.{row[0].partition('/')[0]}" for row in BREACHES} >= {law.id for law in OWN}


@pytest.mark.parametrize("law", OWN, ids=lambda law: law.id)
def test_a_law_is_exercised_by_three_in_ten_of_its_cases(law):
    cases = [seeded_case("greedy", seed, law.profile(capabilities.ALL)) for seed in range(100)]
    assert sum(law.check(Trial(each, Model)) for each in cases) >= 30


def test_folding_a_round_trip_that_loses_a_scalar_is_no_change_of_meaning_to_blame():
    pair, cast = "tuple<i32, i32>", '"builtin.unrealized_conversion_cast"'
    ir = f"""
        %0 = "hi.op"() : () -> {pair}
        %1 = {cast}(%0) {{own}} : ({pair}) -> i32
        %2 = {cast}(%1) {{own}} : (i32) -> {pair}
        "lo.op"(%2) : ({pair}) -> ()"""
    trial = Trial(case(str(refmodel.parse(ir)), fold=True, claims=("meaning-preserving",)), Model)
    assert effects(trial.before) != effects(trial.after)
    assert LAWS["greedy.meaning-preserved"].check(trial) is False


def test_an_unused_argument_that_a_branch_produces_is_no_leftover():
    ir = function("producing_br() ^b\n^b(%y):\nyield()")
    trial = Trial(case(ir, simplify="normal"), Model)
    assert "^bb1(" in trial.outcome.ir
    assert LAWS["greedy.regions-simplified"].check(trial) is False
