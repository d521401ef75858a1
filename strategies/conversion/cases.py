"""Decodes choices into a whole conversion case."""

from __future__ import annotations

from typing import Literal

from refmodel import dialect
from refmodel.case import Case, Claim, ConversionConfig, Legality, Target
from refmodel.ir.core import Operation, types_of
from refmodel.ir.printer import print_op
from strategies.choices import Choices, Profile, Row
from strategies.conversion.draft import CYCLIC, DONE
from strategies.conversion.features import Features, draw_converter, draw_features, draw_types
from strategies.conversion.patterns import PatternSet
from strategies.programs import Shape, build_program

LEGAL, ILLEGAL = Legality("legal"), Legality("illegal")

# Each part of a case reads its own stretch of the header, so that changing one leaves the rest.
_PROGRAM, _FEATURES, _TYPES, _TARGET, _ROUTES = 0, 16, 56, 96, 112
_ROUTE_BYTES = 10
_ROUTE_SLOTS = [*dialect.KINDS][:12]


def decode(choices: Choices, profile: Profile) -> Case:
    header = choices.header
    features = draw_features(Row(header[_FEATURES:]), profile)
    type_row = Row(header[_TYPES:_TARGET])
    types = draw_types(type_row, features)
    converter = draw_converter(type_row, features, types)
    module = build_program(Row(header[_PROGRAM:]), choices.ops, _shape(features, types))
    ops = module.walk()[1:]
    if "cycles" in features:
        _mark_cycles(ops)
    patterns = PatternSet(features, converter, profile.capabilities)
    target = _draw_target_and_routes(header, ops, patterns)
    candidates = [op for op in ops if target.ops.get(op.name) != LEGAL and _can_lower(op)]
    structural = [op for op in candidates if op.regions or op.successors]
    for data in choices.patterns if candidates else ():
        row = Row(data)
        example = row.pick(structural if row.chance(30) and structural else candidates)
        patterns.add_extra(row, example, target)
    if "any-op" in features:
        patterns.add_any_op(Row(header[_TARGET + 8 :]))
    claims: tuple[Claim, ...] = ("terminating", "meaning-preserving")
    return Case(
        driver="conversion",
        ir=print_op(module, ids=True),
        patterns=patterns.finished(),
        target=target,
        converter=converter,
        conversion=_config(features),
        listener="listener" in features,
        claims=claims if "meaning" in features else claims[:1],
    )


def _shape(features: Features, types: tuple[str, ...]) -> Shape:
    kinds = ["op", "op", "pure", "copy"]
    kinds += ["const", "const", "add", "add"] * ("folders" in features)
    kinds += ["copy"] * ("forwarding" in features) + ["cast"] * ("casts" in features)
    kinds += ["repack"] * 3 * ("tuples" in features)
    kinds += ["unregistered"] * ("unregistered" in features)
    return Shape(
        types=types,
        kinds=tuple(kinds),
        dialects=("hi", "hi", "hi", "mid", "lo") if "mixed-dialects" in features else ("hi",),
        regions="regions" in features,
        isolated="regions" in features,
        graphs="graphs" in features,
        blocks="blocks" in features,
        unreachable="unreachable" in features,
        cycles="cycles" in features,
        jumps="jumps" in features,
        top_level="top-level" in features,
    )


def _mark_cycles(ops: list[Operation]) -> None:
    """Mark each op that uses a value from further on, itself or through an op within it."""
    position = {op: index for index, op in enumerate(ops)}
    for user in ops:
        for definer in filter(None, (operand.defining_op for operand in user.operands)):
            around = list(user.ancestors())
            if position[definer] > position[user] or definer in around:
                for op in around:
                    op.attributes[CYCLIC] = "unit"
                    if op.region is definer.region:
                        break


def _can_lower(op: Operation) -> bool:
    """An unregistered op may be a terminator, or have regions, where no test op could."""
    return dialect.kind_of(op.name) is not None or op.name == dialect.CAST


def _draw_target_and_routes(header: bytes, ops: list[Operation], patterns: PatternSet) -> Target:
    features, row = patterns.features, Row(header[_TARGET:])
    dialects = {"lo": LEGAL} | {name: ILLEGAL for name in ("hi", "mid") if not row.chance(15)}
    rules = {dialect.MODULE: LEGAL}
    if "casts" in features and row.chance(50):
        rules[dialect.CAST] = LEGAL
    if "unknown" not in features:
        dialects["unreg"] = LEGAL
    if "recursive" in features:
        kinds = [kind for op in ops if op.regions and (kind := dialect.kind_of(op.name))]
        name = f"{row.pick(['lo', 'mid'])}.{row.pick(kinds or ['scope'])}"
        rules[name] = Legality("legal", recursive=True)
    if "dynamic" in features and row.chance(12):
        rules["lo.op"] = Legality("dynamic", types=("operands", "results"))
    examples = {_likeness(op): op for op in ops if _can_lower(op) and op.name[:3] != "lo."}
    doomed = _draw_doomed(row, ops) if "doomed" in features and ops else None
    for example in examples.values():
        kind = dialect.kind_of(example.name)
        start = _ROUTES + _ROUTE_BYTES * (_ROUTE_SLOTS.index(kind) if kind else len(_ROUTE_SLOTS))
        route = Row(header[start:] + header)
        rule = _draw_rule(route, features, example)
        if example.name == doomed:
            rules[example.name] = ILLEGAL
            continue
        if rule is not None:
            rules.setdefault(example.name, rule)
        patterns.add_route(route, example, in_place=rule is not None and rule.attribute == DONE)
    return Target(rules, dialects)


def _draw_doomed(row: Row, ops: list[Operation]) -> str:
    """A late failure has the most to roll back. An op with a folder may yet get away."""
    foldable = [op for op in ops if dialect.kind_of(op.name) == "add"]
    return row.pick(row.pick([ops[-3:], foldable or ops])).name


def _likeness(op: Operation) -> tuple[object, ...]:
    """Ops that are alike in this can share a route."""
    blocks = [[v.type for v in block.arguments] for r in op.regions for block in r.blocks]
    fixed = op.results[0].type if dialect.traits(op).results == 1 else None
    if dialect.kind_of(op.name) == "copy" and len(op.operands) != len(op.results):
        fixed = str([types_of(op.operands), types_of(op.results)])
    return op.name, fixed, str(blocks), *(len(region.blocks) for region in op.regions)


def _draw_rule(row: Row, features: Features, example: Operation) -> Legality | None:
    """None leaves the op to its dialect's rule."""
    choice = row.pick(["dialect"] * 4 + ["illegal", "legal", "legal", "done", "done", "types"])
    recursive = row.chance(50) and "recursive" in features and bool(example.regions)
    if choice in ("illegal", "legal"):
        return ILLEGAL if choice == "illegal" else Legality("legal", recursive=recursive)
    if choice == "dialect" or "dynamic" not in features or "renames" in features:
        return None
    if choice == "done":
        return Legality("dynamic", attribute=DONE, recursive=recursive)
    return Legality("dynamic", types=("operands", "results", "arguments"), recursive=recursive)


def _config(features: Features) -> ConversionConfig:
    mode: Literal["partial", "full", "analysis"] = "full" if "full" in features else "partial"
    folding: Literal["never", "before-patterns", "after-patterns"] = "before-patterns"
    if "late-folding" in features:
        folding = "after-patterns"
    return ConversionConfig(
        mode="analysis" if "analysis" in features else mode,
        rollback="no-rollback" not in features,
        folding="never" if "no-folding" in features else folding,
        build_materializations="keep-casts" not in features,
    )
