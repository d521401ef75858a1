"""Templates that take the root's regions apart."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Block
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion.draft import (
    ADAPTOR,
    CYCLIC,
    OPERANDS,
    RESULTS,
    Draft,
    in_any_dialect,
    lacks,
    width,
)

BODY = ref.Body()
YIELDS = in_any_dialect("yield")


def inline(draft: Draft) -> bool:
    """The ops of a scope's only block take its place."""
    if len(_dissolvable_blocks(draft)) != 1 or not _exits(draft):
        return False
    terminator = ref.Last(BODY)
    types = draft.result_types()
    results = draft.copy(ref.Operands(terminator), types, ref.Before(terminator))
    draft.add(lang.Erase(terminator))
    arguments = draft.example.regions[0].blocks[0].arguments
    values: ref.Values = ADAPTOR
    if _adaptor_fits(draft, len(arguments)):
        draft.guard(lang.SameTypes((ref.TypesOf(ADAPTOR),), (ref.Converted(OPERANDS),)))
    else:
        values = ref.Results(draft.copy(ADAPTOR, ref.TypesOf(ref.Arguments(BODY))))
    draft.add(lang.InlineBlock(BODY, (values,)))
    draft.replace_root(ref.Results(results), types)
    return True


def _adaptor_fits(draft: Draft, arguments: int) -> bool:
    """Whether each operand converts to one value, which can stand for one argument."""
    operands, body = draft.example.operands, draft.example.regions[0].blocks[0]
    one_each = all(len(draft.rules.convert(value.type) or ()) == 1 for value in operands)
    pairs = zip(operands, body.arguments, strict=False)
    alike = all(old.type == new.type for old, new in pairs)
    return draft.converter and len(operands) == arguments and one_each and alike


def lower_to_branches(draft: Draft) -> bool:
    """A scope's blocks join the region around it, between the halves of its own block."""
    if not _dissolvable_blocks(draft):
        return False
    exits = _exits(draft)
    draft.guard(lang.Named(in_any_dialect("func", "scope"), ref.Parent()))
    types = draft.result_types()
    inputs = draft.copy(ADAPTOR)
    tail = ref.CreatedBlock(draft.add(lang.SplitBlock()))
    join = ref.CreatedBlock(draft.add(lang.CreateBlock(before=tail, types=(types,))))
    draft.add(lang.InlineBlock(tail, at=ref.End(join)))
    head = ref.End(ref.BlockOf(inputs))
    draft.add(lang.Create("lo.jump", (ref.Results(inputs),), successors=(BODY,), at=head))
    for last in exits:
        draft.add(
            lang.Create("lo.jump", (ref.Operands(last),), successors=(join,), at=ref.Before(last))
        )
        draft.add(lang.Erase(last))
    draft.add(lang.InlineRegion(before=join))
    draft.replace_root(ref.Arguments(join), types)
    return True


def _dissolvable_blocks(draft: Draft) -> list[Block]:
    """The blocks of a scope with one region, whose operands cover its arguments."""
    op = draft.example
    if draft.kind != "scope" or len(op.regions) != 1 or not op.regions[0].blocks:
        return []
    blocks = op.regions[0].blocks
    if draft.keep_meaning and width(op.operands) < width(blocks[0].arguments):
        return []
    draft.guard_types(OPERANDS, op.operands)
    draft.guard_types(ref.Arguments(BODY), blocks[0].arguments)
    if "cycles" in draft.features:
        draft.guard(lacks(CYCLIC))
    return blocks


def _exits(draft: Draft) -> list[ref.Last]:
    """The terminators that leave the root's region, with guards that there are no others."""
    exits = []
    for index, block in enumerate(draft.example.regions[0].blocks):
        last = ref.Last(ref.Body(index=index))
        if block.last is not None and dialect.kind_of(block.last.name) == "yield":
            exits.append(last)
            draft.guard(lang.Named(YIELDS, last))
        else:
            draft.guard(lang.Named(in_any_dialect("br", "cond_br", "jump"), last))
    return exits


def discard_body(draft: Draft) -> bool:
    regions = draft.example.regions
    if draft.keep_meaning or len(regions) != 1 or len(regions[0].blocks) != 1:
        return False
    if draft.example.next is None:
        return False
    may_have_cycle = "cycles" in draft.features and draft.kind not in ("func", "scope")
    if may_have_cycle and "no-rollback" in draft.features:
        return False  # MLIR's `eraseBlock` asserts that each op, from the last on, has no uses.
    draft.add(lang.EraseBlock(BODY))
    new = draft.create(lang.Create("lo.op", (ADAPTOR,), (ref.TypesOf(RESULTS),)))
    draft.add(lang.Replace((ref.Results(new),)))
    return True


def rearrange(draft: Draft) -> bool:
    """Reorder, split and merge blocks in ways that change nothing, then update the root."""
    if draft.kind not in ("func", "scope") or not draft.example.regions:
        return False
    if not (blocks := len(draft.example.regions[0].blocks)):
        return False
    if blocks > 2:
        draft.add(lang.MoveBlock(ref.Body(index=blocks - 1), ref.Body(index=1)))
    tail = ref.CreatedBlock(draft.add(lang.SplitBlock(ref.Before(ref.Last(BODY)))))
    draft.add(lang.InlineBlock(tail, at=ref.End(BODY)))
    if draft.row.chance(40):
        spare = ref.CreatedBlock(draft.add(lang.CreateBlock(types=("i32",))))
        draft.add(lang.Create("hi.yield", (ref.Arguments(spare),), at=ref.End(spare)))
        draft.add(lang.EraseBlock(spare))
    draft.mark_done()
    return True
