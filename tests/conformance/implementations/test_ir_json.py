import shlex
import sys

import msgspec
import pytest

import refmodel
from conformance.implementations import start
from conformance.implementations.ir_json import (
    MAX_DEPTH,
    Block,
    Op,
    TreeError,
    Value,
    to_text,
    to_tree,
)
from conformance.implementations.smoke import smoke
from refmodel.case import DRIVERS
from refmodel.ir.printer import print_op
from strategies import seeded_case

MODEL_ON_TREES = """
import json, sys, msgspec, refmodel
from conformance.implementations import ir_json
from refmodel.capabilities import ALL
from refmodel.case import Case

for line in sys.stdin:
    case = json.loads(line).get("case")
    reply = {"name": "trees", "version": "", "protocol": 1, "capabilities": ["ir-json", *ALL]}
    if case:
        case["ir"] = ir_json.to_text(msgspec.convert(case["ir"], ir_json.Op))
        reply = refmodel.run(msgspec.convert(case, Case))
        reply.ir = reply.ir and ir_json.to_tree(reply.ir)
    print(msgspec.json.encode(reply).decode(), flush=True)
"""


def through_json(text):
    return to_text(msgspec.json.decode(msgspec.json.encode(to_tree(text)), type=Op))


@pytest.mark.parametrize("driver", DRIVERS)
def test_valid_and_invalid_ir_survives_the_round_trip(driver):
    for seed in range(25):
        text = seeded_case(driver, seed).ir
        assert through_json(text) == print_op(refmodel.parse(text), ids=True)


def test_names_and_ids_stay_text():
    odd = 'é") {x} \\\n'
    tree = module(Op(f"a.{odd}", id=odd, attributes={odd: "unit"}))
    assert to_tree(to_text(tree)) == tree


def test_an_adapter_gets_and_returns_trees():
    with start("cmd:" + shlex.join([sys.executable, "-c", MODEL_ON_TREES])) as adapter:
        assert {result.status for result in smoke(adapter)} == {"passed"}


def module(*ops):
    return Op("builtin.module", regions=[[Block(ops=list(ops))]])


def nested(depth):
    tree = Op("a.b")
    for _ in range(depth):
        tree = module(tree)
    return tree


@pytest.mark.parametrize(
    "tree, message",
    [
        (module(Op("a.b", "7", operands=[3])), "op '7' uses the value 3, which nothing defines"),
        (module(Op("a.b", results=[Value(1, "i32")] * 2)), "the value 1 is defined twice"),
        (module(Op("a.b", "7", successors=[1])), "op '7' has a successor that is not in"),
        (module(Op("a.b", "7", successors=[-1])), "op '7' has a successor that is not in"),
        (nested(MAX_DEPTH + 1), "more than 100 deep"),
    ],
)
def test_a_tree_that_stands_for_no_ir_is_refused(tree, message):
    with pytest.raises(TreeError, match=message):
        to_text(tree)


def test_nesting_is_taken_up_to_the_limit():
    deepest = to_text(nested(MAX_DEPTH))
    assert through_json(deepest) == deepest
    with pytest.raises(TreeError, match="more than 100 deep"):
        to_tree(f'"builtin.module"() ({{ {deepest} }}) : () -> ()')
