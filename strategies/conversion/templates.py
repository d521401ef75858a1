"""Templates for rewriting one op, of the kinds that real lowerings use.

Each adds guards and steps to a builder, or returns False if it does not suit the example op.
"""

from __future__ import annotations

from refmodel import dialect
from refmodel.ir.core import Value, types_of
from refmodel.ir.traits import CAST, traits
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.conversion import signatures
from strategies.conversion.converters import same_width, terminates
from strategies.conversion.pattern_builder import (
    ADAPTOR,
    CYCLIC,
    DONE,
    OPERANDS,
    RESULTS,
    PatternBuilder,
    exists,
    lacks,
)

LOOSE = {"types", "loose"}


def rename(build: PatternBuilder) -> bool:
    """A new op takes over the root's operands, regions and users."""
    before_moving = build.draw.chance(50)
    cloning = _clones_regions(build)
    before_moving &= not cloning
    if before_moving:
        signatures.convert(build, ref.ROOT)
        _legalize_regions(build, ref.ROOT)
    types = build.result_types()
    new = build.lower_root(build.operands(), types)
    for index, region in enumerate(build.example.regions):
        step = lang.CloneRegion if cloning and region.blocks else lang.InlineRegion
        build.add(step(region=index, into=new, into_region=index))
    if not before_moving:
        signatures.convert(build, new)
        _legalize_regions(build, new)
    signatures.sync_function_type(build, new)
    build.replace_root(ref.Results(new), types)
    return True


def _legalize_regions(build: PatternBuilder, owner: ref.OpRef) -> None:
    """Perhaps convert what the regions hold now, or just the op that ends the first block."""
    draw, optional = build.draw["legalize"], "no-rollback" in build.features
    for index, region in enumerate(build.example.regions if "legalizing" in build.features else ()):
        if draw.chance(70):
            build.add(lang.LegalizeRegion(owner, index, optional or draw.chance(20)))
        elif region.blocks and region.blocks[0].last:
            build.add(lang.Legalize(ref.Last(ref.Body(owner, index)), optional))


def fold_eagerly(build: PatternBuilder) -> bool:
    """The new op may fold as it is built, to a constant or to an operand."""
    if build.kind not in dialect.ADDERS or "eager-folds" not in build.features:
        return False
    if "cycles" in build.features:
        build.guard(lacks(CYCLIC))
    operands: ref.Values = OPERANDS
    if build.draw.chance(70):
        operands = ADAPTOR
        build.guard(lang.SameTypes((ref.TypesOf(ADAPTOR),), (ref.TypesOf(OPERANDS),)))
    step = lang.CreateOrFold(build.lowered, (operands,), (ref.TypesOf(RESULTS),))
    build.add(lang.Replace((ref.Produced(build.add(step)),)))
    return True


def _clones_regions(build: PatternBuilder) -> bool:
    """As with `clone`, only an op that no pattern has touched is sure to hold no driver's cast."""
    wanted = "cloned-regions" in build.features and build.draw["clone"].chance(50)
    if not wanted or not build.example.regions or dialect.dialect_of(build.example.name) != "hi":
        return False
    build.guard(lacks(DONE))
    return True


def update_in_place(build: PatternBuilder) -> bool:
    signatures.convert(build, ref.ROOT)
    _legalize_regions(build, ref.ROOT)
    signatures.sync_function_type(build, ref.ROOT)
    if "no-rollback" not in build.features and build.draw.chance(25):
        build.add(lang.Modify(attributes={"tag": dialect.integer(99)}, cancel=True))
    if build.draw.chance(25) and build.kind is not None and "properties" in build.features:
        build.add(lang.Modify(properties={"note": dialect.integer(1)}))
    build.mark_done(build.operands())
    return True


def update_until_legal(build: PatternBuilder) -> bool:
    """Converts the operands one step at a time, so it must be allowed to recurse."""
    if not build.converter or build.has_fixed_arity or not terminates(build.rules):
        return False
    build.bounded = True
    build.guard(lang.Not(lang.SameTypes((ref.TypesOf(ADAPTOR),), (ref.TypesOf(OPERANDS),))))
    build.mark_done(ADAPTOR)
    return True


def clone(build: PatternBuilder) -> bool:
    """Clone an op that no pattern has touched, as a half-converted region cannot be cloned."""
    if dialect.dialect_of(build.example.name) != "hi" or build.example.successors:
        return False
    build.guard(lacks(DONE), lacks(CYCLIC))
    new = build.create(lang.Clone())
    build.add(lang.Modify(new, {DONE: "unit"}, operands=(build.operands(),)))
    build.add(lang.Replace((ref.Results(new),)))
    return True


def expand(build: PatternBuilder) -> bool:
    """Replace the root with two ops, of which the first is a copy or the pattern's own cast."""
    if build.example.regions:
        return False
    operands, types = build.operands(), build.result_types()
    name = "lo.copy"
    if "casts" in build.features and build.draw.chance(50) and not build.general:
        build.guard(exists(operands))
        name = CAST
    marked = {"own": "unit"} if name == CAST else {}
    first = build.create(
        lang.Create(name, (operands,), (ref.TypesOf(operands),), attributes=marked)
    )
    new = build.lower_root(ref.Results(first), types)
    if {"legalizing", "decoys"} <= build.features and build.draw["legalize"].chance(50):
        build.add(lang.Legalize(new))  # Only with rollback do its results outlive it.
    build.replace_root(ref.Results(new), types)
    return True


def scatter(build: PatternBuilder) -> bool:
    """The N values that replace one result come from two ops, in either order."""
    results = build.example.results
    count = len(build.rules.convert_value(results[0]) or ()) if len(results) == 1 else 0
    if count < 2 or not build.is_plain or build.has_fixed_arity:
        return False
    build.guard_types(RESULTS, results)
    first = ref.Results(build.lower_root(build.operands(), ref.Converted(RESULTS)))
    second, late = ref.Results(build.copy(first)), build.draw.below(count)
    parts = tuple(ref.Pick(second if index == late else first, index) for index in range(count))
    build.add(lang.ReplaceWithMultiple((ref.Group(parts),)))
    return True


def retype(build: PatternBuilder) -> bool:
    """The replacements have types that the converter did not ask for."""
    if not build.is_plain or not build.example.results or not build.features >= LOOSE:
        return False
    build.guard_types(RESULTS, build.example.results)
    types = tuple(same_width(build.draw, result.type) for result in build.example.results)
    new = build.create(lang.Create(build.lowered, (build.operands(),), types, ref.ROOT))
    build.add(lang.Replace((ref.Results(new),)))
    return True


def forward(build: PatternBuilder) -> bool:
    """Each result is replaced with an operand, which may well have another type."""
    op = build.example
    if not build.is_plain or not op.results or not op.operands:
        return False
    sources = [build.draw.below(len(op.operands)) for _ in op.results]
    if build.keep_meaning or not build.features >= LOOSE:
        sources = list(range(len(op.results)))
        size = dialect.WIDTHS.get if build.features >= LOOSE else str
        fits = [size(v.type) for v in op.operands] == [size(v.type) for v in op.results]
        if not fits or (build.keep_meaning and build.kind != "copy" and op.name != CAST):
            return False
        build.guard_types(OPERANDS, op.operands)
        build.guard_types(RESULTS, op.results)
    else:
        last, beyond = (ref.Pick(RESULTS, len(op.results) - 1 + step) for step in (0, 1))
        build.guard(exists(last), lang.Not(exists(beyond)))
    values = OPERANDS if build.draw.chance(60 if "staged" in build.features else 15) else ADAPTOR
    picks = tuple(ref.Pick(values, index) for index in sources)
    if not build.keep_meaning:
        build.guard(*map(exists, picks))
    if "cycles" in build.features:
        build.guard(lacks(CYCLIC))
    build.add((lang.ReplaceWithMultiple if "one-to-n" in build.features else lang.Replace)(picks))
    return True


def repack(build: PatternBuilder) -> bool:
    """A copy that packs or unpacks a tuple is no op at all, once the tuple is N values."""
    op = build.example
    if build.kind != "copy" or not build.converter or "one-to-n" not in build.features:
        return False
    given, wanted = (_parts(build, values) for values in (op.operands, op.results))
    if not given or len(given) != len(wanted) or types_of(op.operands) == types_of(op.results):
        return False
    if build.keep_meaning and any(dialect.WIDTHS[type] != 1 for type in given + wanted):
        return False
    build.guard_types(OPERANDS, op.operands)
    build.guard_types(RESULTS, op.results)
    if "cycles" in build.features:
        build.guard(lacks(CYCLIC))
    build.add(lang.ReplaceWithMultiple((ref.Regroup(ADAPTOR, build.converted(RESULTS)),)))
    return True


def _parts(build: PatternBuilder, values: list[Value]) -> list[str]:
    return [type for value in values for type in build.rules.convert_value(value) or ()]


def erase(build: PatternBuilder) -> bool:
    op = build.example
    if op.results or op.next is None or (build.keep_meaning and not traits(op).pure):
        return False
    build.guard(lang.Not(exists(RESULTS)))
    build.add(lang.Erase())
    return True


def wrap(build: PatternBuilder) -> bool:
    """The new op goes in the region of another."""
    if not build.is_plain:
        return False
    types = build.result_types()
    scope = build.create(lang.Create("lo.scope", types=(types,), regions=1))
    end = ref.End(ref.CreatedBlock(build.add(lang.CreateBlock(scope))))
    new = build.lower_root(build.operands(), types, end)
    build.add(lang.Create("lo.yield", (ref.Results(new),), at=end))
    build.replace_root(ref.Results(scope), types)
    return True


def hoist(build: PatternBuilder) -> bool:
    op = build.example
    if op.operands or not build.is_plain or (build.keep_meaning and not traits(op).pure):
        return False
    build.guard(lang.Not(exists(OPERANDS)))
    build.add(lang.MoveOp(ref.Start(ref.BlockOf())))
    build.mark_done()
    return True


def split_edge(build: PatternBuilder) -> bool:
    """The way to the first successor leads through a new block."""
    count = len(build.example.successors)
    if build.kind not in ("jump", "br") or not count:
        return False
    first, *others = (ref.Successor(index=index) for index in range(count))
    build.guard(_is_block([first, *others][-1]), lang.Not(_is_block(ref.Successor(index=count))))
    step = lang.CreateBlock(before=first, types=(ref.TypesOf(OPERANDS),))
    new = ref.CreatedBlock(build.add(step))
    build.add(lang.Create("lo.jump", (ref.Arguments(new),), successors=(first,), at=ref.End(new)))
    build.add(lang.Modify(successors=(new, *others)))
    build.mark_done()
    return True


def _is_block(block: ref.BlockRef) -> lang.Guard:
    types = (ref.TypesOf(ref.Arguments(block)),)
    return lang.SameTypes(types, types)
