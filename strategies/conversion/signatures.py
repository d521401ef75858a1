"""The steps that convert the block arguments in the root's regions."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Value
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion.converters import same_width
from strategies.conversion.pattern_builder import BOUND, PatternBuilder


def convert(build: PatternBuilder, owner: ref.OpRef) -> None:
    """Perhaps convert the regions, which `owner` holds at this point."""
    if "signatures" not in build.features or "types" not in build.features:
        return
    for index, region in enumerate(build.example.regions):
        # A checked branch would have to change along with its successor.
        blocks = len(region.blocks) if "jumps" in build.features else min(len(region.blocks), 1)
        if not blocks:
            continue
        if owner is ref.ROOT and (build.draw.chance(60) or blocks < len(region.blocks)):
            _convert_block(build, ref.Body(region=index, index=build.draw.below(blocks)))
        elif blocks == len(region.blocks) and not (_may_fail_late(build) or _may_repeat(build)):
            build.add(lang.ConvertRegionTypes(owner, index))


def _may_fail_late(build: PatternBuilder) -> bool:
    return "no-rollback" in build.features and build.rules.can_fail()


def _may_repeat(build: PatternBuilder) -> bool:
    return "reconverting" in build.features and not build.rules.gives_legal_types()


def sync_function_type(build: PatternBuilder, op: ref.OpRef) -> None:
    changed = any(step.effects.converts for step in build.steps)
    if changed and "function_type" in build.example.properties and build.example.regions[0].blocks:
        build.add(lang.Modify(op, sync_function_type=True))


def _convert_block(build: PatternBuilder, block: ref.Body) -> None:
    arguments = build.example.regions[block.region].blocks[block.index].arguments
    build.guard_types(ref.Arguments(block), arguments)
    fates = tuple(_fate(build, block, argument) for argument in arguments)
    appended = (build.draw.pick(dialect.SCALARS),) if build.draw.chance(20) else ()
    build.add(lang.ConvertSignature(block, fates, appended))


def _fate(build: PatternBuilder, block: ref.Body, argument: Value) -> lang.Retype | lang.Remap:
    choices = ["convert", "convert", "keep", "retype"]
    if not build.keep_meaning:
        choices += ["drop", "remap", *(["expand", "remap-to-n"] * ("one-to-n" in build.features))]
    converted = build.rules.convert_value(argument)
    match build.draw.pick(choices):
        case "convert" if converted is not None:
            return lang.Retype(converted)
        case "retype":
            return lang.Retype((same_width(build.draw, argument.type),))
        case "drop":
            return lang.Retype()
        case "expand":
            return lang.Retype((argument.type, "i16"))
        case "remap":
            return lang.Remap((_fresh_value(build, block, (converted or (argument.type,))[0]),))
        case "remap-to-n":
            return lang.Remap(tuple(_fresh_value(build, block, type) for type in ("i16", "f32")))
    return lang.Retype((argument.type,))


def _fresh_value(build: PatternBuilder, block: ref.BlockRef, type: str) -> ref.Values:
    return ref.Results(build.create(lang.Create("lo.pure", types=(type,), at=ref.Start(block))))


def bind_argument(build: PatternBuilder) -> bool:
    """A template: new values stand for an argument, which stays in its block."""
    blocks = build.example.regions[0].blocks if build.example.regions else []
    arguments = blocks[0].arguments if blocks else []
    if not arguments or build.keep_meaning or "replace-uses" not in build.features:
        return False
    build.guard_types(ref.Arguments(ref.Body()), arguments)
    argument = build.draw.pick(arguments)
    types = build.rules.convert_value(argument) or (argument.type,)
    values = tuple(_fresh_value(build, ref.Body(), type) for type in types)
    old = ref.Pick(ref.Arguments(ref.Body()), argument.index)
    if {"some-uses", "no-rollback"} <= build.features:
        users = tuple(dict.fromkeys(user.name for user in argument.users()[::2]))
        build.add(lang.ReplaceUsesIf(old, values, users))
    else:
        build.add(lang.ReplaceUses(old, values))
    build.add(lang.Modify(attributes={BOUND: "unit"}))
    build.mark_done()
    return True
