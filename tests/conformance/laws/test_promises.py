"""Cases at the edge of what MLIR promises: the model keeps every law, and MLIR only some."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.evidence.trial import Trial
from conformance.implementations.model import Model
from conformance.laws import LAWS
from conformance.storage.cases import load_case
from conformance.triage.attribution import Attribution
from conformance.triage.checking import check
from greedy_kit import applied, case, function, mark
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from variants.trials import CONTRACT

ON_MLIR = {
    "pattern-looks-at-definer": {},
    "twins-beside-a-third": {"greedy.regions-simplified": "twins-stay-beside-a-third"},
    "analysis-notifies": {"conversion.analysis-is-silent": "analysis-notifies"},
    "tie-with-any-op": {"greedy.root-is-no-benefit": "root-wins-tie"},
}
"""For each case, the laws that MLIR 22 breaks, and the listed bug that is the cause."""


def trial_of(name, implementation):
    return Trial(load_case(Path(__file__).with_name("cases") / f"{name}.mlir"), implementation)


@pytest.mark.parametrize("name", ON_MLIR)
def test_the_model_keeps_every_law(name):
    checks = check(trial_of(name, Model()), CONTRACT)
    assert checks.violations == []
    assert ON_MLIR[name].keys() <= {law.id for law in checks.exercised}


@pytest.mark.mlir
@pytest.mark.parametrize("name", ON_MLIR)
def test_mlir_breaks_a_law_only_by_a_listed_bug(name, mlir):
    failures = Attribution(mlir).failures(check(trial_of(name, mlir), CONTRACT))
    assert {each.law: each.bug for each in failures} == ON_MLIR[name]


def test_the_model_merges_the_twins_and_leaves_the_third_block():
    [jump] = [op for op in trial_of("twins-beside-a-third", Model()).after.walk() if op.successors]
    third, twin, other_twin = jump.successors
    assert third is not twin is other_twin


def test_an_erased_definer_stays_visible_only_with_rollback():
    trial = trial_of("pattern-looks-at-definer", Model())
    immediate = replace(trial.case, conversion=replace(trial.case.conversion, rollback=False))
    assert applied(trial.outcome) == ["def", "fused"]
    assert applied(Model().run(immediate)) == ["def", "plain"]


def test_a_skipped_op_is_not_due_when_a_pattern_reconnects_its_block():
    ir = function("br() ^a @first\n^a:\nyield()\n^b:\nop() @skipped\nyield()")
    reconnect = lang.Modify(
        successors=(ref.Body(ref.Parent(), index=2),), attributes={"to": "unit"}
    )
    once = lang.Not(lang.HasAttribute("to"))
    patterns = mark("hi.op"), lang.Pattern("reconnect", "hi.br", (reconnect,), (once,))
    given = case(ir, *patterns, ops=("first", "skipped"), listener=True)
    trial = Trial(given, Model())
    assert applied(trial.outcome) == ["reconnect"]
    assert LAWS["greedy.follows-changes"].check(trial)


@pytest.mark.mlir
def test_an_abort_has_no_events_to_judge(mlir):
    given = trial_of("analysis-notifies", mlir).case
    doomed = replace(given.patterns[0], steps=(lang.Create("mid.op"), lang.Erase()))
    config = replace(given.conversion, rollback=False)
    trial = Trial(replace(given, patterns=(doomed,), conversion=config), mlir)
    assert trial.outcome.status == "fatal"
    assert check(trial, CONTRACT).violations == []


def test_a_constant_that_takes_over_an_id_in_cse_is_not_the_erased_one():
    trial = trial_of("cse-passes-on-an-id", Model())
    assert [op.id for op in trial.after.walk() if op.name == "hi.const"] == ["1"]
    assert not LAWS["greedy.erased-never-visited"].check(trial)
