"""The steps that make a pattern whole again, whatever its drawn steps have left half done."""

from __future__ import annotations

from refmodel.ir.core import Block
from refmodel.ir.traits import traits
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.composer.stage import Stage


def finish(stage: Stage) -> None:
    _place_detached_blocks(stage)
    for op, home in stage.homes.items():
        if op in dict(stage.ops()) and stage.find.op(op) in stage.find.detached:
            is_lost = stage.is_gone(stage.find.root) and home == ref.BEFORE_ROOT
            stage.add(lang.Insert(op, stage.place() if is_lost else home))
    for name, block in list(stage.blocks()):
        if _lacks_terminator(stage, block):
            tail = stage.tails.get(block)
            ending = lang.Create("lo.br", successors=(tail,), at=ref.End(name)) if tail else None
            stage.add(ending or lang.Create("lo.yield", at=ref.End(name)))
    _mend_signatures(stage)


def _place_detached_blocks(stage: Stage) -> None:
    for step, block in list(stage.find.created_blocks.items()):
        if block.region and not block.parent:
            name = ref.CreatedBlock(step)
            before = stage.one_of(stage.blocks(), lambda each: each.parent and not each.is_entry)
            stage.add(lang.MoveBlock(name, before) if before else lang.EraseBlock(name))


def _lacks_terminator(stage: Stage, block: Block) -> bool:
    if block.parent is None or block.region is None:
        return False
    owner, last = traits(block.parent), block.last
    needs_one = not owner.graph and (owner.registered or len(block.region.blocks) > 1)
    return needs_one and not (last and traits(last).terminator and not stage.is_gone(last))


def _mend_signatures(stage: Stage) -> None:
    """A function's type follows the arguments of its entry block."""
    holders = [name for name, op in stage.ops() if op.regions]
    for name in holders if stage.is_gone(stage.find.root) else [*holders, ref.Parent()]:
        op = stage.find.op(name)
        check, has_body = traits(op).check, op.regions[0].blocks
        if "function_type" in op.properties and has_body and check and any(check(op)):
            stage.add(lang.Modify(name, sync_function_type=True))
