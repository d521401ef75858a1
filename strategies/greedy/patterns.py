"""Draws patterns for the ops at hand, so that they match and enable one another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from refmodel import dialect
from refmodel.capabilities import Capabilities, required_by_pattern
from refmodel.case import Case
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.ir.core import Block, Operation
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Matcher, UnresolvedError
from strategies.choices import Row
from strategies.greedy import templates
from strategies.greedy.templates import Draft, Site, Template, names

NO_CASE = Case(driver="greedy", ir="")
SITES_TRIED = 6


@dataclass(frozen=True)
class Demands:
    """What the patterns of one case must be, and may do."""

    capabilities: Capabilities
    meaning: bool
    confluent: bool
    benefits: bool
    local: bool
    may_move_uses: bool
    spared_kinds: Sequence[str]  # Never a root, as one of them holds the driver's region.

    def allow(self, template: Template) -> bool:
        return (
            (template.keeps_meaning or not self.meaning)
            and (template.local or not self.local)
            and (self.may_move_uses or not template.moves_uses)
        )


class PatternSet:
    """Each pattern may be rooted at, or look for, what the earlier ones produce."""

    def __init__(self, ops: Sequence[Operation], demands: Demands) -> None:
        self.demands = demands
        live = [op for op in ops if not is_trivially_dead(op)] or ops
        sites = (Site(op.name, op) for op in live)
        self.sites = [site for site in sites if site.kind not in demands.spared_kinds]
        self.products: list[Site] = []
        self.marks: list[tuple[str, str]] = []  # Each mark, and the name of an op that gets it.
        self.patterns: list[lang.Pattern] = []

    def add(self, row: Row, choices: Sequence[Template]) -> None:
        """Add a pattern from the first template, from a drawn one on, that fits some op."""
        start, position, chained = row.below(len(choices)), row.below(256), row.chance(45)
        rest = bytes(row.below(256) for _ in range(16))
        for template in filter(self.demands.allow, [*choices[start:], *choices[:start]]):
            for site in self.sites_for(template, position, chained):
                pattern = self.build(template, site, Row(rest))
                if pattern is not None:
                    self.record(pattern, site)
                    return

    def sites_for(self, template: Template, position: int, chained: bool) -> Iterator[Site]:
        for pool in (self.products if chained else [], self.sites):
            fitting = [site for site in pool if fits(template, site)]
            for step in range(min(len(fitting), SITES_TRIED)):
                yield fitting[(position + step) % len(fitting)]

    def build(self, template: Template, site: Site, row: Row) -> lang.Pattern | None:
        """None if it would not match at the site, or is beyond the implementation."""
        benefit, any_op = row.pick((1, 2, 0, 3)), row.chance(15)
        draft = template.build(site, row)
        if not all(map(Matcher(NO_CASE, site.op).holds, draft.guards)):
            return None
        pattern = with_mark(draft, f"p{len(self.patterns)}", site.name)
        if self.demands.benefits:
            pattern = replace(pattern, benefit=benefit)
        if self.demands.confluent and draft.marks:
            # It must not matter whether the op is renamed before it is marked.
            pattern = for_any_op(pattern, names(site.kind) if site.kind else (site.name,))
        elif any_op and self.supports(for_any_op(pattern, (site.name,))):
            pattern = for_any_op(pattern, (site.name,))
        if not self.supports(pattern):
            return None
        guarded = replace(pattern, guards=(*pattern.guards, *self.conditions(site, row)))
        return guarded if self.supports(guarded) else pattern

    def supports(self, pattern: lang.Pattern) -> bool:
        return self.demands.capabilities.issuperset(required_by_pattern(pattern, "greedy"))

    def conditions(self, site: Site, row: Row) -> list[lang.Guard]:
        """A guard that some other rewrite decides, so that a missed revisit shows."""
        if not row.chance(45):
            return []
        where, negated, position = row.pick(templates.NEIGHBOURS), row.chance(15), row.below(256)
        options = [*self.awaited(site, where), *self.awaited(site, ref.ROOT)]
        if not any(result.uses for result in site.op.results) or row.chance(20):
            options.append(lang.Unused(templates.RESULTS))
        if not options:
            return []
        guard = options[position % len(options)]
        return [lang.Not(guard) if negated and not self.demands.confluent else guard]

    def awaited(self, site: Site, where: ref.OpRef) -> Iterator[lang.Guard]:
        """What earlier patterns may make true of a neighbour. Once true, each stays true."""
        try:
            other = Matcher(NO_CASE, site.op).op(where)
        except UnresolvedError:
            return
        kind = dialect.kind_of(other.name)
        # A user without effects may die before or after it is looked at.
        if kind is None or (self.demands.confluent and where == ref.User() and kind != "op"):
            return
        for mark, name in self.marks:
            if dialect.kind_of(name) == kind:
                yield lang.HasAttribute(mark, op=where)
        if where != ref.ROOT and any(product.kind == kind for product in self.products):
            yield lang.Named(names(kind)[1:], where)

    def record(self, pattern: lang.Pattern, site: Site) -> None:
        self.patterns.append(pattern)
        for step in pattern.steps:
            if isinstance(step, lang.Create) and step.like is not None:
                self.products.append(Site(step.name, site.op))
            elif isinstance(step, lang.Create) and step.name in names(*templates.PLAIN, "scope"):
                self.products.append(Site(step.name, stand_in(step.name)))
            elif isinstance(step, lang.Modify) and pattern.name in step.attributes:
                self.marks.append((pattern.name, site.name))


def fits(template: Template, site: Site) -> bool:
    return site.kind in template.kinds and not (template.lowers and site.name.startswith("lo."))


def with_mark(draft: Draft, name: str, root: str) -> lang.Pattern:
    """A pattern marks an op with its own name, and so applies to it once."""
    steps, guards = list(draft.steps), list(draft.guards)
    if draft.marks is not None:
        unmarked = ref.ROOT if isinstance(draft.marks, ref.Created) else draft.marks
        guards.append(lang.Not(lang.HasAttribute(name, op=unmarked)))
        if steps and isinstance(steps[-1], lang.Modify):
            steps[-1] = replace(steps[-1], attributes={name: "unit"})
        else:
            steps.append(lang.Modify(draft.marks, {name: "unit"}))
    return lang.Pattern(name, root, tuple(steps), tuple(guards))


def for_any_op(pattern: lang.Pattern, roots: tuple[str, ...]) -> lang.Pattern:
    return replace(pattern, root=None, guards=(lang.Named(roots), *pattern.guards))


def stand_in(name: str) -> Operation:
    """A typical op of those that a pattern builds around its root's replacement."""
    if dialect.kind_of(name) != "scope":
        source = Operation("hi.op", (), ["i32"])
        return Operation(name, source.results if name in names("copy") else (), ["i32"])
    scope, body = Operation(name, regions=1), Block()
    scope.regions[0].insert(body)
    body.insert(Operation("lo.yield"))
    return scope
