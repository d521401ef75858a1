"""Draws a case's patterns: a route to the target for each kind of op, then some more at random."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from refmodel import capabilities, dialect
from refmodel.case import Converter, Legality, Target
from refmodel.ir.core import Operation
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from strategies.choices import Row
from strategies.conversion import regions, signatures, templates
from strategies.conversion.draft import ADAPTOR, BOUND, DONE, RESULTS, Draft, lacks
from strategies.conversion.features import Features

Template = Callable[[Draft], bool]

DEAD_END = "hi.source"
"""No input has this op and no pattern starts from it, so whatever makes one is rolled back."""

REPLACING: tuple[Template, ...] = (
    templates.rename,
    templates.expand,
    templates.scatter,
    templates.retype,
    templates.forward,
    templates.repack,
    templates.erase,
    templates.wrap,
    regions.inline,
    regions.lower_to_branches,
    regions.discard_body,
)
UPDATING: tuple[Template, ...] = (
    templates.update_in_place,
    templates.update_until_legal,
    templates.clone,
    templates.hoist,
    templates.swap_successors,
    templates.split_edge,
    signatures.bind_argument,
    regions.rearrange,
)
"""These leave an op of the root's name, which only a dynamic rule can accept."""

_SELDOM_SUITABLE: tuple[Template, ...] = (
    templates.scatter,
    templates.swap_successors,
    templates.split_edge,
)
_ANY_INSTANCE: tuple[Template, ...] = (templates.rename, templates.expand, templates.wrap)


def lowered_name(name: str, level: str) -> str:
    kind = dialect.kind_of(name) or ("copy" if name == dialect.CAST else "op")
    return f"{level}.{kind}"


@dataclass
class PatternSet:
    features: Features
    rules: Converter
    supported: capabilities.Capabilities
    patterns: list[lang.Pattern] = field(default_factory=list)

    def add_route(self, row: Row, example: Operation, in_place: bool) -> None:
        """Patterns that legalize any op with the example's name and numbers of blocks."""
        if in_place:
            self.add(row, example, example.name, [templates.update_in_place])
            return
        renames = "renames" in self.features
        if example.name == "hi.copy" and "one-to-n" in self.features:
            self._prefer(self.add(row, example, "", [templates.repack]))
        two_hops = row.chance(30) and dialect.dialect_of(example.name) != "mid"
        two_hops &= not (renames and example.regions)
        middle, final = (lowered_name(example.name, level) for level in ("mid", "lo"))
        choices = [templates.rename] if renames else _rotated(row, _ANY_INSTANCE, favour=60)
        self.add(row, example, middle if two_hops else final, choices, general=True)
        if two_hops:
            self.add(row, example, final, [templates.rename], root=middle, general=True)

    def _prefer(self, added: bool) -> None:
        if added and "benefit" in self.supported:
            self.patterns[-1] = replace(self.patterns[-1], benefit=2)

    def add_extra(self, row: Row, example: Operation, target: Target) -> None:
        """A rival to the routes: a special case, a detour, a cycle or a decoy."""
        decoy = row.chance(45) and "decoys" in self.features
        rule = target.ops.get(example.name, Legality("illegal"))
        pool = REPLACING + UPDATING if rule.attribute == DONE or decoy else REPLACING
        choices = _rotated(row, pool[1:])
        if row.chance(60):
            choices[:0] = self._favourites(rule, pool)
        level, root = "lo", example.name
        if "no-rollback" not in self.features:
            level = row.pick(["lo", "lo", "lo", "mid", "hi"])
            if row.chance(15) and dialect.kind_of(root) and not example.regions:
                root = lowered_name(root, "mid")
        if row.chance(60) and lowered_name(root, "mid") in target.ops and "decoys" in self.features:
            level = "mid"  # The target has a word to say on this detour.
        if row.chance(50 if level != "lo" else 10):
            choices.insert(0, templates.rename)
        benefit, tagged = 1 + row.below(4), row.chance(25)
        lowered = lowered_name(root, level)
        if not self.add(row, example, lowered, [*choices, templates.rename], root, decoy=decoy):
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
        row: Row,
        example: Operation,
        lowered: str,
        choices: Iterable[Template],
        root: str | None = None,
        *,
        general: bool = False,
        decoy: bool = False,
    ) -> bool:
        """Add a pattern from the first template that suits, within the capabilities."""
        converter = not (row.chance(35) and "converterless" in self.features)
        converter &= "types" in self.features
        one_to_one = row.chance(12) and not general
        keep_meaning = "meaning" in self.features and not decoy
        for template in choices:
            draft = Draft(
                example, lowered, row, self.features, self.rules, converter, keep_meaning, general
            )
            self._guard_regions(draft)
            if not template(draft):
                continue
            pattern = lang.Pattern(
                f"p{len(self.patterns)}",
                root or example.name,
                _spoiled(row, draft.steps) if decoy else tuple(draft.steps),
                tuple(draft.guards),
                converter=converter,
                one_to_one=one_to_one and "conversion:one-to-one-patterns" in self.supported,
                bounded=draft.bounded,
            )
            if self._keep(pattern):
                return True
        return False

    def _guard_regions(self, draft: Draft) -> None:
        if dialect.traits(draft.example).regions is None:
            draft.guard(lang.HasBlocks(tuple(len(r.blocks) for r in draft.example.regions)))
        if draft.example.regions and "replace-uses" in self.features:
            draft.guard(lacks(BOUND))

    def _keep(self, pattern: lang.Pattern) -> bool:
        supported = self.supported.issuperset(
            capabilities.required_by_pattern(pattern, "conversion")
        )
        if supported:
            self.patterns.append(pattern)
        return supported

    def add_any_op(self, row: Row) -> None:
        """A pattern without a root: it lowers one kind of op from any level, or just fails."""
        kind = row.pick(["op", "pure", "copy"])
        new = lang.Create(f"lo.{kind}", (ADAPTOR,), (ref.TypesOf(RESULTS),), ref.ROOT)
        steps: tuple[lang.Step, ...] = (new, lang.Replace((ref.Results(ref.Created(0)),)))
        if row.chance(30):
            steps = (lang.Fail(),)
        self._keep(
            lang.Pattern(
                f"p{len(self.patterns)}",
                None,
                steps,
                (lang.Named((f"hi.{kind}", f"mid.{kind}")),),
                benefit=row.below(4),
                converter="types" in self.features,
            )
        )

    def finished(self) -> tuple[lang.Pattern, ...]:
        patterns = self.patterns
        # Among patterns that declare their products, MLIR breaks ties by memory address.
        declared = "generated" in self.features
        if "benefit" in self.supported and (declared or "ties" not in self.features):
            ranks = sorted(range(len(patterns)), key=lambda index: patterns[index].benefit)
            patterns = [replace(p, benefit=ranks.index(i) + 1) for i, p in enumerate(patterns)]
        return tuple(map(_declared, patterns) if declared else patterns)


def _rotated(row: Row, options: Sequence[Template], favour: int = 0) -> list[Template]:
    start = 0 if row.chance(favour) else row.below(len(options))
    return [*options[start:], *options[:start]]


def _spoiled(row: Row, steps: list[lang.Step]) -> tuple[lang.Step, ...]:
    """The steps, cut short by a failure or joined by an op that nothing can legalize."""
    if row.chance(55):
        return (*steps[: len(steps) - row.below(len(steps) + 1)], lang.Fail())
    # No reference names the last step, so it can be pushed back.
    return (*steps[:-1], lang.Create(DEAD_END), steps[-1])


def _declared(pattern: lang.Pattern) -> lang.Pattern:
    """Declare the products, unless they lead back up: MLIR costs a cycle by memory address."""
    made = dict.fromkeys(step.name for step in pattern.steps if isinstance(step, lang.Create))
    downhill = all(_level(name) > _level(pattern.root or "") or name == DEAD_END for name in made)
    return replace(pattern, generated=tuple(made)) if downhill else pattern


def _level(name: str) -> int:
    return {"mid": 1, "lo": 2}.get(dialect.dialect_of(name), 0)
