"""Templates that take the root's regions apart."""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Block
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion.pattern_builder import (
    ADAPTOR,
    CYCLIC,
    OPERANDS,
    RESULTS,
    PatternBuilder,
    lacks,
    width,
)
from strategies.programs.ops import names

BODY = ref.Body()
YIELDS = names("yield")


def inline(build: PatternBuilder) -> bool:
    """The ops of a scope's only block take its place."""
    if len(_dissolvable_blocks(build)) != 1 or not _exits(build):
        return False
    terminator = ref.Last(BODY)
    types = build.result_types()
    results = build.copy(ref.Operands(terminator), types, ref.Before(terminator))
    build.add(lang.Erase(terminator))
    arguments = build.example.regions[0].blocks[0].arguments
    values: ref.Values = ADAPTOR
    if _adaptor_fits(build, len(arguments)):
        build.guard(lang.SameTypes((ref.TypesOf(ADAPTOR),), (ref.Converted(OPERANDS),)))
    else:
        values = ref.Results(build.copy(ADAPTOR, ref.TypesOf(ref.Arguments(BODY))))
    build.add(lang.InlineBlock(BODY, (values,)))
    build.replace_root(ref.Results(results), types)
    return True


def _adaptor_fits(build: PatternBuilder, arguments: int) -> bool:
    """Whether each operand converts to one value, which can stand for one argument."""
    operands, body = build.example.operands, build.example.regions[0].blocks[0]
    one_each = all(len(build.rules.convert_value(value) or ()) == 1 for value in operands)
    pairs = zip(operands, body.arguments, strict=False)
    alike = all(old.type == new.type for old, new in pairs)
    return build.converter and len(operands) == arguments and one_each and alike


def lower_to_branches(build: PatternBuilder) -> bool:
    """A scope's blocks join the region around it, between the halves of its own block."""
    if not _dissolvable_blocks(build):
        return False
    exits = _exits(build)
    build.guard(lang.Named(names("func", "scope"), ref.Parent()))
    types = build.result_types()
    inputs = build.copy(ADAPTOR)
    tail = ref.CreatedBlock(build.add(lang.SplitBlock()))
    join = ref.CreatedBlock(build.add(lang.CreateBlock(before=tail, types=(types,))))
    build.add(lang.InlineBlock(tail, at=ref.End(join)))
    head = ref.End(ref.BlockOf(inputs))
    build.add(lang.Create("lo.jump", (ref.Results(inputs),), successors=(BODY,), at=head))
    for last in exits:
        build.add(
            lang.Create("lo.jump", (ref.Operands(last),), successors=(join,), at=ref.Before(last))
        )
        build.add(lang.Erase(last))
    build.add(lang.InlineRegion(before=join))
    build.replace_root(ref.Arguments(join), types)
    return True


def _dissolvable_blocks(build: PatternBuilder) -> list[Block]:
    """The blocks of a scope with one region, whose operands cover its arguments."""
    op = build.example
    if build.kind != "scope" or len(op.regions) != 1 or not op.regions[0].blocks:
        return []
    blocks = op.regions[0].blocks
    if build.keep_meaning and width(op.operands) < width(blocks[0].arguments):
        return []
    build.guard_types(OPERANDS, op.operands)
    build.guard_types(ref.Arguments(BODY), blocks[0].arguments)
    if "cycles" in build.features:
        build.guard(lacks(CYCLIC))
    return blocks


def _exits(build: PatternBuilder) -> list[ref.Last]:
    """The terminators that leave the root's region, with guards that there are no others."""
    exits = []
    for index, block in enumerate(build.example.regions[0].blocks):
        last = ref.Last(ref.Body(index=index))
        if block.last is not None and dialect.kind_of(block.last.name) == "yield":
            exits.append(last)
            build.guard(lang.Named(YIELDS, last))
        else:
            build.guard(lang.Named(names("br", "cond_br", "jump"), last))
    return exits


def discard_body(build: PatternBuilder) -> bool:
    regions = build.example.regions
    if build.keep_meaning or len(regions) != 1 or len(regions[0].blocks) != 1:
        return False
    if build.example.next is None:
        return False
    may_have_cycle = "cycles" in build.features and build.kind not in ("func", "scope")
    if may_have_cycle and "no-rollback" in build.features:
        return False  # MLIR's `eraseBlock` asserts that each op, from the last on, has no uses.
    build.add(lang.EraseBlock(BODY))
    new = build.create(lang.Create("lo.op", (ADAPTOR,), (ref.TypesOf(RESULTS),)))
    build.add(lang.Replace((ref.Results(new),)))
    return True
