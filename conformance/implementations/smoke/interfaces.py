"""Probes of what a driver asks of the test ops: to change, compare, copy and restore them."""

from __future__ import annotations

from collections.abc import Iterator

from conformance.implementations.smoke.patterns import ADAPTOR, DEFINER, DONE
from conformance.implementations.smoke.probe import LOWER_IS_LEGAL, Probe, program
from refmodel.capabilities import waivers
from refmodel.case import Case
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

FORK = '"lo.cond_br"(%a)[^left, ^right] {segments = array<i32: 1, 0, 0>} : (i32) -> ()'
BRANCH = """
    "hi.cond_br"(%a, %b, %a)[^left, ^right] <{kept = 1 : i32}> {segments = array<i32: 1, 1, 1>}
        : (i32, i64, i32) -> ()
    ^left(%x: i64): "lo.yield"() : () -> ()
    ^right(%y: i32): "lo.op"(%y) : (i32) -> ()"""


def _arms(left: str, right: str) -> str:
    """Two blocks that end alike, unless one has a terminator of its own."""
    end = '"lo.br"()[^last] : () -> ()'
    left, right = (arm if "_br" in arm else f"{arm} {end}" for arm in (left, right))
    return f"{FORK} ^left: {left} ^right: {right} ^last:"


def _leave(sizes: str) -> str:
    return f'"lo.cond_br"(%a)[^last, ^last] {{segments = array<i32: {sizes}>}} : (i32) -> ()'


DEAD_ARGUMENTS = {
    "br drops a dead operand": """
        "lo.br"(%a, %b)[^next] : (i32, i64) -> ()
        ^next(%x: i32, %y: i64): "lo.op"(%y) : (i64) -> ()""",
    "cond_br drops a dead operand of its first successor": BRANCH,
    "cond_br drops a dead operand of its second successor": """
        "lo.cond_br"(%a, %b, %a)[^left, ^right] {segments = array<i32: 1, 1, 1>}
            : (i32, i64, i32) -> ()
        ^left(%x: i64): "lo.yield"(%x) : (i64) -> ()
        ^right(%y: i32):""",
    "producing_br drops a dead operand": """
        "lo.producing_br"(%a, %b)[^next] : (i32, i64) -> ()
        ^next(%made: f32, %x: i32, %y: i64): "lo.op"(%made, %y) : (f32, i64) -> ()""",
    "jump is no branch, so its successor keeps a dead argument": """
        "lo.jump"(%a)[^next] : (i32) -> () ^next(%x: i32):""",
}

USE_A, USE_C = '"lo.op"(%a) : (i32) -> ()', '"lo.op"(%c) : (i32) -> ()'
MERGING = {
    "cond_br passes a new operand to merged blocks": f"""
        %c = "lo.op"() : () -> i32  {_arms(USE_A, USE_C)}""",
    "ops with equal properties are merged": _arms(*['"lo.op"() <{n = 1 : i32}> : () -> ()'] * 2),
    "ops with different properties are not merged": _arms(
        '"lo.op"() <{n = 1 : i32}> : () -> ()', '"lo.op"() <{n = 2 : i32}> : () -> ()'
    ),
    "cond_brs with equal segments are merged": _arms(_leave("1, 0, 0"), _leave("1, 0, 0")),
}

TWINS = """
    %0 = "lo.pure"(%a) <{n = 1 : i32}> : (i32) -> i32
    %1 = "lo.pure"(%a) <{n = 1 : i32}> : (i32) -> i32
    %2 = "lo.pure"(%a) <{n = 2 : i32}> : (i32) -> i32
    %3 = "lo.op"(%a) : (i32) -> i32
    %4 = "lo.op"(%a) : (i32) -> i32
    "lo.op"(%0, %1, %2, %3, %4) : (i32, i32, i32, i32, i32) -> ()"""


def probes() -> Iterator[Probe]:
    for level, bodies in ("normal", DEAD_ARGUMENTS), ("aggressive", MERGING):
        for feature, body in bodies.items():
            case = Case(driver="greedy", ir=program(body))
            yield Probe(feature, case, {"simplify": level}, frozenset({waivers.DEAD_ARGUMENTS}))
    yield Probe("CSE compares ops", Case(driver="greedy", ir=program(TWINS)), {"cse": True})
    yield from _segments_in_patterns()
    yield _clone()


def _segments_in_patterns() -> Iterator[Probe]:
    """However an adapter stores the sizes, a case sees them as the attribute `segments`."""
    guards = (lang.HasAttribute("segments", "array<i32: 1, 1, 1>"),)
    forwarded = ref.Pick(ADAPTOR, 1), ref.Pick(ADAPTOR, 2)
    modify = lang.Modify(
        attributes={"segments": "array<i32: 0, 1, 1>"},
        properties={"kept": None},
        operands=forwarded,
    )
    rewrites: dict[str, tuple[lang.Step, ...]] = {
        "cond_br is created like another": (
            lang.Create("lo.cond_br", (ADAPTOR,), like=ref.ROOT),
            DONE,
        ),
        "cond_br is modified": (modify,),
        "cond_br loses a segment's operand": (lang.EraseOperands((0,)),),
        "cond_br is restored by a rollback": (modify, lang.Fail()),
    }
    for feature, steps in rewrites.items():
        patterns = (lang.Pattern("p", "hi.cond_br", steps, guards),)
        if lang.Fail() in steps:
            case = Case(
                driver="conversion", ir=program(BRANCH), patterns=patterns, target=LOWER_IS_LEGAL
            )
            yield Probe(feature, case, {"rollback": True})
        else:
            yield Probe(feature, Case(driver="greedy", ir=program(BRANCH), patterns=patterns))


def _clone() -> Probe:
    body = f"""
        %0 = "mid.func"() <{{kept = 2 : i32}}> ({{
        ^first(%p: i32, %q: i64): {BRANCH.replace("%a", "%p").replace("%b", "%q")}
          "lo.yield"() : () -> ()
        }}) : () -> i32
        "hi.op"(%0) : (i32) -> ()"""
    patterns = (lang.Pattern("p", "hi.op", (lang.Clone(DEFINER), DONE)),)
    case = Case(driver="greedy", ir=program(body), patterns=patterns)
    return Probe("a clone keeps properties and segments", case)
