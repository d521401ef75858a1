"""Draws patterns for the ops at hand, so that they match and enable one another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from refmodel import dialect
from refmodel.capabilities import Capabilities, supports_pattern
from refmodel.case import Case, GreedyConfig
from refmodel.greedy.dead_code import is_trivially_dead
from refmodel.ir.core import Block, Operation
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.matcher import Matcher, UnresolvedError
from strategies.choices import Stream
from strategies.greedy import templates
from strategies.greedy.templates import Rewrite, Site, Template
from strategies.programs.ops import names

NO_CASE = Case(driver="greedy", ir="")
SITES_TRIED = 6


class PatternSet:
    """Each pattern may be rooted at, or look for, what the earlier ones produce."""

    def __init__(
        self, ops: Sequence[Operation], features: set[str], config: GreedyConfig, able: Capabilities
    ) -> None:
        self.features, self.capabilities = features, able
        live = [op for op in ops if not is_trivially_dead(op)] or ops
        self.sites = [Site(op.name, op) for op in live]
        if config.scope and config.region:  # A function holds the driver's region, so must stay.
            self.sites = [site for site in self.sites if site.kind != "func"]
        self.products: list[Site] = []
        self.marks: list[tuple[str, str]] = []  # Each mark, and the name of an op that gets it.
        self.patterns: list[lang.Pattern] = []

    def allows(self, template: Template) -> bool:
        if template.nests and {"cycles", "unreachable"} <= self.features:
            return False
        return template.keeps_meaning or "meaning" not in self.features

    def add(self, draw: Stream, choices: Sequence[Template]) -> None:
        """Add a pattern from the first template, from a drawn one on, that fits some op."""
        start, position = draw["template"].below(len(choices)), draw["site"].below(256)
        chained = draw["chained"].chance(45)
        for template in filter(self.allows, [*choices[start:], *choices[:start]]):
            for site in self.sites_for(template, position, chained):
                pattern = self.build(template, site, draw)
                if pattern is not None:
                    self.record(pattern, site)
                    return

    def sites_for(self, template: Template, position: int, chained: bool) -> Iterator[Site]:
        for pool in (self.products if chained else [], self.sites):
            fitting = [site for site in pool if fits(template, site)]
            for step in range(min(len(fitting), SITES_TRIED)):
                yield fitting[(position + step) % len(fitting)]

    def build(self, template: Template, site: Site, draw: Stream) -> lang.Pattern | None:
        """The pattern, or None if it would not match at the site or needs a missing capability."""
        benefit, any_op = draw["benefit"].pick((1, 2, 0, 3)), draw["any-op"].chance(15)
        rewrite = template.rewrite
        if not isinstance(rewrite, Rewrite):
            rewrite = rewrite(site, draw["steps"])
        if not all(map(Matcher(NO_CASE, site.op).holds, rewrite.guards)):
            return None
        if "cloned-regions" in self.features and draw["cloned"].chance(60):
            rewrite = templates.with_cloned_regions(rewrite, site)
        pattern = with_mark(rewrite, f"p{len(self.patterns)}", site.name)
        if "benefit" in self.features:
            pattern = replace(pattern, benefit=benefit)
        if "confluent" in self.features and rewrite.marks:
            # It must not matter whether the op is renamed before it is marked.
            pattern = for_any_op(pattern, names(site.kind) if site.kind else (site.name,))
        elif any_op and self.supports(for_any_op(pattern, (site.name,))):
            pattern = for_any_op(pattern, (site.name,))
        if not self.supports(pattern):
            return None
        guarded = replace(pattern, guards=(*pattern.guards, *self.conditions(site, draw["guard"])))
        return guarded if self.supports(guarded) else pattern

    def supports(self, pattern: lang.Pattern) -> bool:
        return supports_pattern(self.capabilities, pattern, "greedy")

    def conditions(self, site: Site, draw: Stream) -> list[lang.Guard]:
        """Perhaps a guard that another rewrite makes true, so that a missed revisit shows."""
        if not draw.chance(45):
            return []
        where, negated, position = draw.pick(templates.NEIGHBOURS), draw.chance(15), draw.below(256)
        options = [*self.awaited(site, where), *self.awaited(site, ref.ROOT)]
        if not any(result.uses for result in site.op.results) or draw.chance(20):
            options.append(lang.Unused(templates.RESULTS))
        if not options:
            return []
        guard = options[position % len(options)]
        return [lang.Not(guard) if negated and "confluent" not in self.features else guard]

    def awaited(self, site: Site, where: ref.OpRef) -> Iterator[lang.Guard]:
        """Guards on a neighbour that earlier patterns may make true, and that then stay true."""
        try:
            other = Matcher(NO_CASE, site.op).op(where)
        except UnresolvedError:
            return
        kind = dialect.kind_of(other.name)
        # A user without effects may die before or after it is looked at.
        if kind is None or ("confluent" in self.features and where == ref.User() and kind != "op"):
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


def with_mark(rewrite: Rewrite, name: str, root: str) -> lang.Pattern:
    """A pattern marks an op with its own name, and so applies to it once."""
    steps, guards = list(rewrite.steps), list(rewrite.guards)
    if rewrite.marks is not None:
        unmarked = ref.ROOT if isinstance(rewrite.marks, ref.Created) else rewrite.marks
        guards.append(lang.Not(lang.HasAttribute(name, op=unmarked)))
        if steps and isinstance(steps[-1], lang.Modify):
            steps[-1] = replace(steps[-1], attributes={name: "unit"})
        else:
            steps.append(lang.Modify(rewrite.marks, {name: "unit"}))
    if not any(map(settles_root, steps)):
        steps.append(lang.Modify())  # A pattern that succeeds must at least update its root.
    return lang.Pattern(name, root, tuple(steps), tuple(guards))


def settles_root(step: lang.Step) -> bool:
    return ref.ROOT in (step.effects.modifies, step.effects.removes) or step.effects.fails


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
