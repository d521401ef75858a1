"""Templates for rewriting one op, of the kinds that real lowerings use.

Each fills in a draft, or returns False when it does not suit the draft's example.
"""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Value, types_of
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion import signatures
from strategies.conversion.draft import (
    ADAPTOR,
    CYCLIC,
    DONE,
    OPERANDS,
    RESULTS,
    Draft,
    exists,
    lacks,
)
from strategies.conversion.features import same_width, terminates


def rename(draft: Draft) -> bool:
    """A new op takes over the root's operands, regions and users."""
    before_moving = draft.row.chance(50)
    if before_moving:
        signatures.convert(draft, ref.ROOT)
    types = draft.result_types()
    new = draft.lower_root(draft.operands(), types)
    for index in range(len(draft.example.regions)):
        draft.add(lang.InlineRegion(region=index, into=new, into_region=index))
    if not before_moving:
        signatures.convert(draft, new)
    signatures.sync_function_type(draft, new)
    draft.replace_root(ref.Results(new), types)
    return True


def update_in_place(draft: Draft) -> bool:
    signatures.convert(draft, ref.ROOT)
    signatures.sync_function_type(draft, ref.ROOT)
    if "no-rollback" not in draft.features and draft.row.chance(25):
        draft.add(lang.Modify(attributes={"tag": dialect.integer(99)}, cancel=True))
    if draft.row.chance(25) and draft.kind is not None:
        draft.add(lang.Modify(properties={"note": dialect.integer(1)}))
    draft.mark_done(draft.operands())
    return True


def update_until_legal(draft: Draft) -> bool:
    """Converts the operands one step at a time, so it must be allowed to recurse."""
    if not draft.converter or draft.has_fixed_arity or not terminates(draft.rules):
        return False
    draft.bounded = True
    draft.guard(lang.Not(lang.SameTypes((ref.TypesOf(ADAPTOR),), (ref.TypesOf(OPERANDS),))))
    draft.mark_done(ADAPTOR)
    return True


def clone(draft: Draft) -> bool:
    """A half-converted region cannot be cloned, so this is for ops that no pattern has touched."""
    if dialect.dialect_of(draft.example.name) != "hi" or draft.example.successors:
        return False
    draft.guard(lacks(DONE), lacks(CYCLIC))
    new = draft.create(lang.Clone())
    draft.add(lang.Modify(new, {DONE: "unit"}, operands=(draft.operands(),)))
    draft.add(lang.Replace((ref.Results(new),)))
    return True


def expand(draft: Draft) -> bool:
    """Two ops for one, the first of them a copy or a cast of the pattern's own."""
    if draft.example.regions:
        return False
    operands, types = draft.operands(), draft.result_types()
    name = "lo.copy"
    if "casts" in draft.features and draft.row.chance(50) and not draft.general:
        draft.guard(exists(operands))
        name = dialect.CAST
    marked = {"own": "unit"} if name == dialect.CAST else {}
    first = draft.create(
        lang.Create(name, (operands,), (ref.TypesOf(operands),), attributes=marked)
    )
    draft.replace_root(ref.Results(draft.lower_root(ref.Results(first), types)), types)
    return True


def scatter(draft: Draft) -> bool:
    """The N values that replace one result come from two ops, in either order."""
    results = draft.example.results
    count = len(draft.rules.convert(results[0].type) or ()) if len(results) == 1 else 0
    if count < 2 or not draft.is_plain or draft.has_fixed_arity:
        return False
    draft.guard_types(RESULTS, results)
    first = ref.Results(draft.lower_root(draft.operands(), ref.Converted(RESULTS)))
    second, late = ref.Results(draft.copy(first)), draft.row.below(count)
    parts = tuple(ref.Pick(second if index == late else first, index) for index in range(count))
    draft.add(lang.ReplaceWithMultiple((ref.Group(parts),)))
    return True


def retype(draft: Draft) -> bool:
    """The replacements have types that the converter did not ask for."""
    if not draft.is_plain or not draft.example.results or "types" not in draft.features:
        return False
    draft.guard_types(RESULTS, draft.example.results)
    types = tuple(same_width(draft.row, result.type) for result in draft.example.results)
    new = draft.create(lang.Create(draft.lowered, (draft.operands(),), types, ref.ROOT))
    draft.add(lang.Replace((ref.Results(new),)))
    return True


def forward(draft: Draft) -> bool:
    """Each result is replaced with an operand, which may well have another type."""
    op = draft.example
    if not draft.is_plain or not op.results or not op.operands:
        return False
    sources = [draft.row.below(len(op.operands)) for _ in op.results]
    if draft.keep_meaning or "types" not in draft.features:
        sources = list(range(len(op.results)))
        size = dialect.WIDTHS.get if "types" in draft.features else str
        fits = [size(v.type) for v in op.operands] == [size(v.type) for v in op.results]
        if not fits or (draft.keep_meaning and draft.kind != "copy" and op.name != dialect.CAST):
            return False
        draft.guard_types(OPERANDS, op.operands)
        draft.guard_types(RESULTS, op.results)
    else:
        last, beyond = (ref.Pick(RESULTS, len(op.results) - 1 + step) for step in (0, 1))
        draft.guard(exists(last), lang.Not(exists(beyond)))
    values = OPERANDS if draft.row.chance(15) else ADAPTOR
    picks = tuple(ref.Pick(values, index) for index in sources)
    if not draft.keep_meaning:
        draft.guard(*map(exists, picks))
    if "cycles" in draft.features:
        draft.guard(lacks(CYCLIC))
    draft.add((lang.ReplaceWithMultiple if "one-to-n" in draft.features else lang.Replace)(picks))
    return True


def repack(draft: Draft) -> bool:
    """A copy that packs or unpacks a tuple is no op at all, once the tuple is N values."""
    op = draft.example
    if draft.kind != "copy" or not draft.converter or "one-to-n" not in draft.features:
        return False
    given, wanted = (_parts(draft, values) for values in (op.operands, op.results))
    if not given or len(given) != len(wanted) or types_of(op.operands) == types_of(op.results):
        return False
    if draft.keep_meaning and any(dialect.WIDTHS[type] != 1 for type in given + wanted):
        return False
    draft.guard_types(OPERANDS, op.operands)
    draft.guard_types(RESULTS, op.results)
    if "cycles" in draft.features:
        draft.guard(lacks(CYCLIC))
    draft.add(lang.ReplaceWithMultiple((ref.Regroup(ADAPTOR, draft.converted(RESULTS)),)))
    return True


def _parts(draft: Draft, values: list[Value]) -> list[str]:
    return [type for value in values for type in draft.rules.convert(value.type) or ()]


def erase(draft: Draft) -> bool:
    op = draft.example
    if op.results or op.next is None or (draft.keep_meaning and not dialect.traits(op).pure):
        return False
    draft.guard(lang.Not(exists(RESULTS)))
    draft.add(lang.Erase())
    return True


def wrap(draft: Draft) -> bool:
    """The new op goes in the region of another."""
    if not draft.is_plain:
        return False
    types = draft.result_types()
    scope = draft.create(lang.Create("lo.scope", types=(types,), regions=1))
    end = ref.End(ref.CreatedBlock(draft.add(lang.CreateBlock(scope))))
    new = draft.lower_root(draft.operands(), types, end)
    draft.add(lang.Create("lo.yield", (ref.Results(new),), at=end))
    draft.replace_root(ref.Results(scope), types)
    return True


def hoist(draft: Draft) -> bool:
    op = draft.example
    if op.operands or not draft.is_plain or (draft.keep_meaning and not dialect.traits(op).pure):
        return False
    draft.guard(lang.Not(exists(OPERANDS)))
    draft.add(lang.MoveOp(ref.Start(ref.BlockOf())))
    draft.mark_done()
    return True


def swap_successors(draft: Draft) -> bool:
    if draft.kind != "jump" or len(draft.example.successors) != 2 or draft.keep_meaning:
        return False
    first, second, third = (ref.Successor(index=index) for index in range(3))
    draft.guard(_is_block(second), lang.Not(_is_block(third)))
    draft.add(lang.Modify(successors=(second, first)))
    draft.mark_done()
    return True


def split_edge(draft: Draft) -> bool:
    """The way to the first successor leads through a new block."""
    count = len(draft.example.successors)
    if draft.kind not in ("jump", "br") or not count:
        return False
    first, *others = (ref.Successor(index=index) for index in range(count))
    draft.guard(_is_block([first, *others][-1]), lang.Not(_is_block(ref.Successor(index=count))))
    step = lang.CreateBlock(before=first, types=(ref.TypesOf(OPERANDS),))
    new = ref.CreatedBlock(draft.add(step))
    draft.add(lang.Create("lo.jump", (ref.Arguments(new),), successors=(first,), at=ref.End(new)))
    draft.add(lang.Modify(successors=(new, *others)))
    draft.mark_done()
    return True


def _is_block(block: ref.BlockRef) -> lang.Guard:
    types = (ref.TypesOf(ref.Arguments(block)),)
    return lang.SameTypes(types, types)
