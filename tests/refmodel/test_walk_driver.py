"""The walk driver's behaviour. A test that takes `run` runs on the model and on real MLIR."""

import pytest

import refmodel
from conformance.reports.explain import explain
from conformance.storage.source import Source
from greedy_kit import PROBE, applied, function, mark, program, rename, visits, walk
from refmodel.errors import MisuseError
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

on_both = pytest.mark.parametrize(
    "run", ["model", pytest.param("mlir", marks=pytest.mark.mlir)], indirect=True
)


@on_both
def test_each_reachable_op_is_visited_once_in_post_order(run):
    ir = function("""
        graph() @outer {
          op() @inner
        }
        br() ^second @entry
        ^first:
        yield() @first
        ^dead:
        yield() @dead
        ^second:
        br() ^first @second
    """)
    assert visits(run(walk(ir, PROBE))) == "inner outer entry first second f"


@on_both
def test_nothing_is_folded_erased_or_revisited(run):
    ir = program("""
        %c = const() 1
        %dead = add(%c, %c)
        op() @op
    """)
    outcome = run(walk(ir, rename("hi.op", "mid.op"), rename("mid.op", "lo.op", "again")))
    assert applied(outcome) == ["rename"]
    names = [op.name for op in refmodel.parse(outcome.ir).children()]
    assert names == ["hi.const", "hi.add", "mid.op"]


@on_both
def test_only_the_best_pattern_applies(run):
    case = walk(program("op()"), mark("hi.op", "low"), mark("hi.op", "high", benefit=2))
    outcome = run(case)
    assert applied(outcome) == ["high"]
    assert [event.kind for event in outcome.events] == ["modified"]


def test_a_pattern_may_not_erase_another_op():
    erase_user = lang.Pattern("erase", "hi.pure", (lang.Erase(ref.User()),))
    with pytest.raises(MisuseError, match="nothing outside the root may be erased"):
        refmodel.run(walk(program("%x = pure()\nop(%x)"), erase_user))


def test_a_walk_is_explained():
    text = explain(Source(walk(program("op() @a"), mark("hi.op")))).text
    assert "pattern mark is called on hi.op" in text
