"""The steps that convert the block arguments in the root's regions."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Value
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion.draft import BOUND, Draft
from strategies.conversion.features import same_width


def convert(draft: Draft, owner: ref.OpRef) -> None:
    """Perhaps convert the regions, which `owner` holds at this point."""
    if "signatures" not in draft.features or "types" not in draft.features:
        return
    for index, region in enumerate(draft.example.regions):
        # A checked branch would have to change along with its successor.
        blocks = len(region.blocks) if "jumps" in draft.features else min(len(region.blocks), 1)
        if not blocks:
            continue
        if owner is ref.ROOT and (draft.row.chance(60) or blocks < len(region.blocks)):
            _convert_block(draft, ref.Body(region=index, index=draft.row.below(blocks)))
        elif blocks == len(region.blocks) and not (_may_fail_late(draft) or _may_repeat(draft)):
            draft.add(lang.ConvertRegionTypes(owner, index))


def _may_fail_late(draft: Draft) -> bool:
    return "no-rollback" in draft.features and None in draft.rules.rules.values()


def _may_repeat(draft: Draft) -> bool:
    return "reconverting" in draft.features and not draft.rules.gives_legal_types()


def sync_function_type(draft: Draft, op: ref.OpRef) -> None:
    converts = (lang.ConvertSignature, lang.ConvertRegionTypes)
    changed = any(isinstance(step, converts) for step in draft.steps)
    if changed and draft.kind == "func" and draft.example.regions[0].blocks:
        draft.add(lang.Modify(op, sync_function_type=True))


def _convert_block(draft: Draft, block: ref.Body) -> None:
    arguments = draft.example.regions[block.region].blocks[block.index].arguments
    draft.guard_types(ref.Arguments(block), arguments)
    fates = tuple(_fate(draft, block, argument) for argument in arguments)
    appended = (draft.row.pick(dialect.SCALARS),) if draft.row.chance(20) else ()
    draft.add(lang.ConvertSignature(block, fates, appended))


def _fate(draft: Draft, block: ref.Body, argument: Value) -> lang.Retype | lang.Remap:
    choices = ["convert", "convert", "keep", "retype"]
    if not draft.keep_meaning:
        choices += ["drop", "remap", *(["expand", "remap-to-n"] * ("one-to-n" in draft.features))]
    converted = draft.rules.convert(argument.type)
    match draft.row.pick(choices):
        case "convert" if converted is not None:
            return lang.Retype(converted)
        case "retype":
            return lang.Retype((same_width(draft.row, argument.type),))
        case "drop":
            return lang.Retype()
        case "expand":
            return lang.Retype((argument.type, "i16"))
        case "remap":
            return lang.Remap((_fresh_value(draft, block, (converted or (argument.type,))[0]),))
        case "remap-to-n":
            return lang.Remap(tuple(_fresh_value(draft, block, type) for type in ("i16", "f32")))
    return lang.Retype((argument.type,))


def _fresh_value(draft: Draft, block: ref.BlockRef, type: str) -> ref.Values:
    return ref.Results(draft.create(lang.Create("lo.pure", types=(type,), at=ref.Start(block))))


def bind_argument(draft: Draft) -> bool:
    """A template: new values stand for an argument, which stays in its block."""
    blocks = draft.example.regions[0].blocks if draft.example.regions else []
    arguments = blocks[0].arguments if blocks else []
    if not arguments or draft.keep_meaning or "replace-uses" not in draft.features:
        return False
    draft.guard_types(ref.Arguments(ref.Body()), arguments)
    argument = draft.row.pick(arguments)
    types = draft.rules.convert(argument.type) or (argument.type,)
    values = tuple(_fresh_value(draft, ref.Body(), type) for type in types)
    draft.add(lang.ReplaceUses(ref.Pick(ref.Arguments(ref.Body()), argument.index), values))
    draft.add(lang.Modify(attributes={BOUND: "unit"}))
    draft.mark_done()
    return True
