"""Draws one step of each kind. If the IR lacks what the step needs, other steps make that first."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec import structs

from refmodel import dialect
from refmodel.dialect.builtin import function_type
from refmodel.ir.core import Block, InsertPoint, Operation, Value, types_of
from refmodel.ir.traits import traits
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.composer.stage import Stage
from strategies.programs.ops import names

S = TypeVar("S", bound=lang.Step)
Move = Callable[[Stage], object]

MOVES: dict[str, Move] = {}
"""For each kind of step, by its tag."""

VARIADIC = ("op", "pure", "copy")


def move(draw_step: Callable[[Stage], S]) -> Callable[[Stage], S]:
    MOVES[draw_step.__name__] = lambda stage: stage.add(draw_step(stage))
    return draw_step


# What steps need.


def _new_op(stage: Stage) -> ref.Created:
    return ref.Created(stage.add(create(stage)))


def _op(stage: Stage, fits: Callable[[Operation], object] = bool) -> ref.OpRef:
    """Real patterns mostly work on their root."""
    root = stage.find.root
    if stage.draw.chance(40) and not stage.is_gone(root) and fits(root):
        return ref.ROOT
    return stage.one_of(stage.ops(), lambda op: op.block and fits(op)) or _new_op(stage)


def _new_holder(stage: Stage, at: ref.Place, kind: str = "scope") -> ref.Created:
    """An op with one block, which takes an argument and passes it to its terminator."""
    type = stage.type()
    signature = {"function_type": function_type([type])} if kind == "kernel" else {}
    holder = ref.Created(
        stage.add(lang.Create(f"lo.{kind}", properties=signature, regions=1, at=at))
    )
    body = ref.CreatedBlock(stage.add(lang.CreateBlock(holder, types=(type,))))
    stage.add(lang.Create("lo.yield", (ref.Arguments(body),), at=ref.End(body)))
    return holder


def _holder(stage: Stage) -> ref.OpRef:
    """An op whose first region has a block."""
    found = stage.one_of(stage.ops(), lambda op: op.regions and op.regions[0].blocks)
    return found or _new_holder(stage, stage.place())


def _may_have_neighbours(block: Block) -> bool:
    return block.parent is not None and not traits(block.parent).graph


def _block(stage: Stage, fits: Callable[[Block], object]) -> ref.BlockRef:
    return stage.one_of(stage.blocks(), fits) or ref.Body(_new_holder(stage, stage.place()))


def _loose_block(stage: Stage) -> ref.BlockRef:
    """A block that no branch leads to, and that does not hold the root."""
    around = {op.block for op in stage.find.root.ancestors()}
    found = stage.one_of(stage.blocks(), lambda block: not block.uses and block not in around)
    return found or ref.CreatedBlock(stage.add(create_block(stage)))


def _destination(stage: Stage, source: ref.OpRef) -> tuple[ref.OpRef, int, ref.BlockRef | None]:
    """For the blocks of `source`: before a block that is no entry, or in a new op beside it."""
    own = stage.find.op(source).regions[0]
    fitting = (each for each in stage.blocks() if each[1].region is not own)
    before = stage.one_of(fitting, lambda block: not block.is_entry and block.parent)
    if before and not stage.prefers_new(50):
        return ref.ROOT, 0, before
    is_placed = stage.find.op(source).block is not None
    at = ref.Before(source) if is_placed else stage.place()
    return _made(stage, lang.Create("lo.scope", regions=1, at=at)), 0, None


def _made(stage: Stage, step: lang.Create) -> ref.Created:
    return ref.Created(stage.add(perhaps_detached(stage, step)))


def perhaps_detached(stage: Stage, step: lang.Create, percent: int = 20) -> lang.Create:
    """The step must be the next to be added."""
    if "step:insert" not in stage.able or not stage.draw.chance(percent):
        return step
    stage.homes[ref.Created(len(stage.steps))] = step.at
    return structs.replace(step, detached=True, at=ref.BEFORE_ROOT)


def _stand_in(stage: Stage, old: Value, at: ref.Place) -> ref.Values:
    """Only a conversion takes a replacement of another type."""
    type = stage.type() if stage.in_conversion and stage.draw.chance(30) else old.type
    return stage.value(at, type, lambda value: value.owner is not old.owner)


def _substitution(stage: Stage) -> tuple[ref.Values, ref.Values]:
    """A result or an argument, and a value that all its users can see."""
    named = (each for each in stage.values() if _definition(each[0]))
    old = stage.one_of(named, lambda value: value.uses and value.block)
    if old is None:
        old = ref.Pick(ref.Arguments(ref.Body(_new_holder(stage, stage.place()))))
    return old, _stand_in(stage, stage.find.values([old])[0], _definition(old) or ref.BEFORE_ROOT)


def _definition(value: ref.Values) -> ref.Place | None:
    match value:
        case ref.Pick(ref.Results(op)):
            return ref.Before(op)
        case ref.Pick(ref.Arguments(block)):
            return ref.Start(block)
    return None


# Steps on ops.


@move
def create(stage: Stage) -> lang.Create:
    at, kind = stage.place(), stage.draw.pick((*VARIADIC, "op", "const"))
    name = f"{stage.draw.pick(('lo',) * 6 + ('mid', 'hi'))}.{kind}"
    if kind == "const":
        value = {"value": dialect.integer(stage.draw.below(2))}
        return lang.Create(name, types=("i32",), properties=value, at=at)
    return lang.Create(name, stage.some(lambda: stage.value(at)), stage.some(stage.type), at=at)


@move
def create_or_fold(stage: Stage) -> lang.Step:
    at = stage.place()
    return lang.CreateOrFold(
        "lo.add", stage.some(lambda: stage.value(at, "i32"), [2]), ("i32",), at
    )


@move
def insert(stage: Stage) -> lang.Step:
    op = stage.one_of(stage.ops(), stage.find.detached.__contains__)
    op = op or ref.Created(stage.add(perhaps_detached(stage, create(stage), 100)))
    return lang.Insert(op, stage.homes.get(op, ref.BEFORE_ROOT))


def _new_place(stage: Stage, op: ref.OpRef) -> ref.Place:
    """A place outside the op where its operands can be used."""
    found = stage.find.op(op)
    outside = (each for each in stage.places() if found not in _around(each[1].block))
    fitting = (p for p in outside if all(stage.is_visible(v, p[0]) for v in found.operands))
    return stage.one_of(fitting) or ref.After(op)


def _around(block: Block) -> list[Operation]:
    return list(block.parent.ancestors()) if block.parent else []


@move
def clone(stage: Stage) -> lang.Step:
    op = _op(stage, lambda op: not traits(op).terminator)
    return lang.Clone(op, _new_place(stage, op))


@move
def move_op(stage: Stage) -> lang.Step:
    """A move to where the op already is shows little, so it mostly gets a neighbour to pass."""
    op = _op(stage, lambda op: not traits(op).terminator)
    to, found = _new_place(stage, op), stage.find.op(op)
    stays = stage.find.place(to) in (InsertPoint.before(found), InsertPoint.after(found))
    if stage.prefers_new(80 if stays else 30):
        side = ref.After if stage.draw.chance(50) else ref.Before
        to = side(ref.Created(stage.add(lang.Create("lo.op", at=side(op)))))
    return lang.MoveOp(to, op)


@move
def replace(stage: Stage) -> lang.Step:
    op = _op(stage)
    results = stage.find.op(op).results
    return lang.Replace(tuple(_stand_in(stage, old, ref.Before(op)) for old in results), op)


@move
def replace_with_multiple(stage: Stage) -> lang.Step:
    op = _op(stage)

    def group(old: Value) -> ref.Values:
        return ref.Group(stage.some(lambda: _stand_in(stage, old, ref.Before(op)), (1, 2, 2, 0)))

    return lang.ReplaceWithMultiple(tuple(map(group, stage.find.op(op).results)), op)


@move
def erase(stage: Stage) -> lang.Step:
    return lang.Erase(_op(stage, lambda op: not any(result.uses for result in op.results)))


@move
def erase_operands(stage: Stage) -> lang.Step:
    def has_spare_operand(op: Operation) -> bool:
        kind = dialect.kind_of(op.name)
        return bool(op.operands) and (kind in VARIADIC or len(op.operands) > _forwarded(op) > -1)

    op = stage.one_of(stage.ops(), lambda op: op.block and has_spare_operand(op))
    if op is None:
        at = stage.place()
        op = ref.Created(stage.add(lang.Create("lo.op", (stage.value(at),), at=at)))
    count = len(stage.find.op(op).operands)
    return lang.EraseOperands(tuple(n for n in range(count) if not n or stage.draw.chance(30)), op)


def _forwarded(op: Operation) -> int:
    return sum(len(block.arguments) for block in op.successors) if traits(op).branch else -1


@move
def modify(stage: Stage) -> lang.Step:
    op = _op(stage)
    found, draw = stage.find.op(op), stage.draw
    if len(found.successors) > 1 and draw.chance(70):
        return lang.Modify(op, successors=(ref.Successor(op, 1), ref.Successor(op, 0)))
    if found.operands and draw.chance(75):
        is_free = dialect.kind_of(found.name) in (*VARIADIC, "yield") and draw.chance(30)
        types = stage.some(lambda: None) if is_free else types_of(found.operands)
        return lang.Modify(op, operands=tuple(stage.value(ref.Before(op), type) for type in types))
    can_undo = stage.in_conversion and stage.case.conversion.rollback
    if draw.chance(25):
        return lang.Modify(op, {"note": "unit"} if can_undo else {}, cancel=True)
    return lang.Modify(op, {"note": "unit"})


# Steps on uses.


@move
def replace_uses(stage: Stage) -> lang.Step:
    old, new = _substitution(stage)
    return lang.ReplaceUses(old, (new,))


@move
def replace_uses_if(stage: Stage) -> lang.Step:
    old, new = _substitution(stage)
    return lang.ReplaceUsesIf(old, (new,), names(*stage.draw.pick((("op", "yield"), VARIADIC))))


@move
def replace_uses_except(stage: Stage) -> lang.Step:
    old, new = _substitution(stage)
    return lang.ReplaceUsesExcept(old, (new,), _op(stage))


@move
def get_remapped(stage: Stage) -> lang.Step:
    return lang.GetRemapped(
        (stage.value(stage.place(), fits=lambda v: not dialect.is_bridge(v.defining_op)),)
    )


# Steps on blocks.


@move
def create_block(stage: Stage) -> lang.Step:
    types = stage.some(stage.type)
    if "detached-blocks" in stage.able and stage.draw.chance(20):
        return lang.CreateBlock(types=types, detached=True)
    before = stage.one_of(stage.blocks(), lambda block: not block.is_entry and block.parent)
    if before and stage.draw.chance(50):
        return lang.CreateBlock(before=before, types=types)
    owner = stage.one_of(stage.ops(), lambda op: op.regions and not traits(op).graph)
    owner = owner or _made(stage, lang.Create("lo.scope", regions=1, at=stage.place()))
    return lang.CreateBlock(owner, types=types)


@move
def erase_block(stage: Stage) -> lang.Step:
    return lang.EraseBlock(_loose_block(stage))


@move
def split_block(stage: Stage) -> lang.Step:
    """The first half must keep a name, for the branch that is to end it."""
    places = (each for each in stage.places() if not isinstance(each[0], ref.Before | ref.Here))
    at = stage.one_of(places, lambda at: _may_have_neighbours(at.block))
    at = at or ref.Start(ref.Body(_new_holder(stage, stage.place())))
    stage.tails[stage.find.place(at).block] = ref.CreatedBlock(len(stage.steps))
    return lang.SplitBlock(at)


@move
def inline_block(stage: Stage) -> lang.Step:
    """A block joins one that has no terminator yet, or loses its own."""
    block = _loose_block(stage)
    found = stage.find.block(block)
    heads = (each for each in stage.blocks() if stage.tails.get(each[1]) == block)
    head = stage.one_of(heads)
    at: ref.Place = ref.End(head) if head else ref.BEFORE_ROOT
    if not head and isinstance(block, ref.Body) and stage.find.op(block.op).block:
        at = ref.Before(block.op)
    if not head and found.last and traits(found.last).terminator and not stage.is_gone(found.last):
        stage.add(lang.Erase(ref.Last(block)))
    return lang.InlineBlock(block, tuple(_stand_in(stage, old, at) for old in found.arguments), at)


@move
def move_block(stage: Stage) -> lang.Step:
    def is_movable(block: Block) -> bool:
        return not (block.is_entry and block.parent)

    block = stage.one_of(stage.blocks(), is_movable) or ref.CreatedBlock(
        stage.add(create_block(stage))
    )
    moved = stage.find.block(block)

    def is_fit(other: Block) -> bool:
        may_leave = other.region is moved.region or not (moved.uses or moved.successors)
        return other is not moved and _may_have_neighbours(other) and may_leave

    return lang.MoveBlock(block, _block(stage, is_fit))


@move
def inline_region(stage: Stage) -> lang.Step:
    source = _holder(stage)
    return lang.InlineRegion(source, 0, *_destination(stage, source))


@move
def clone_region(stage: Stage) -> lang.Step:
    source = _holder(stage)
    return lang.CloneRegion(source, 0, *_destination(stage, source))


@move
def convert_signature(stage: Stage) -> lang.Step:
    """A checked branch would have to change along with its successor."""
    block = _block(
        stage,
        lambda each: (
            _may_have_neighbours(each) and not any(traits(op).branch for op in each.users())
        ),
    )

    def fate(argument: Value) -> lang.Retype | lang.Remap:
        if stage.draw.chance(20):
            return lang.Remap((stage.new_value(ref.Start(block), argument.type),))
        counts = (1, 1, 0, 2) if "conversion:one-to-n" in stage.able else (1, 1, 0)
        return lang.Retype(stage.some(stage.type, counts))

    fates = tuple(map(fate, stage.find.block(block).arguments))
    return lang.ConvertSignature(block, fates, stage.some(stage.type, (0, 0, 1)))


@move
def convert_region_types(stage: Stage) -> lang.Step:
    return lang.ConvertRegionTypes(_holder(stage))


@move
def convert_function(stage: Stage) -> lang.Step:
    function = stage.one_of(stage.ops(), lambda op: traits(op).function)
    return lang.ConvertFunction(function or _new_holder(stage, stage.place(), "kernel"))


# Steps that change the pattern's course.


@move
def legalize(stage: Stage) -> lang.Step:
    around = list(stage.find.root.ancestors())
    return lang.Legalize(_op(stage, lambda op: op not in around), _is_optional(stage))


@move
def legalize_region(stage: Stage) -> lang.Step:
    return lang.LegalizeRegion(_holder(stage), 0, _is_optional(stage))


def _is_optional(stage: Stage) -> bool:
    return not stage.case.conversion.rollback or stage.draw.chance(50)


@move
def fail(stage: Stage) -> lang.Step:
    return lang.Fail()
