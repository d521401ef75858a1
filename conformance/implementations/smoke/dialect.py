"""Probes of the test dialects: their traits, verifiers and folders."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.implementations.smoke.probe import Probe, program
from refmodel.capabilities.waivers import ISOLATION_CHECK
from refmodel.case import Case
from refmodel.ir.traits import CAST

VERIFIED = {
    "an empty function": "",
    "plain ops": """
        %0 = "hi.const"() <{value = 1 : i32}> : () -> f32
        %1 = "mid.add"(%0, %a) : (f32, i32) -> index
        %2:2 = "lo.pure"(%1) <{any = 1 : i32}> {tag = 1 : i32} : (index) -> (i16, tuple<>)
        "hi.op"(%2#1) : (tuple<>) -> ()""",
    "a scope": '"hi.scope"() ({ "hi.yield"(%a) : (i32) -> () }, {}) : () -> ()',
    "a graph region": '"hi.graph"() ({ %0 = "hi.op"(%0) : (i32) -> i32 }) : () -> ()',
    "an unregistered op": '"unreg.op"() ({ "unreg.op"(%a) : (i32) -> () }) : () -> ()',
    "branches": """
        "hi.cond_br"(%a, %b)[^left, ^right] {segments = array<i32: 1, 0, 1>} : (i32, i64) -> ()
        ^left: "hi.br"(%b)[^right] : (i64) -> ()
        ^right(%0: i64): "hi.jump"()[^last] : () -> ()
        ^last(%1: f32):""",
    "an isolated op": '"hi.func"() ({ "hi.yield"(%a) : (i32) -> () }) : () -> ()',
    "a use before its definition": '"hi.op"(%0) : (i32) -> ()  %0 = "hi.op"() : () -> i32',
    "a use in an unreachable block": '"hi.yield"() : () -> () ^dead: "hi.op"(%a) : (i32) -> ()',
    "no terminator": '"hi.scope"() ({ "hi.op"() : () -> () }) : () -> ()',
    "a terminator before the end": '"hi.yield"() : () -> ()',
    "an add with one operand": '%0 = "hi.add"(%a) : (i32) -> i32',
    "a const without a value": '%0 = "hi.const"() : () -> i32',
    "a br that passes the wrong type": '"hi.br"(%a)[^next] : (i32) -> () ^next(%0: i64):',
    "a producing_br": '"hi.producing_br"(%a)[^next] : (i32) -> () ^next(%0: f32, %1: i32):',
    "a producing_br with nothing to produce": '"hi.producing_br"()[^next] : () -> () ^next:',
    "a narrow_br": '"hi.narrow_br"(%a)[^next] : (i32) -> () ^next(%0: i32):',
    "a narrow_br that passes an index": """
        %0 = "hi.op"() : () -> index
        "hi.narrow_br"(%0)[^next] : (index) -> () ^next(%1: index):""",
    "a kernel with more arguments than inputs": """
        "hi.kernel"() <{function_type = () -> ()}> ({
        ^only(%x: i32): "hi.yield"() : () -> () }) : () -> ()""",
    "a cond_br with wrong segments": """
        "hi.cond_br"(%a)[^next, ^next] {segments = array<i32: 2, 0, 0>} : (i32) -> () ^next:""",
    "a func with the wrong function_type": """
        "hi.func"() <{function_type = (i32) -> ()}> ({ "hi.yield"() : () -> () }) : () -> ()""",
}

ERASED_IF_DEAD = {
    "effects of op and pure": '%0 = "hi.op"() : () -> i32  %1 = "hi.pure"() : () -> i32',
    "effects of scope": """
        "hi.scope"() ({ "hi.yield"() : () -> () }) : () -> ()
        "hi.scope"() ({ "hi.op"() : () -> ()  "hi.yield"() : () -> () }) : () -> ()""",
}


def sum_of(dialect: str, constant: int, operands: str, kind: str = "add") -> str:
    return f"""
        %c = "{dialect}.const"() <{{value = {constant} : i32}}> : () -> i32
        %0 = "{dialect}.{kind}"({operands}) : (i32, i32) -> i32
        "hi.op"(%0) : (i32) -> ()"""


FOLDED = {
    "add folds to a constant": sum_of("hi", 2**30, "%c, %c"),
    "add folds to a value": sum_of("hi", 0, "%a, %c"),
    "add folds in place": sum_of("hi", 1, "%c, %a"),
    "mid builds no constant": sum_of("mid", 1, "%c, %c"),
    "unguarded_add folds": sum_of("hi", 1, "%c, %c", "unguarded_add"),
    "carrying_add folds to a sum and a carry": """
        %c = "hi.const"() <{value = -1 : i32}> : () -> i32
        %0:2 = "hi.carrying_add"(%c, %c) : (i32, i32) -> (i32, i32)
        "hi.op"(%0#0, %0#1) : (i32, i32) -> ()""",
    "a cast folds": f"""
        %0 = "{CAST}"(%a) {{tag = 1 : i32}} : (i32) -> f32
        %1 = "{CAST}"(%0) {{tag = 2 : i32}} : (f32) -> i32
        "hi.op"(%1) : (i32) -> ()""",
}
CONSTANT_IN_A_BARRIER = """
    "hi.barrier_scope"() ({
      %c = "hi.const"() <{value = 1 : i32}> : () -> i32
      "lo.op"(%c) : (i32) -> ()
      "lo.yield"() : () -> ()
    }) : () -> ()"""


def probes() -> Iterator[Probe]:
    for feature, body in VERIFIED.items():
        needs = frozenset({ISOLATION_CHECK} if feature == "an isolated op" else ())
        yield Probe(feature, Case(driver="verify", ir=program(body)), needs=needs)
    for feature, body in (ERASED_IF_DEAD | FOLDED).items():
        settings: dict[str, object] = {"fold": True} if feature in FOLDED else {}
        yield Probe(feature, Case(driver="greedy", ir=program(body)), settings)
    behind_a_barrier = Case(driver="greedy", ir=program(CONSTANT_IN_A_BARRIER))
    yield Probe("a constant stays in a barrier_scope", behind_a_barrier, {"merge_constants": True})
