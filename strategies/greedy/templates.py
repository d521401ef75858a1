"""The closed list of rewrites that greedy patterns are made of.

Each is safe wherever its guards hold, so the visiting order does not matter. Each also makes
progress: it removes an op or an operand, replaces an op with ops of a lower dialect or a simpler
kind, or marks an op with an attribute that stops it from matching again. So any set of `TEMPLATES`
terminates. Only `LOOPS` do not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from refmodel import dialect
from refmodel.ir.core import Operation
from refmodel.ir.traits import FUNC, forwarded
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.choices import Stream
from strategies.programs.ops import names

OPERANDS, RESULTS = ref.Operands(), ref.Results()
FIRST, SECOND = ref.Successor(index=0), ref.Successor(index=1)
RESULT_TYPES = (ref.TypesOf(RESULTS),)
NOT_CYCLIC = lang.Not(lang.Overlap(OPERANDS, RESULTS))
NEIGHBOURS: tuple[ref.OpRef, ...] = (
    ref.Definer(OPERANDS),
    ref.User(),
    ref.Parent(),
    ref.Definer(ref.Pick(OPERANDS, 1)),
    ref.Definer(ref.Operands(ref.Definer(OPERANDS))),
    ref.Last(ref.Body()),
)

COMMON = ("op", "pure", "copy", "const", "add")  # A guard may name these for any implementation.
PLAIN = (*COMMON, "unguarded_add", "carrying_add")
VARIADIC = ("op", "pure", "copy")
HOLDERS = ("scope", "graph", "func")
TERMINATORS = ("yield", "br", "cond_br", "jump")
TEST_KINDS = (*PLAIN, *HOLDERS, *TERMINATORS)
ANY_KIND = (*TEST_KINDS, None)


@dataclass(frozen=True)
class Site:
    """An op of the IR at hand, under its own name or the name that an earlier pattern gives it."""

    name: str
    op: Operation

    @property
    def kind(self) -> str | None:
        return dialect.kind_of(self.name)

    def lower(self, kind: str | None = None) -> str:
        """The name of an op of the next dialect down."""
        prefix = "mid" if dialect.dialect_of(self.name) == "hi" else "lo"
        return f"{prefix}.{kind or self.kind}"


@dataclass(frozen=True)
class Rewrite:
    """A pattern's steps and the guards that make them safe. `marks` is the op that it marks."""

    steps: Sequence[lang.Step]
    guards: Sequence[lang.Guard] = ()
    marks: ref.OpRef | None = None


@dataclass(frozen=True)
class Template:
    rewrite: Rewrite | Callable[[Site, Stream], Rewrite] = field(repr=False)
    kinds: Sequence[str | None]
    lowers: bool = False  # It needs a dialect below its root's.
    keeps_meaning: bool = True
    nests: bool = False  # It moves a use into a new region, where dominance is always checked.


def same_types(left: ref.Values, right: ref.Values) -> lang.Guard:
    return lang.SameTypes((ref.TypesOf(left),), (ref.TypesOf(right),))


def results_of(step: int) -> tuple[ref.Values]:
    return (ref.Results(ref.Created(step)),)


def rebuild(name: str, at: ref.Place = ref.BEFORE_ROOT, regions: int = 0) -> lang.Create:
    return lang.Create(name, (OPERANDS,), RESULT_TYPES, like=ref.ROOT, regions=regions, at=at)


def renamed(site: Site, name: str) -> Rewrite:
    counts = tuple(len(region.blocks) for region in site.op.regions)
    new = ref.Created(0)
    moves = [lang.InlineRegion(region=n, into=new, into_region=n) for n in range(len(counts))]
    steps: list[lang.Step] = [rebuild(name, regions=len(counts)), *moves]
    steps.append(lang.Replace(results_of(0)))
    return Rewrite(steps, [lang.HasBlocks(counts)] if site.kind in HOLDERS else [])


def with_cloned_regions(rewrite: Rewrite, site: Site) -> Rewrite:
    """The same rewrite, but it copies each of the root's regions that it would have moved."""
    steps = [
        lang.CloneRegion(*structs.astuple(step))
        if isinstance(step, lang.InlineRegion) and site.op.regions[step.region].blocks
        else step
        for step in rewrite.steps
    ]
    return replace(rewrite, steps=steps)


def rename(site: Site, draw: Stream) -> Rewrite:
    return renamed(site, site.lower())


def expand(site: Site, draw: Stream) -> Rewrite:
    copy = lang.Create(site.lower("copy"), results_of(0), RESULT_TYPES)
    return Rewrite([rebuild(site.lower()), copy, lang.Replace(results_of(1))])


def fold_eagerly(site: Site, draw: Stream) -> Rewrite:
    new = lang.CreateOrFold(site.lower(), (OPERANDS,), RESULT_TYPES)
    return Rewrite([new, lang.Replace((ref.Produced(0),))], [NOT_CYCLIC])


def wrap(site: Site, draw: Stream) -> Rewrite:
    end = ref.End(ref.CreatedBlock(1))
    return Rewrite(
        [
            lang.Create(site.lower("scope"), (), RESULT_TYPES, regions=1),
            lang.CreateBlock(ref.Created(0)),
            rebuild(site.lower(), end),
            lang.Create(site.lower("yield"), results_of(2), at=end),
            lang.Replace(results_of(0)),
        ]
    )


def inline(site: Site, draw: Stream) -> Rewrite:
    body = ref.Body()
    last = ref.Last(body)
    yielded = ref.Operands(last)
    steps: list[lang.Step] = [
        lang.Create("lo.copy", (yielded,), RESULT_TYPES, at=ref.Before(last)),
        lang.Erase(last),
        lang.InlineBlock(body, (OPERANDS,)),
        lang.Replace(results_of(0)),
    ]
    guards: list[lang.Guard] = [
        lang.HasBlocks((1,)),
        lang.Named(names("yield"), last),
        same_types(OPERANDS, ref.Arguments(body)),
        same_types(yielded, RESULTS),
    ]
    return Rewrite(steps, guards)


def forward_first(site: Site, draw: Stream) -> Rewrite:
    operand, result = ref.Pick(OPERANDS), ref.Pick(RESULTS)
    guards: list[lang.Guard] = [same_types(operand, result)]
    return Rewrite([lang.ReplaceUses(result, (operand,))], guards, ref.ROOT)


def forward_to_some(site: Site, draw: Stream) -> Rewrite:
    """Only the users of one or two kinds get the operand."""
    operand, result = ref.Pick(OPERANDS), ref.Pick(RESULTS)
    users = names(*draw.pick((("op",), ("op", "yield"), ("pure", "copy"))))
    step = lang.ReplaceUsesIf(result, (operand,), users)
    return Rewrite([step], [same_types(operand, result)], ref.ROOT)


def interpose(site: Site, draw: Stream) -> Rewrite:
    """A copy of the first result takes over all its other users."""
    result = ref.Pick(RESULTS)
    copy = lang.Create(site.lower("copy"), (result,), (ref.TypesOf(result),), at=ref.After())
    step = lang.ReplaceUsesExcept(result, results_of(0), ref.Created(0))
    return Rewrite([copy, step], [same_types(result, result)], ref.ROOT)


def look_through_copy(site: Site, draw: Stream) -> Rewrite:
    copy = ref.Definer(OPERANDS)
    one = (ref.TypesOf(ref.Pick(OPERANDS)),)
    guards: list[lang.Guard] = [
        lang.Named(names("copy"), copy),
        *(
            lang.SameTypes((ref.TypesOf(values),), one)
            for values in (OPERANDS, ref.Operands(copy), ref.Results(copy))
        ),
    ]
    return Rewrite([lang.Modify(operands=(ref.Operands(copy),))], guards, ref.ROOT)


def to_constant(site: Site, draw: Stream) -> Rewrite:
    value = {"value": dialect.integer(draw.below(3))}
    constant = lang.Create(site.lower("const"), (), RESULT_TYPES, properties=value)
    one_result = same_types(RESULTS, ref.Pick(RESULTS))
    return Rewrite([constant, lang.Replace(results_of(0))], [one_result])


def set_constant(site: Site, draw: Stream) -> Rewrite:
    return Rewrite(
        [lang.Modify(properties={"value": dialect.integer(draw.below(3))})], (), ref.ROOT
    )


def erase_user(site: Site, draw: Stream) -> Rewrite:
    user = ref.User()
    guards: list[lang.Guard] = [lang.Named(names(*VARIADIC), user), lang.Unused(ref.Results(user))]
    return Rewrite([lang.Erase(user)], guards)


def mark_neighbour(site: Site, draw: Stream) -> Rewrite:
    other = draw.pick(NEIGHBOURS[:3])
    return Rewrite([], [lang.Named(names(*COMMON, "scope", "graph"), other)], other)


def hoist(site: Site, draw: Stream) -> Rewrite:
    no_operands = lang.SameTypes((ref.TypesOf(OPERANDS),))
    return Rewrite([lang.MoveOp(ref.Start(ref.BlockOf()))], [no_operands], ref.ROOT)


def hoist_out(site: Site, draw: Stream) -> Rewrite:
    guards: list[lang.Guard] = [
        lang.SameTypes((ref.TypesOf(OPERANDS),)),
        lang.Named(names("scope"), ref.Parent()),
    ]
    return Rewrite([lang.MoveOp(ref.Before(ref.Parent()))], guards, ref.ROOT)


def sink(site: Site, draw: Stream) -> Rewrite:
    guards: list[lang.Guard] = [lang.Named(names(*VARIADIC), ref.User()), NOT_CYCLIC]
    return Rewrite([lang.MoveOp(ref.Before(ref.User()))], guards, ref.ROOT)


def follow_definer(site: Site, draw: Stream) -> Rewrite:
    definer = ref.Definer(OPERANDS)
    one_operand = same_types(OPERANDS, ref.Pick(OPERANDS))
    guards = [one_operand, lang.Named(names(*COMMON), definer), NOT_CYCLIC]
    return Rewrite([lang.MoveOp(ref.After(definer))], guards, ref.ROOT)


IN_CONTROL_FLOW = lang.Named((*names("func", "scope"), FUNC), ref.Parent())


def split(site: Site, draw: Stream) -> Rewrite:
    end, tail = ref.End(ref.BlockOf()), ref.CreatedBlock(0)
    # Either the halves are joined by a branch, or they are merged again.
    branch = lang.Create("lo.br", successors=(tail,), at=end)
    join: lang.Step = lang.InlineBlock(tail, at=end) if draw.chance(35) else branch
    return Rewrite([lang.SplitBlock(ref.After()), join], [IN_CONTROL_FLOW], ref.ROOT)


def take_branch(site: Site, draw: Stream) -> Rewrite:
    taken = draw.below(2)
    passed = tuple(ref.Pick(OPERANDS, index) for index in forwarded(site.op, taken))
    branch = lang.Create("lo.br", passed, successors=(ref.Successor(index=taken),))
    guard = lang.HasAttribute("segments", site.op.attributes["segments"])
    return Rewrite([branch, lang.Erase()], [guard])


def swap_successors(site: Site, draw: Stream) -> Rewrite:
    alike = same_types(ref.Arguments(FIRST), ref.Arguments(SECOND))
    return Rewrite([lang.Modify(successors=(SECOND, FIRST))], [alike], ref.ROOT)


def give_up(site: Site, draw: Stream) -> Rewrite:
    return Rewrite([lang.Modify(cancel=True), lang.Fail()] if draw.chance(50) else [lang.Fail()])


# These are the same at every site.
FORWARD = Rewrite([lang.Replace((OPERANDS,))], [same_types(OPERANDS, RESULTS), NOT_CYCLIC])
SWAP_OPERANDS = Rewrite(
    [lang.Modify(operands=(ref.Pick(OPERANDS, 1), ref.Pick(OPERANDS)))], (), ref.ROOT
)
DROP_OPERANDS = Rewrite([lang.Modify(operands=())], (), ref.ROOT)
ERASE = Rewrite([lang.Erase()], [lang.Unused(RESULTS)])
ERASE_BODY = Rewrite([lang.EraseBlock(ref.Body())], [lang.HasBlocks((1,))])
MARK = Rewrite([], (), ref.ROOT)
CLONE = Rewrite([lang.Clone(), lang.Replace(results_of(0))], (), ref.Created(0))
REORDER_BLOCKS = Rewrite([lang.MoveBlock(SECOND, FIRST)], (), ref.ROOT)
TOUCH = Rewrite([lang.Modify(attributes={"touched": "unit"})])
CLONE_AGAIN = replace(CLONE, marks=None)

TEMPLATES = (
    *[Template(rename, TEST_KINDS, lowers=True)] * 6,
    *[Template(MARK, ANY_KIND)] * 4,
    *[Template(mark_neighbour, ANY_KIND)] * 2,
    *[Template(expand, PLAIN, lowers=True)] * 2,
    Template(wrap, PLAIN, lowers=True, nests=True),
    *[Template(inline, ("scope",))] * 2,
    Template(FORWARD, ("copy",)),
    Template(FORWARD, ("op", "pure"), keeps_meaning=False),
    Template(forward_first, ("copy",)),
    Template(forward_to_some, ("copy",)),
    Template(interpose, PLAIN, lowers=True),
    Template(look_through_copy, VARIADIC),
    Template(to_constant, (*VARIADIC, "scope"), lowers=True, keeps_meaning=False),
    Template(set_constant, ("const",), keeps_meaning=False),
    Template(SWAP_OPERANDS, ("add", "unguarded_add")),
    Template(DROP_OPERANDS, VARIADIC, keeps_meaning=False),
    Template(ERASE, ("op", *HOLDERS), keeps_meaning=False),
    Template(erase_user, PLAIN, keeps_meaning=False),
    Template(ERASE_BODY, ("scope",), keeps_meaning=False),
    Template(CLONE, PLAIN),
    *[Template(CLONE, HOLDERS)] * 2,
    Template(hoist, ("const", "pure")),
    Template(hoist_out, ("const", "pure")),
    Template(sink, ("const", "pure", "copy", *dialect.ADDERS)),
    Template(follow_definer, ("pure", "copy")),
    Template(fold_eagerly, dialect.ADDERS, lowers=True),
    Template(split, PLAIN),
    Template(take_branch, ("cond_br",), keeps_meaning=False),
    Template(swap_successors, ("cond_br",), keeps_meaning=False),
    Template(REORDER_BLOCKS, ("cond_br",)),
    Template(give_up, ANY_KIND),
)


def rename_up(site: Site, draw: Stream) -> Rewrite:
    return renamed(site, f"hi.{site.kind}")


LOOPS = (Template(TOUCH, ANY_KIND), Template(rename_up, TEST_KINDS), Template(CLONE_AGAIN, PLAIN))
