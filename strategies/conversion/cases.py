"""Generates a conversion case: first the IR, then a target and patterns that fit it."""

from __future__ import annotations

from msgspec.structs import replace

from refmodel import dialect
from refmodel.capabilities import optional
from refmodel.case import Case, Claim, ConversionConfig, Legality, Target
from refmodel.ir.core import Operation, types_of
from refmodel.ir.printer import print_op
from refmodel.ir.traits import CAST, MODULE, traits
from refmodel.patterns.converter import Converter
from strategies.choices import Choices, Drawn, Profile, Stream
from strategies.conversion import functions
from strategies.conversion.converters import draw_converter, draw_types
from strategies.conversion.features import Features, config_of, draw_features
from strategies.conversion.pattern_builder import CYCLIC, DONE
from strategies.conversion.patterns import DEAD_END, PatternSet
from strategies.programs import Shape, build_program

LEGAL, ILLEGAL = Legality("legal"), Legality("illegal")
IF_TYPES_ARE_LEGAL = Legality("dynamic", types=("operands", "results"))
SHAPE = ("regions", "graphs", "blocks", "unreachable", "cycles", "jumps", "wide")


def generate(choices: Choices, profile: Profile) -> Drawn:
    features = draw_features(choices, profile)
    types = draw_types(choices.named("types"), features)
    converter = draw_converter(choices.named("converter"), features, types)
    module = build_program(choices, _shape(features, types, profile))
    if has_functions := _has_functions(features, converter):
        functions.make_real(choices.named("functions"), module, "kernels" in features)
    ops = module.walk()[1:]
    if "cycles" in features:
        _mark_cycles(ops)
    patterns = PatternSet(features, converter, profile.capabilities)
    if {"several-converters", "types"} <= features:
        patterns.other_rules = draw_converter(choices.named("other converter"), features, types)
    target = _draw_target_and_routes(choices, ops, patterns)
    if has_functions:
        target = replace(target, ops=target.ops | functions.RULES)
        patterns.patterns += functions.patterns("one-to-n" in features)
    candidates = [op for op in ops if target.ops.get(op.name) != LEGAL and _can_lower(op)]
    structural = [op for op in candidates if op.regions or op.successors]
    for draw in choices.patterns if candidates else ():
        example = draw["root"].pick((draw["structural"].chance(30) and structural) or candidates)
        patterns.add_extra(draw, example, target)
    if "any-op" in features:
        patterns.add_any_op(choices.named("any-op"))
    claims: tuple[Claim, ...] = ("terminating", "meaning-preserving")
    case = Case(
        driver="conversion",
        ir=print_op(module, ids=True),
        patterns=patterns.finished(),
        target=target,
        converter=converter,
        conversion=_draw_config(choices.named("roots"), features, module),
        listener="listener" in features,
        claims=claims if "meaning" in features else claims[:1],
    )
    return Drawn(case, module)


def _has_functions(features: Features, converter: Converter) -> bool:
    """A function, its calls and its returns are valid only if all get the same types, in one go."""
    is_uniform = converter.gives_legal_types() and not converter.sees_values()
    return {"functions", "types"} <= features and is_uniform and "roots" not in features


def _draw_config(draw: Stream, features: Features, module: Operation) -> ConversionConfig:
    """The roots are some ops of one region, in either order."""
    config = config_of(features)
    regions = [region for op in module.walk() for region in op.regions if region.ops()]
    if "roots" not in features or not regions:
        return config
    ops, share = draw.pick([*regions, *regions[1:2] * 2]).ops(), draw.pick((100, 60, 35))
    ids = [op.id for op in ops if draw.chance(share)] or [ops[0].id]
    return replace(config, ops=tuple(ids[::-1] if draw.chance(50) else ids))


def _shape(features: Features, types: tuple[str, ...], profile: Profile) -> Shape:
    kinds = ["op", "op", "pure", "copy"]
    low_constants = {"constant", "low-constants"} <= features
    kinds += ["const", "const"] * ("folders" in features and not low_constants)
    kinds += ["add", "add"] * ("folders" in features)
    kinds += ["unguarded_add", "carrying_add"] * ({"folders", "adders"} <= features)
    kinds += ["carrying_add"] * 2 * ({"constant", "adders"} <= features)
    kinds += ["copy"] * ("forwarding" in features) + ["cast"] * ("casts" in features)
    kinds += ["repack"] * 3 * ("tuples" in features)
    kinds += ["unregistered"] * ("unregistered" in features)
    tuples = tuple(type for type in types if dialect.PARTS.get(type))
    return Shape(
        types=types + tuples * 2 * ("staged" in features),
        kinds=tuple(kinds),
        dialects=("hi", "hi", "hi", "mid", "lo") if "mixed-dialects" in features else ("hi",),
        capabilities=profile.capabilities,
        isolated="regions" in features,
        top_level="top-level" in features,
        foldable="constant" in features,
        low_constants=low_constants,
        **{name: name in features for name in SHAPE},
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
    """Not an unregistered op: no test op can have both its regions and its place in a block."""
    return dialect.kind_of(op.name) not in (None, "kernel") or op.name == CAST


def _draw_target_and_routes(choices: Choices, ops: list[Operation], patterns: PatternSet) -> Target:
    features, draw = patterns.features, choices.named("target")
    dialects = {"lo": LEGAL} | {
        name: ILLEGAL for name in ("hi", "mid") if not draw[name].chance(15)
    }
    if "dynamic-dialect" in features and "renames" not in features:
        dialects["hi"] = IF_TYPES_ARE_LEGAL
    rules = {MODULE: LEGAL}
    if "casts" in features and draw["casts"].chance(50):
        rules[CAST] = LEGAL
    if "unknown" not in features and optional.UNREGISTERED_OPS in patterns.supported:
        dialects["unreg"] = LEGAL
    if "recursive" in features:
        kinds = [kind for op in ops if op.regions and (kind := dialect.kind_of(op.name))]
        name = f"{draw.pick(['lo', 'mid'])}.{draw.pick(kinds or ['scope'])}"
        rules[name] = Legality("legal", recursive=True)
    if "dynamic" in features and draw["dynamic"].chance(12):
        rules["lo.op"] = IF_TYPES_ARE_LEGAL
    examples = {_likeness(op): op for op in ops if _can_lower(op) and op.name[:3] != "lo."}
    doomed = _draw_doomed(draw["doomed"], ops) if "doomed" in features and ops else None
    edits = optional.CONVERSION_EDITS in patterns.supported
    updates = edits and optional.IN_PLACE_LEGALIZATION in patterns.supported
    for example in examples.values():
        route = choices.named("routes")[dialect.kind_of(example.name)]
        rule = _draw_rule(route["rule"], features, example)
        if example.name == doomed:
            rules[example.name] = ILLEGAL
            continue
        if example.regions and not edits:  # No pattern could move its regions.
            rules[example.name] = replace(LEGAL, recursive=bool(rule and rule.recursive))
            continue
        if rule is not None:
            rules.setdefault(example.name, rule)
        patterns.add_route(route, example, updates and rule is not None and rule.attribute == DONE)
    if features & {"unknown-rule", "dynamic-dialect"}:
        rules[DEAD_END] = ILLEGAL  # Or a decoy, which need not preserve meaning, could last.
    return Target(rules, dialects, _draw_unknown(draw["unknown"], features))


def _draw_unknown(draw: Stream, features: Features) -> Legality | None:
    """As in most real lowerings, an op that no rule lists may be legal if its types are."""
    rules = Legality("dynamic"), IF_TYPES_ARE_LEGAL
    return draw.pick(rules) if "unknown-rule" in features else None


def _draw_doomed(draw: Stream, ops: list[Operation]) -> str:
    """An op that gets no pattern. It comes late, so that much is rolled back, or it may fold."""
    foldable = [op for op in ops if dialect.kind_of(op.name) in dialect.ADDERS]
    return draw.pick(draw.pick([ops[-3:], foldable or ops])).name


def _likeness(op: Operation) -> tuple[object, ...]:
    """Ops with the same likeness can be lowered by the same patterns."""
    blocks = [[v.type for v in block.arguments] for r in op.regions for block in r.blocks]
    fixed = op.results[0].type if traits(op).results else None
    if dialect.kind_of(op.name) == "copy" and len(op.operands) != len(op.results):
        fixed = str([types_of(op.operands), types_of(op.results)])
    return op.name, fixed, str(blocks), *(len(region.blocks) for region in op.regions)


def _draw_rule(draw: Stream, features: Features, example: Operation) -> Legality | None:
    """The target's rule for this op, or None if the rule for its dialect is to apply."""
    choice = draw.pick(["dialect"] * 4 + ["illegal", "legal", "legal", "done", "done", "types"])
    recursive = draw.chance(50) and "recursive" in features and bool(example.regions)
    if choice in ("illegal", "legal"):
        return ILLEGAL if choice == "illegal" else Legality("legal", recursive=recursive)
    if choice == "dialect" or "dynamic" not in features or "renames" in features:
        return None
    if choice == "done":
        return Legality("dynamic", attribute=DONE, recursive=recursive)
    return Legality("dynamic", types=("operands", "results", "arguments"), recursive=recursive)
