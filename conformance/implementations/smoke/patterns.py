"""Probes of the pattern language. Each has one pattern, whose root is the `hi` op."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.implementations.smoke.probe import LOWER_DIALECTS, Probe, program
from refmodel.case import Case, Driver, Legality, Target
from refmodel.ir.traits import FUNC
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter

BOTH: tuple[Driver, ...] = ("greedy", "conversion")
GREEDY, CONVERSION = BOTH[:1], BOTH[1:]

OPERANDS, ADAPTOR = ref.Operands(), ref.Adaptor()
DEFINER = ref.Definer(OPERANDS)
NEW = ref.Results(ref.Created(0))
RENAME = (
    lang.Create("lo.op", (ADAPTOR,), (ref.TypesOf(ref.Results()),), like=ref.ROOT),
    lang.Replace((NEW,)),
)
DONE = lang.Replace()  # Removes a root that has no results.

LONE = '"hi.op"(%a, %b) <{kept = 1 : i32}> {tag = 1 : i32} : (i32, i64) -> ()'
USED = '%0 = "hi.op"(%a) : (i32) -> i32  "lo.op"(%0) {tag = 2 : i32} : (i32) -> ()'
AMID = f'"lo.op"() {{tag = 2 : i32}} : () -> ()  {LONE}  "lo.op"() {{tag = 3 : i32}} : () -> ()'
AFTER_REGION = """
    %0 = "mid.func"() ({
    ^first(%x: i32): "lo.op"(%x) : (i32) -> ()  "lo.jump"()[^second] : () -> ()
    ^second: "lo.jump"()[^third] {tag = 2 : i32} : () -> ()
    ^third: "lo.yield"() : () -> ()
    }) {tag = 3 : i32} : () -> i32
    "hi.op"(%0) : (i32) -> ()"""
AFTER_BLOCK = """
    %0 = "mid.func"() ({ ^only(%x: i32, %y: i64): "lo.yield"() : () -> () }) : () -> i32
    "hi.op"(%0) : (i32) -> ()"""
AFTER_GRAPH = """
    %0 = "mid.graph"() ({ ^only(%x: i32): "lo.op"(%x) : (i32) -> () }) : () -> i32
    "hi.op"(%0, %a) : (i32, i32) -> ()"""
AFTER_ILLEGAL = """
    %0 = "mid.func"() ({ "hi.pure"() : () -> ()  "lo.yield"() : () -> () }) : () -> i32
    "hi.op"(%0) : (i32) -> ()"""
FUNCTION = """
    "builtin.module"() ({
      "func.func"() <{function_type = (i64) -> i64, sym_name = "f"}> ({
      ^only(%x: i64): "lo.yield"() : () -> ()
      }) : () -> ()
    }) : () -> ()"""
INNER = ref.Body(DEFINER)

CONVERTER = Converter({"i64": ("f64",)})


def probes() -> Iterator[Probe]:
    yield from _steps()
    yield from _block_steps()
    yield from _driver_steps()
    yield from _guards()
    yield from _references()


def _probe(
    feature: str,
    body: str,
    *steps: lang.Step,
    guards: Sequence[lang.Guard] = (),
    drivers: Sequence[Driver] = BOTH,
    root: str = "hi.op",
    ops: dict[str, Legality] | None = None,
    converter: Converter | None = None,
) -> Iterator[Probe]:
    for driver in drivers:
        case = Case(
            driver=driver,
            ir=program(body),
            patterns=(lang.Pattern("p", root, steps, tuple(guards)),),
            target=Target(ops or {}, LOWER_DIALECTS),
            converter=converter or Converter(),
        )
        yield Probe(feature, case)


def _steps() -> Iterator[Probe]:
    yield from _probe("step replace", USED, lang.Replace((ADAPTOR,)))
    yield from _probe("step erase", LONE, lang.Erase(), drivers=(*BOTH, "walk"))
    yield from _probe("step fail", LONE, lang.Fail())
    entries = {"tag": "5 : i32", "flag": "unit"}
    create = lang.Create("lo.func", types=("f32",), attributes=entries, regions=2)
    yield from _probe("step create", LONE, create, DONE)
    create = lang.Create("lo.op", like=ref.ROOT, properties={"more": "2 : i32"})
    yield from _probe("step create, with `like`", LONE, create, DONE)
    yield from _probe("step clone", AFTER_REGION, lang.Clone(DEFINER), DONE)
    yield from _probe("step move_op", AFTER_BLOCK, lang.MoveOp(_end(), DEFINER), DONE)
    uses = lang.ReplaceUses(ref.Pick(ref.Arguments(INNER)), (ref.Pick(ADAPTOR, 1),))
    yield from _probe("step replace_uses", AFTER_GRAPH, uses, DONE)
    some = lang.ReplaceUsesIf(uses.value, uses.values, ("lo.op",))
    yield from _probe("step replace_uses_if", AFTER_GRAPH, some, DONE, drivers=GREEDY)
    others = lang.ReplaceUsesExcept(uses.value, uses.values, ref.Last(INNER))
    yield from _probe("step replace_uses_except", AFTER_GRAPH, others, DONE, drivers=GREEDY)
    detached = lang.Create("lo.op", detached=True)
    yield from _probe("step insert", AMID, detached, lang.Insert(ref.Created(0), _end()), DONE)
    yield from _probe("an op that is never inserted", LONE, detached, lang.Fail())
    zero = lang.Create("lo.const", types=("i32",), properties={"value": "0 : i32"})
    folded = lang.CreateOrFold("lo.add", (ADAPTOR, NEW), ("i32",))
    yield from _probe("step create_or_fold", USED, zero, folded, lang.Replace((ref.Produced(1),)))
    several = lang.ReplaceWithMultiple((ref.Group((ADAPTOR,)),))
    yield from _probe("step replace_with_multiple", USED, several, drivers=CONVERSION)
    modify = lang.Modify(
        attributes={"done": "unit", "tag": None},
        properties={"kept": None, "added": "2 : i32"},
        operands=(ref.Pick(OPERANDS, 1),),
    )
    until_done = {"hi.op": Legality("dynamic", "done")}
    tagged = [lang.HasAttribute("tag")]
    yield from _probe("step modify", LONE, modify, guards=tagged, ops=until_done)
    fewer = lang.EraseOperands((0,)), lang.Modify(attributes={"done": "unit", "tag": None})
    yield from _probe("step erase_operands", LONE, *fewer, guards=tagged, ops=until_done)
    modify = lang.Modify(DEFINER, sync_function_type=True)
    yield from _probe("step modify, with `sync_function_type`", AFTER_BLOCK, modify, DONE)
    yield from _probe("step modify, with `cancel`", LONE, lang.Modify(cancel=True), DONE)


def _end() -> ref.Place:
    return ref.Before(ref.Last(ref.BlockOf()))


def _block_steps() -> Iterator[Probe]:
    new, second, third = ref.CreatedBlock(0), ref.Body(DEFINER, 0, 1), ref.Body(DEFINER, 0, 2)
    entry = lang.CreateBlock(before=INNER, types=("f32",))
    jump = lang.Create("lo.jump", successors=(second,), at=ref.End(new))
    yield from _probe("step create_block", AFTER_BLOCK, entry, jump, DONE)
    onward = lang.Create("lo.jump", successors=(INNER,), at=ref.End(new))
    detached = lang.CreateBlock(detached=True), onward
    placed = lang.MoveBlock(new, INNER)
    yield from _probe("step create_block, with `detached`", AFTER_BLOCK, *detached, placed, DONE)
    yield from _probe("step erase_block", AFTER_BLOCK, lang.EraseBlock(INNER), DONE)
    split = lang.SplitBlock(ref.Before(ref.Last(INNER)))
    jump = lang.Create("lo.jump", successors=(new,), at=ref.End(INNER))
    yield from _probe("step split_block", AFTER_BLOCK, split, jump, DONE)
    inline = lang.InlineBlock(INNER, (ref.Pick(ADAPTOR, 1),))
    yield from _probe("step inline_block", AFTER_GRAPH, inline, DONE)
    yield from _probe("step move_block", AFTER_REGION, lang.MoveBlock(third, second), DONE)
    holder, inline_region = (
        lang.Create("lo.func", regions=2),
        lang.InlineRegion(DEFINER, into=ref.Created(0), into_region=1),
    )
    yield from _probe("step inline_region", AFTER_REGION, holder, inline_region, DONE)
    clone_region = lang.CloneRegion(DEFINER, into=ref.Created(0), into_region=1)
    yield from _probe("step clone_region", AFTER_REGION, holder, clone_region, DONE)
    signature = lang.ConvertSignature(INNER, (lang.Retype(("f32",)), lang.Retype()), ("i16",))
    yield from _probe("step convert_signature", AFTER_BLOCK, signature, DONE, drivers=CONVERSION)
    remap = lang.ConvertSignature(INNER, (lang.Remap((ref.Pick(ADAPTOR, 1),)),))
    yield from _probe(
        "step convert_signature, with `remap`", AFTER_GRAPH, remap, DONE, drivers=CONVERSION
    )
    remap = lang.ConvertSignature(INNER, (lang.Remap((ref.Pick(ADAPTOR, 1),) * 2),))
    yield from _probe(
        "step convert_signature, with `remap` to two values",
        AFTER_GRAPH.replace('"lo.op"(%x) : (i32)', '"lo.op"() : ()'),
        remap,
        DONE,
        drivers=CONVERSION,
    )
    steps = lang.ConvertRegionTypes(DEFINER), DONE
    chained = Converter({"i64": ("f64",), "f64": ("f32",)})
    for detail, converter in {"": CONVERTER, ", to a type that converts again": chained}.items():
        name = f"step convert_region_types{detail}"
        yield from _probe(name, AFTER_BLOCK, *steps, drivers=CONVERSION, converter=converter)


def _driver_steps() -> Iterator[Probe]:
    """Steps that ask the conversion driver to do a part of its own work."""
    remapped = lang.GetRemapped((OPERANDS,)), lang.Create("lo.op", (ref.Produced(0),)), DONE
    yield from _probe("step get_remapped", LONE, *remapped, drivers=CONVERSION)
    illegal = {"hi.pure": Legality("illegal")}
    for step in lang.Legalize(DEFINER), lang.LegalizeRegion(DEFINER):
        for probe in _probe(f"step {step.tag()}", AFTER_ILLEGAL, step, DONE, drivers=CONVERSION):
            erase = lang.Pattern("q", "hi.pure", (lang.Erase(),))
            target, patterns = Target(illegal, LOWER_DIALECTS), (*probe.case.patterns, erase)
            yield Probe(probe.feature, replace(probe.case, target=target, patterns=patterns))
    yield from _probe(
        "step convert_function",
        FUNCTION,
        lang.ConvertFunction(),
        drivers=CONVERSION,
        root=FUNC,
        ops={FUNC: Legality("dynamic", types=("signature",))},
        converter=CONVERTER,
    )
    kernel = FUNCTION.replace(FUNC, "hi.kernel").replace(', sym_name = "f"', "")
    yield from _probe(
        "step convert_function, on a kernel",
        kernel,
        lang.ConvertFunction(),
        drivers=CONVERSION,
        root="hi.kernel",
        ops={"hi.kernel": Legality("dynamic", types=("signature",))},
        converter=CONVERTER,
    )


def _guards() -> Iterator[Probe]:
    """Each guard holds of some of these ops, and not of the others."""
    body = """
        %0 = "mid.func"() ({ "lo.yield"() : () -> () }, {}) : () -> i32
        %1 = "lo.func"() ({}, {}) : () -> i64
        %2 = "hi.op"(%0) {tag = 1 : i32} : (i32) -> i32
        %3 = "hi.op"(%1) <{tag = 2 : i32}> : (i64) -> i32
        %4 = "hi.op"(%a) : (i32) -> i32
        "lo.op"(%3) : (i32) -> ()"""
    guards: dict[str, lang.Guard] = {
        "named": lang.Named(("lo.op", "mid.func"), DEFINER),
        "has_attribute": lang.HasAttribute("tag"),
        "has_attribute, with `value`": lang.HasAttribute("tag", "2 : i32"),
        "has_blocks": lang.HasBlocks((1, 0), DEFINER),
        "same_types": lang.SameTypes((ref.TypesOf(OPERANDS),), ("i64",)),
        "overlap": lang.Overlap(OPERANDS, ref.Arguments(ref.BlockOf())),
        "not": lang.Not(lang.Named(("mid.func",), DEFINER)),
    }
    for name, guard in guards.items():
        yield from _probe(f"guard {name}", body, *RENAME, guards=[guard])
    unused = lang.Unused(ref.Results())
    yield from _probe("guard unused", body, *RENAME, guards=[unused], drivers=GREEDY)


def _references() -> Iterator[Probe]:
    """Each reference shows in an op that the pattern creates."""
    second = ref.Pick(OPERANDS, 1)
    both = ref.Group((OPERANDS,))
    values: dict[str, ref.Values] = {
        "operands": OPERANDS,
        "adaptor": ADAPTOR,
        "arguments, block_of": ref.Arguments(ref.BlockOf()),
        "pick": second,
        "member": ref.Member(both, 1),
        "group": ref.Pick(both, 0),
        "regroup": ref.Pick(ref.Regroup(both, ref.TypesOf(OPERANDS)), 1),
    }
    ops: dict[str, ref.OpRef] = {
        "definer": DEFINER,
        "parent": ref.Parent(),
        "last": ref.Last(ref.BlockOf()),
    }
    for name, operands in values.items():
        yield from _probe(f"reference {name}", LONE, lang.Create("lo.op", (operands,)), DONE)
    for name, op in ops.items():
        yield from _probe(f"reference {name}", AFTER_REGION, lang.Create("lo.op", like=op), DONE)
    yield from _probe("reference created, results, types_of", USED, *RENAME)
    like_user = lang.Create("lo.op", like=ref.User())
    yield from _probe("reference user", USED, like_user, lang.Replace((ADAPTOR,)), drivers=GREEDY)
    converted = lang.Create("lo.op", types=(ref.Converted(OPERANDS),))
    yield from _probe(
        "reference converted", LONE, converted, DONE, drivers=CONVERSION, converter=CONVERTER
    )
    places: dict[str, tuple[str, ref.Place]] = {
        "before": (AFTER_BLOCK, ref.Before(DEFINER)),
        "after": (AMID, ref.After()),
        "start": (AMID, ref.Start(ref.BlockOf())),
        "end, body": (AFTER_GRAPH, ref.End(INNER)),
        "successor": (AFTER_REGION, ref.Start(ref.Successor(ref.Last(INNER)))),
    }
    twice = lang.Create("lo.op", at=_end()), lang.Create("lo.func", at=ref.Here())
    yield from _probe("reference here", AMID, *twice, DONE)
    for name, (body, place) in places.items():
        yield from _probe(f"reference {name}", body, lang.Create("lo.op", at=place), DONE)
