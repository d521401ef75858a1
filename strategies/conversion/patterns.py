"""Draws a conversion's patterns.

Each kind of op in the IR gets a route: one or two patterns that take it to a legal op. Further
patterns are drawn at random, and compete with the routes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from refmodel import dialect
from refmodel.capabilities import Capabilities, supports_pattern
from refmodel.capabilities.optional import RECURSION_GUARD, leads_back
from refmodel.case import Legality, Target
from refmodel.ir.core import Operation
from refmodel.ir.traits import CAST, traits
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from refmodel.patterns.converter import Converter
from strategies.choices import Stream
from strategies.conversion import regions, signatures, templates
from strategies.conversion.features import Features
from strategies.conversion.pattern_builder import (
    ADAPTOR,
    BOUND,
    DONE,
    RESULTS,
    PatternBuilder,
    lacks,
)

Template = Callable[[PatternBuilder], bool]

DEAD_END = "hi.source"
"""No input has this op and no pattern starts from it, so whatever makes it is rolled back."""

CLONING = {"cloned-regions"}

REPLACING: tuple[Template, ...] = (
    templates.rename,
    templates.expand,
    templates.scatter,
    templates.retype,
    templates.forward,
    templates.repack,
    templates.erase,
    templates.wrap,
    templates.fold_eagerly,
    regions.inline,
    regions.lower_to_branches,
    regions.discard_body,
)
UPDATING: tuple[Template, ...] = (
    templates.update_in_place,
    templates.update_until_legal,
    templates.clone,
    templates.hoist,
    templates.split_edge,
    signatures.bind_argument,
)
"""These templates leave an op of the root's name, which only a dynamic rule can accept."""

_SELDOM_SUITABLE = (
    templates.scatter,
    templates.split_edge,
    templates.fold_eagerly,
)
_ANY_INSTANCE: tuple[Template, ...] = (templates.rename, templates.expand, templates.wrap)


def lowered_name(name: str, level: str) -> str:
    kind = dialect.kind_of(name) or ("copy" if name == CAST else "op")
    return f"{level}.{kind}"


@dataclass
class PatternSet:
    features: Features
    rules: Converter
    supported: Capabilities
    other_rules: Converter | None = None  # Some patterns have this converter as their own.
    patterns: list[lang.Pattern] = field(default_factory=list)

    def add_route(self, draw: Stream, example: Operation, in_place: bool) -> None:
        """Patterns that legalize any op with the example's name and numbers of blocks."""
        if in_place:
            self.add(draw, example, example.name, [templates.update_in_place])
            return
        renames = "renames" in self.features
        if example.name == "hi.copy" and "one-to-n" in self.features:
            self._prefer(self.add(draw["repack"], example, "", [templates.repack]))
        if "staged" in self.features and draw["forward"].chance(25):
            self._prefer(self.add(draw["forward"], example, "", [templates.forward]))
        two_hops = draw["two hops"].chance(85 if "staged" in self.features else 30)
        two_hops &= dialect.dialect_of(example.name) != "mid"
        two_hops &= not (renames and example.regions)
        middle, final = (lowered_name(example.name, level) for level in ("mid", "lo"))
        choices = (
            [templates.rename] if renames else _rotated(draw["template"], _ANY_INSTANCE, favour=60)
        )
        self.add(draw, example, middle if two_hops else final, choices, general=True)
        if two_hops:
            self.add(draw["second"], example, final, [templates.rename], root=middle, general=True)

    def _prefer(self, added: bool) -> None:
        if added and "benefit" in self.supported:
            self.patterns[-1] = replace(self.patterns[-1], benefit=2)

    def add_extra(self, draw: Stream, example: Operation, target: Target) -> None:
        """Add a rival to the routes: a special case, a detour, a cycle or a decoy."""
        decoy = "decoys" in self.features and draw["decoy"].chance(45)
        rule = target.ops.get(example.name, Legality("illegal"))
        pool = REPLACING + UPDATING if rule.attribute == DONE or decoy else REPLACING
        choices = _rotated(draw["template"], pool[1:])
        if draw["favourites"].chance(60):
            choices[:0] = self._favourites(rule, pool)
        level, root = "lo", example.name
        if "no-rollback" not in self.features:
            level = draw["level"].pick(["lo", "lo", "lo", "mid", "hi"])
            if draw["mid root"].chance(15) and dialect.kind_of(root) and not example.regions:
                root = lowered_name(root, "mid")
        has_rule = lowered_name(root, "mid") in target.ops
        if has_rule and "decoys" in self.features and draw["detour"].chance(60):
            level, decoy = "mid", decoy or draw["detour fails"].chance(50)
        if draw["rename"].chance(50 if level != "lo" else 10):
            choices.insert(0, templates.rename)
        benefit, tagged = 1 + draw["benefit"].below(4), draw["tagged"].chance(25)
        lowered = lowered_name(root, level)
        if not self.add(draw, example, lowered, [*choices, templates.rename], root, decoy=decoy):
            return
        pattern = self.patterns[-1]
        if tagged and "tag" in example.attributes and "guard:has_attribute" in self.supported:
            guard = lang.HasAttribute("tag", example.attributes["tag"])
            pattern = replace(pattern, guards=(*pattern.guards, guard))
        self.patterns[-1] = replace(pattern, benefit=benefit if "benefit" in self.supported else 1)

    def _favourites(self, rule: Legality, pool: Sequence[Template]) -> list[Template]:
        """Templates that suit few ops go first, or they would seldom get their turn."""
        rare = [each for each in pool if each in _SELDOM_SUITABLE]
        forwarding: list[Template] = [templates.forward] * ("forwarding" in self.features)
        return [*[templates.update_until_legal] * bool(rule.types), *forwarding, *rare]

    def add(
        self,
        draw: Stream,
        example: Operation,
        lowered: str,
        choices: Iterable[Template],
        root: str | None = None,
        *,
        general: bool = False,
        decoy: bool = False,
    ) -> bool:
        """Add a pattern from the first template that suits, within the capabilities."""
        converter = not ("converterless" in self.features and draw["converterless"].chance(35))
        converter &= "types" in self.features
        one_to_one = not general and draw["one-to-one"].chance(12)
        keep_meaning = "meaning" in self.features and not decoy
        own_converter = self.other_rules if draw["own converter"].chance(40) else None
        rules = own_converter or self.rules
        # An op that a pattern has made may hold the driver's casts, which must not be cloned.
        features = self.features if root in (None, example.name) else self.features - CLONING
        for template in choices:
            own = draw[template.__name__]
            build = PatternBuilder(
                example, lowered, own, features, rules, converter, keep_meaning, general
            )
            self._guard_regions(build)
            if not template(build):
                continue
            pattern = lang.Pattern(
                f"p{len(self.patterns)}",
                root or example.name,
                _spoiled(draw["spoil"], build) if decoy else tuple(build.steps),
                tuple(build.guards),
                converter=converter,
                one_to_one=one_to_one and "conversion:one-to-one-patterns" in self.supported,
                bounded=build.bounded,
                own_converter=own_converter,
            )
            if self._keep(pattern):
                return True
        return False

    def _guard_regions(self, build: PatternBuilder) -> None:
        if traits(build.example).regions is None:
            build.guard(lang.HasBlocks(tuple(len(r.blocks) for r in build.example.regions)))
        if build.example.regions and "replace-uses" in self.features:
            build.guard(lacks(BOUND))

    def _keep(self, pattern: lang.Pattern) -> bool:
        supported = supports_pattern(self.supported, pattern, "conversion")
        if supported and RECURSION_GUARD not in self.supported:
            supported = not leads_back(pattern, [*self.patterns, pattern])
        if supported:
            self.patterns.append(pattern)
        return supported

    def add_any_op(self, draw: Stream) -> None:
        """A pattern without a root: it lowers one kind of op from any level, or just fails."""
        kind = draw.pick(["op", "pure", "copy"])
        new = lang.Create(f"lo.{kind}", (ADAPTOR,), (ref.TypesOf(RESULTS),), ref.ROOT)
        steps: tuple[lang.Step, ...] = (new, lang.Replace((ref.Results(ref.Created(0)),)))
        if draw.chance(30):
            steps = (lang.Fail(),)
        guard = lang.Named((f"hi.{kind}", f"mid.{kind}"))
        pattern = lang.Pattern(f"p{len(self.patterns)}", None, steps, (guard,), draw.below(4))
        self._keep(replace(pattern, converter="types" in self.features))

    def finished(self) -> tuple[lang.Pattern, ...]:
        patterns = self.patterns
        # Among patterns that declare their products, MLIR breaks ties by memory address.
        declared = "generated" in self.features
        if "benefit" in self.supported and (declared or "ties" not in self.features):
            ranks = sorted(range(len(patterns)), key=lambda index: patterns[index].benefit)
            patterns = [replace(p, benefit=ranks.index(i) + 1) for i, p in enumerate(patterns)]
        return tuple(map(_declared, patterns) if declared else patterns)


def _rotated(draw: Stream, options: Sequence[Template], favour: int = 0) -> list[Template]:
    start = 0 if draw.chance(favour) else draw.below(len(options))
    return [*options[start:], *options[:start]]


def _spoiled(draw: Stream, build: PatternBuilder) -> tuple[lang.Step, ...]:
    """The steps, cut short by a failure or joined by an op that nothing can legalize."""
    steps = build.steps
    if draw.chance(55):
        return (*steps[: len(steps) - draw.below(len(steps) + 1)], lang.Fail())
    # No reference names the last step, so it can be pushed back.
    return (*steps[:-1], lang.Create(DEAD_END), steps[-1])


def _declared(pattern: lang.Pattern) -> lang.Pattern:
    """Declare the ops that it makes, unless they may form a cycle, which MLIR ranks by address."""
    made = dict.fromkeys(step.makes for step in pattern.effects if step.makes)
    downhill = all(_level(name) > _level(pattern.root or "") or name == DEAD_END for name in made)
    return replace(pattern, generated=tuple(made)) if downhill else pattern


def _level(name: str) -> int:
    return {"mid": 1, "lo": 2}.get(dialect.dialect_of(name), 0)
