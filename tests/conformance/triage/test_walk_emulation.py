"""MLIR's walk follows the IR as patterns change it, and the emulation follows MLIR."""

import pytest

import refmodel
from conformance.triage.emulation import EMULATED, Emulator, Explanation, explain
from conformance.triage.emulation.walk import CHANGED_IR
from greedy_kit import PROBE, function, visits, walk
from refmodel.outcome import Outcome
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

BUGS = frozenset(EMULATED)
BODY = function("""
    copy() @root
    op() @next
    yield() @end
""")
AT_THE_END = ref.Before(ref.Last(ref.BlockOf()))
TOUCH = lang.Modify(attributes={"seen": "unit"})


def with_steps(*steps):
    unseen = lang.Not(lang.HasAttribute("seen"))
    return walk(BODY, PROBE, lang.Pattern("p", "hi.copy", (*steps, TOUCH), (unseen,)))


NEW_OP = with_steps(lang.Create("lo.op", at=AT_THE_END))
MOVED_ON = with_steps(lang.MoveOp(to=AT_THE_END))
SPLIT = with_steps(
    lang.SplitBlock(ref.After()),
    lang.Create("lo.br", successors=(ref.CreatedBlock(0),), at=ref.After()),
)


@pytest.mark.parametrize(("case", "again"), [(NEW_OP, "root/p.0"), (MOVED_ON, "root")])
def test_an_op_that_is_put_further_on_is_visited(case, again):
    outcome = Emulator(BUGS).run(case)
    assert visits(refmodel.run(case)) == "root next end f"
    assert visits(outcome) == f"root next {again} end f"
    assert explain(case, outcome, BUGS) == Explanation((CHANGED_IR,))
    assert explain(case, Outcome("crash"), BUGS) is None


def test_a_split_block_explains_a_crash():
    assert visits(refmodel.run(SPLIT)) == "root next end f"
    assert explain(SPLIT, Outcome("crash"), BUGS).undefined == CHANGED_IR


@pytest.mark.mlir
@pytest.mark.parametrize("case", [NEW_OP, MOVED_ON, SPLIT])
def test_mlir_gives_the_emulated_outcome(mlir, case):
    explanation = explain(case, mlir.run(case), BUGS, mlir.capabilities, mlir.build)
    assert explanation.bugs == (CHANGED_IR,)
