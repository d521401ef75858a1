"""The emulated conversion bugs give MLIR's outcomes, and explain nothing else."""

from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import refmodel
from conformance.evidence.trial import Trial
from conformance.laws import LAWS, Violation
from conformance.storage.cases import load_case
from conformance.triage.emulation import EMULATED, Build, Emulator, Explanation, explain
from conformance.triage.emulation.conversion import ABORT, ONE_PASS, ORDER, RING, UNHEARD
from conformance.triage.emulation.converter import EXTRA_ARGUMENT
from conformance.triage.emulation.folding import SELF_FOLD
from conformance.triage.emulation.legalize import FREED, OWN_CASTS, PRODUCTS
from conformance.triage.emulation.mapping import DROPPED, OVERWRITTEN, TAKEN
from conformance.triage.emulation.rollback import FREED_TARGET
from conformance.triage.known.shipped import load
from refmodel.capabilities import ALL
from refmodel.outcome import Outcome
from refmodel.patterns.converter import Materializer
from strategies import Profile, seeded_case

BUGS = frozenset(EMULATED)
ENTRIES = {entry.name: entry for entry in load("mlir-22").entries}


def stored(name):
    text = (Path(__file__).parent / "cases" / f"{name}.json").read_bytes()
    return msgspec.json.decode(text, type=refmodel.Case)


SELF_FOLDS = stored("self-folding-cast")
EXAMPLES = {
    **{
        name: (name, entry.case, "conversion.no-crash" if name == EXTRA_ARGUMENT else entry.law)
        for name, entry in ENTRIES.items()
        if name in BUGS and entry.case.driver == "conversion" and not entry.needs_assertions
    },
    "ring": (RING, stored("ring-of-casts"), "conversion.terminates"),
    "self-fold": (SELF_FOLD, SELF_FOLDS, "conversion.no-crash"),
    "self-fold-with-listener": (
        SELF_FOLD,
        replace(SELF_FOLDS, listener=True),
        "conversion.output-verifies",
    ),
    "self-fold-with-rollback": (
        SELF_FOLD,
        replace(SELF_FOLDS, conversion=replace(SELF_FOLDS.conversion, rollback=True)),
        "conversion.terminates",
    ),
    "abort-hangs": (ABORT, stored("abort-hangs"), "conversion.no-crash"),
    "abort-late": (ABORT, stored("abort-after-many-patterns"), "conversion.no-crash"),
    "unlinked": (DROPPED, stored("cast-of-unlinked-op"), "conversion.no-crash"),
    "unlinked-survives": (DROPPED, stored("unlinked-cast-is-used"), "conversion.no-crash"),
    "other-symptom": (
        OVERWRITTEN,
        stored("known-bug-other-symptom"),
        "conversion.failed-pattern-invisible",
    ),
}


def with_the_loop(bug):
    """A bug that makes a ring of casts hangs MLIR only because the search in a ring is endless."""
    return {bug, RING} if bug == OVERWRITTEN else {bug}


each_example = pytest.mark.parametrize(("bug", "case", "law"), EXAMPLES.values(), ids=EXAMPLES)


@each_example
def test_a_bug_alone_breaks_its_law(bug, case, law):
    with pytest.raises(Violation):
        LAWS[law].check(Trial(case, Emulator(with_the_loop(bug))))
    LAWS[law].check(Trial(case, Emulator(())))


@each_example
def test_only_the_bug_explains_its_outcome(bug, case, law):
    emulator = Emulator(with_the_loop(bug))
    outcomes = [emulator.run(case), emulator.run(case)]
    assert any(explain(case, outcome, BUGS).bugs[:1] == (bug,) for outcome in outcomes)
    assert not all(explain(case, outcome, BUGS - {bug}) for outcome in outcomes)


def test_only_an_assertion_takes_a_detached_op_for_an_erased_one():
    bug = "detached-op-looks-erased"
    for assertions, statuses in (False, {"success"}), (True, {"success", "crash"}):
        emulator = Emulator({bug}, build=Build(assertions=assertions))
        assert {emulator.run(ENTRIES[bug].case).status for _ in range(2)} == statuses


@pytest.mark.mlir
@each_example
def test_mlir_gives_the_emulated_outcome(mlir, bug, case, law):
    """A bug that depends on addresses shows in a third of all processes, or more."""
    possible = {ORDER, ONE_PASS} if bug == ONE_PASS else with_the_loop(bug)
    for _ in range(40 if EMULATED[bug].by_address else 1):
        fired = explain(case, mlir.run(case, 5), BUGS, mlir.capabilities).bugs
        assert possible.issuperset(fired)
        if bug in fired:
            return
        mlir.reset()
    pytest.fail("MLIR gave only the model's outcome")


@pytest.mark.mlir
def test_mlir_equals_the_emulation_on_generated_cases(mlir):
    for seed in range(150):
        case = replace(seeded_case("conversion", seed, Profile(mlir.capabilities)), listener=True)
        try:
            refmodel.run(case)
        except refmodel.CaseError:
            continue
        assert explain(case, mlir.run(case), BUGS, mlir.capabilities), seed


@each_example
def test_a_fixed_bug_needs_no_excuse(bug, case, law):
    assert explain(case, refmodel.run(case), BUGS) == Explanation(())


@pytest.mark.parametrize(
    "damage",
    [
        lambda outcome: {"status": "crash"},
        lambda outcome: {"status": "timeout"},
        lambda outcome: {"failure": "materialization"},
        lambda outcome: {"verifies": False},
        lambda outcome: {"ir": outcome.ir.replace("(%0) :", "(%0) {noise} :")},
        lambda outcome: {"ir": outcome.ir.replace('loc("m")', 'loc("n")')},
        lambda outcome: {"ir": "?"},
        lambda outcome: {"trace": outcome.trace[:-1]},
        lambda outcome: {"events": outcome.events[1:]},
        lambda outcome: {"events": outcome.events[:-1]},
        lambda outcome: {"events": outcome.events[:-4]},
        lambda outcome: {"unlegalized": ["another"]},
    ],
)
def test_a_second_fault_beside_a_known_bug_is_not_explained(damage):
    case = ENTRIES[TAKEN].case
    converter = replace(case.converter, source=Materializer(), target=Materializer())
    case = replace(case, converter=converter, listener=True)
    outcome = Emulator(BUGS).run(case)
    assert explain(case, outcome, BUGS) == Explanation((TAKEN,))
    assert explain(case, replace(outcome, **damage(outcome)), BUGS) is None


def test_what_an_implementation_does_not_report_is_not_compared():
    case = ENTRIES[UNHEARD].case
    outcome = Emulator(BUGS).run(case)
    bare = replace(outcome, trace=[], ir=outcome.ir.replace("%", "%renamed_"))
    assert explain(case, bare, BUGS, ALL - {"trace"}) == Explanation((UNHEARD,))


def test_undefined_behaviour_explains_only_a_death():
    case = ENTRIES[ABORT].case
    assert explain(case, Outcome("crash"), BUGS) == Explanation((ABORT,), ABORT)
    assert explain(case, Outcome("timeout"), BUGS) == Explanation((ABORT,), ABORT, went_on=True)
    assert explain(case, Outcome("success", ir=case.ir), BUGS) is None
    assert explain(case, asserted("another"), BUGS, build=Build(assertions=True)) is None


def test_an_assertion_is_explained_only_by_its_own_text_and_on_such_a_build():
    own, checked = asserted("expected 'op' to have no uses"), Build(assertions=True)
    assert explain(SELF_FOLDS, own, BUGS, build=checked) == Explanation((SELF_FOLD,))
    assert explain(SELF_FOLDS, own, BUGS) is None
    assert explain(SELF_FOLDS, asserted("another"), BUGS, build=checked) is None


def test_a_cast_of_several_values_may_trip_on_the_unlinked_one():
    case, checked = stored("cast-of-several-with-unlinked-op"), Build(assertions=True)
    found = explain(case, asserted("expected non-null blocks"), BUGS, build=checked)
    assert found.undefined == DROPPED
    assert explain(case, asserted("another"), BUGS, build=checked) is None


def test_an_operand_in_freed_memory_that_comes_to_be_another_value_is_not_judged():
    user = '%other = "lo.op"() : () -> f32 loc("other")\n"lo.op"(%0) : (f32) -> () loc("user")'
    cast = '%0 = "builtin.unrealized_conversion_cast"(%0) : (f32) -> f32 loc("cast")'
    case = replace(SELF_FOLDS, ir=f'"builtin.module"() ({{\n{user}\n{cast}\n}}) : () -> ()')
    lucky = Emulator(BUGS).run(replace(case, listener=True))
    reused = replace(lucky, ir=lucky.ir.replace("<<UNKNOWN SSA VALUE>>", "%0"), verifies=True)
    assert explain(case, reused, BUGS).went_on


@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("listed-cast-is-freed", FREED),
        ("cast-is-freed-by-its-pattern", OWN_CASTS),
        ("root-is-replaced-twice", PRODUCTS),
        ("search-blows-up", PRODUCTS),
        ("forgotten-op-has-old-address", PRODUCTS),
        ("own-op-is-legalized-again", PRODUCTS),
        ("declined-fold-of-itself", "declined-fold-erases-operand"),
        ("failed-pattern-uses-its-cast", "failed-type-rule-drops-value"),
    ],
)
def test_a_bug_may_lead_to_freed_memory(name, bug):
    assert explain(stored(name), Outcome("crash"), BUGS).undefined == bug
    assert explain(stored(name), Outcome("timeout"), BUGS).went_on
    assert explain(stored(name), asserted("another"), BUGS) is None


@pytest.mark.mlir
@pytest.mark.parametrize("name", ["marker-is-copied", "marked-op-leads-nowhere"])
def test_a_pattern_on_a_cast_of_the_drivers_is_put_down_to_the_bug(mlir, name):
    case = stored(name)
    assert OWN_CASTS in explain(case, mlir.run(case), BUGS, mlir.capabilities).bugs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("marker-is-copied", "attempting to replace/erase an unresolved materialization"),
        ("root-is-replaced-twice", "attempting to replace a value that was already replaced"),
        ("remapped-to-no-value", "1:N conversion not supported"),
        ("half-converted-region-is-cloned", "expected that op has no uses"),
    ],
)
def test_a_misled_pattern_may_trip_an_assertion_about_misuse(name, text):
    assert explain(stored(name), asserted(text), BUGS, build=Build(assertions=True)).bugs
    assert explain(stored(name), asserted("another"), BUGS, build=Build(assertions=True)) is None


@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("abort-names-folded-op", ABORT),
        ("unlinked-ops-are-compared", DROPPED),
        ("casts-in-an-inlined-block", OVERWRITTEN),
    ],
)
def test_a_bug_may_lead_to_a_crash(name, bug):
    assert explain(stored(name), Outcome("crash"), BUGS).undefined == bug


def test_too_many_orders_to_try_are_not_judged_and_explain_no_crash(monkeypatch):
    case = ENTRIES[ORDER].case
    emulator = Emulator({ORDER})
    other = next(each for _ in range(9) if (each := emulator.run(case)) != refmodel.run(case))
    assert explain(case, other, BUGS) == Explanation((ORDER,))
    monkeypatch.setattr("conformance.triage.emulation.conversion.MOST_RESULTS", 1)
    assert explain(case, other, BUGS).went_on
    assert explain(case, Outcome("crash"), BUGS) is None


def test_a_dead_value_may_look_like_a_replacement_only_after_a_rollback():
    def with_modified_user(case):
        outcome = refmodel.run(case)
        at = [event.kind for event in outcome.events].index("moved")
        outcome.events.insert(at + 1, replace(outcome.events[at], kind="modified"))
        return outcome

    case = stored("address-of-freed-target")
    assert explain(case, with_modified_user(case), BUGS) == Explanation((FREED_TARGET,))
    case = replace(case, patterns=case.patterns[:-1])
    assert explain(case, with_modified_user(case), BUGS) is None


def asserted(text):
    return Outcome("crash", signature=f'Assertion `false && "{text}"\' failed in mlir::f')


def test_an_emulation_ends_where_a_pattern_runs_on_the_op_that_an_analysis_copied():
    case = load_case(Path(__file__).parent / "cases/pattern-on-the-copied-op.mlir")
    outcome = Emulator({"analysis-hides-outer-ops"}).run(case)
    assert (outcome.status, outcome.message) == ("crash", "analysis-hides-outer-ops")
