"""Probes of what an adapter hands to a driver: pattern fields, target, converter and config."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from conformance.implementations.smoke.dialect import sum_of
from conformance.implementations.smoke.patterns import (
    ADAPTOR,
    BOTH,
    DEFINER,
    DONE,
    LONE,
    NEW,
    RENAME,
    USED,
)
from conformance.implementations.smoke.probe import LOWER_DIALECTS, LOWER_IS_LEGAL, Probe, program
from refmodel.capabilities.waivers import DEAD_ARGUMENTS
from refmodel.case import Case, Legality, RegionRef, Target
from refmodel.ir.traits import MODULE
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter, Materializer, TypeRule

LOWER = lang.Pattern("p", "hi.op", RENAME)
NESTED = """
    "hi.op"(%a) {tag = 1 : i32} : (i32) -> ()
    "mid.func"() ({ "hi.op"() : () -> ()  "lo.yield"() : () -> () }) : () -> ()
    "hi.op"(%b) : (i64) -> ()"""
CONSTANT_SUM = sum_of("hi", 1, "%c, %c")
EQUAL_CONSTANTS = """
    %0 = "hi.const"() <{value = 1 : i32}> : () -> i32
    %1 = "hi.const"() <{value = 1 : i32}> : () -> i32
    "lo.op"(%0, %1) : (i32, i32) -> ()"""
EQUAL_BLOCKS = """
    "lo.cond_br"(%a)[^left, ^right] {segments = array<i32: 1, 0, 0>} : (i32) -> ()
    ^left: "lo.br"(%b)[^last] : (i64) -> ()
    ^right: "lo.br"(%b)[^last] : (i64) -> ()
    ^last(%unused: i64):"""


def probes() -> Iterator[Probe]:
    yield from _pattern_fields()
    yield _bounded()
    yield from _greedy_config()
    yield from _conversion_config()
    yield from _target()
    yield from _converter()


def _pattern_fields() -> Iterator[Probe]:
    better = lang.Pattern("q", "hi.op", (lang.Create("mid.op"), lang.Replace()), benefit=2)
    rootless = replace(LOWER, root=None, guards=(lang.Named(("hi.op",)),))
    for driver in BOTH:
        case = Case(driver=driver, ir=program(LONE), patterns=(LOWER,), target=LOWER_IS_LEGAL)
        patterns = LOWER, better, replace(LOWER, name="r")
        yield Probe("benefit", replace(case, patterns=patterns))
        yield Probe("a pattern without a root", replace(case, patterns=(rootless,)))
        yield Probe("listener", replace(case, listener=True))


def _bounded() -> Probe:
    """One pattern looks past a definer, and must do so twice before the other can finish."""
    body = """
        %0 = "mid.op"(%a) : (i32) -> i32  %1 = "mid.op"(%0) : (i32) -> i32
        "hi.op"(%1) : (i32) -> ()"""
    defined = lang.Named(("mid.op",), DEFINER)
    steps = lang.Create("hi.op", (ref.Operands(DEFINER),)), DONE
    look_past = lang.Pattern("q", "hi.op", steps, (defined,), bounded=True)
    # The pattern that ends in a legal op goes first, as it also would by its depth.
    patterns = look_past, replace(LOWER, guards=(lang.Not(defined),), benefit=2)
    case = Case(driver="conversion", ir=program(body), patterns=patterns, target=LOWER_IS_LEGAL)
    return Probe("a bounded pattern", case)


def _greedy_config() -> Iterator[Probe]:
    to_mid = lang.Pattern("p", "hi.op", (lang.Create("mid.op"), DONE))
    in_two_steps = to_mid, replace(LOWER, name="q", root="mid.op")
    settings: list[tuple[str, dict[str, object]]] = [
        (NESTED, {"ops": ("2",)}),
        (LONE, {"ops": ("m",)}),
        (NESTED, {"region": RegionRef("3")}),
        (NESTED, {"scope": RegionRef("3")}),
        (LONE, {"top_down": False}),
        (LONE, {"top_down": True}),
        (LONE, {"strictness": "existing-ops"}),
        (LONE, {"max_iterations": 1}),
        (LONE, {"max_rewrites": 1, "max_iterations": 1}),
        (LONE, {"max_iterations": 0}),
        (CONSTANT_SUM, {"fold": False}),
        (EQUAL_CONSTANTS, {"merge_constants": False}),
        (EQUAL_CONSTANTS, {"merge_constants": True}),
        (EQUAL_BLOCKS, {"simplify": "normal"}),
        (EQUAL_BLOCKS, {"simplify": "aggressive"}),
    ]
    for body, each in settings:
        case = Case(driver="greedy", ir=program(body), patterns=in_two_steps)
        needs = {DEAD_ARGUMENTS} if "simplify" in each else set()
        yield dataclasses.replace(_config(case, each), needs=frozenset(needs))
    unreachable = Case(driver="greedy", ir=program('"lo.yield"() : () -> () ^unreachable:'))
    yield Probe("an unreachable block is erased", unreachable, {"simplify": "normal"})


def _conversion_config() -> Iterator[Probe]:
    plain = Case(driver="conversion", ir=program(NESTED), patterns=(LOWER,), target=LOWER_IS_LEGAL)
    yield _config(plain, {"mode": "full"})
    yield _config(plain, {"mode": "analysis"})
    yield _config(plain, {"ops": ("3", "6")})
    late_failure = replace(LOWER, steps=(lang.Create("lo.op"), lang.Fail()))
    yield _config(replace(plain, patterns=(late_failure,)), {"rollback": True})
    # Only without rollback is a replaced op gone by the time that its user is matched.
    sees_new = lang.Named(("lo.op",), ref.Definer(ref.Operands()))
    chain = '%0 = "hi.op"() : () -> i32  "hi.pure"(%0) : (i32) -> ()'
    erase = lang.Pattern("q", "hi.pure", (lang.Erase(),), (sees_new,))
    yield _config(replace(plain, ir=program(chain), patterns=(LOWER, erase)), {"rollback": False})
    # A pattern can lower the first add, and only the folder the second.
    sums = """
        %c = "lo.const"() <{value = 0 : i32}> : () -> i32
        %0 = "hi.add"(%a, %c) {tag = 1 : i32} : (i32, i32) -> i32
        %1 = "hi.add"(%a, %c) : (i32, i32) -> i32"""
    tagged = replace(LOWER, root="hi.add", guards=(lang.HasAttribute("tag"),))
    for folding in "never", "before-patterns", "after-patterns":
        yield _config(replace(plain, ir=program(sums), patterns=(tagged,)), {"folding": folding})


def _config(case: Case, settings: dict[str, object]) -> Probe:
    name, value = next(iter(settings.items()))
    return Probe(f"config {name} = {msgspec.json.encode(value).decode()}", case, settings)


def _target() -> Iterator[Probe]:
    case = Case(driver="conversion", ir=program(NESTED), patterns=(LOWER,), target=LOWER_IS_LEGAL)
    rules = {
        "legal op": {"hi.op": Legality("legal")},
        "illegal op": {"mid.func": Legality("illegal")},
        "dynamic, on an attribute": {"hi.op": Legality("dynamic", "tag")},
        "recursive": {"mid.func": Legality("legal", recursive=True)},
    }
    for name, ops in rules.items():
        yield Probe(f"target {name}", replace(case, target=Target(ops, LOWER_DIALECTS)))
    untagged_are_illegal = Target({}, LOWER_DIALECTS, unknown=Legality("dynamic", "tag"))
    partly = replace(case, target=replace(untagged_are_illegal, ops={MODULE: Legality("legal")}))
    yield Probe("target for unknown ops", partly)
    target = Target({"hi.op": Legality("dynamic", types=("operands",))}, LOWER_DIALECTS)
    converter = Converter({"i64": ("f64",)})
    yield Probe("target dynamic, on types", replace(case, target=target, converter=converter))


def _converter() -> Iterator[Probe]:
    """The root is alone between a definition and a use, so each cast has only one place."""
    converted = ref.Converted(ref.Results())
    create = lang.Create("lo.op", (ADAPTOR,), (converted,))
    retype = lang.Pattern("p", "hi.op", (create, lang.Replace((NEW,))), converter=True)
    expand = replace(retype, steps=(create, lang.ReplaceWithMultiple((ref.Group((NEW,)),))))
    converter = Converter({"i32": ("f32",)}, Materializer(), Materializer())
    case = Case(
        driver="conversion",
        ir=program(USED),
        patterns=(retype,),
        target=LOWER_IS_LEGAL,
        converter=converter,
    )
    converters = {
        "materializers": converter,
        "a materializer that declines": replace(converter, source=Materializer(("i32",))),
        "a type rule that fails": replace(converter, rules={"i32": None}),
        "a second materializer": replace(
            converter, source=Materializer(("i32",), otherwise=Materializer(mark="second"))
        ),
        "type rules in order": replace(
            converter, first=(TypeRule("i32", result="declines"), TypeRule("i32", ("index",)))
        ),
        "a type rule that sees the value": replace(
            converter, first=(TypeRule("i32", ("index",), only="arguments"),)
        ),
    }
    for name, each in converters.items():
        yield Probe(name, replace(case, converter=each))
    own = replace(retype, own_converter=replace(converter, rules={"i32": ("index",)}))
    yield Probe("a pattern's own converter", replace(case, patterns=(own,)))
    one_to_two = replace(converter, rules={"i32": ("i16", "i16")})
    yield Probe("a 1:N type rule", replace(case, patterns=(expand,), converter=one_to_two))
    narrow = (replace(expand, one_to_one=True),)
    yield Probe("a 1:1 pattern", replace(case, patterns=narrow, converter=one_to_two))
    yield _config(case, {"build_materializations": False})
