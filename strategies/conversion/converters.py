"""The types of a case, and the converters for them."""

from __future__ import annotations

from typing import Literal

from refmodel.dialect import PARTS, SCALARS, WIDTHS
from refmodel.patterns.converter import Converter, Materializer, TypeRule
from strategies.choices import Stream
from strategies.conversion.features import Features

_TUPLES = tuple(PARTS)


def draw_types(draw: Stream, features: Features) -> tuple[str, ...]:
    """A case has only a few types, so that the same rules meet again and again."""
    scalars = [SCALARS[(draw.below(len(SCALARS)) + 1) % len(SCALARS)] for _ in range(2)]
    tuples = [draw.pick(_TUPLES), draw.pick(_TUPLES)][: 1 + draw.below(2)]
    return tuple(dict.fromkeys(scalars + (tuples if "one-to-n" in features else [])))


def draw_converter(draw: Stream, features: Features, types: tuple[str, ...]) -> Converter:
    if "types" not in features:
        return Converter()
    rules: dict[str, tuple[str, ...] | None] = {}
    for type in types:
        if (rule := _rule(draw[type], features, type)) != (type,):
            rules[type] = rule
    products = dict.fromkeys(type for rule in rules.values() for type in rule or ())
    for type in products:
        if "chained-types" not in features:
            rules.pop(type, None)
        elif type not in rules and (rule := _rule(draw[f"{type} again"], features, type)) != (
            type,
        ):
            rules[type] = rule
    if "failing-types" in features:
        rules[draw["failing"].pick(types)] = None
    source, target = (_materializer(draw, features, [*types, *products]) for _ in range(2))
    if "several-materializers" in features:
        source, target = (
            each and _with_rival(draw[kind], each, [*types, *products])
            for kind, each in (("source", source), ("target", target))
        )
    table = Converter(rules, source, target)
    first = _first_rules(draw["first"], features, table, types)
    return Converter(rules, source, target, first)


def _first_rules(
    draw: Stream, features: Features, table: Converter, types: tuple[str, ...]
) -> tuple[TypeRule, ...]:
    """They keep the number of values that the table gives, on which the templates rely."""
    kinds: list[Literal["arguments", "results"] | None] = []
    kinds += [None] * 2 * ("ordered-rules" in features)
    kinds += ("arguments", "results") if "value-rules" in features else ()
    rules = []
    for _ in range(1 + draw.below(3) if kinds else 0):
        type, only = draw.pick(types), draw.pick(kinds)
        if draw.chance(25):
            rules.append(TypeRule(type, result="declines", only=only))
        elif draw.chance(40) and "failing-types" in features:
            rules.append(TypeRule(type, result="fails", only=only))
        elif (usual := table.convert(type)) is not None:
            to = tuple(same_width(draw, each) for each in usual)
            if "chained-types" in features or set(to).isdisjoint({*types, *table.rules} - {type}):
                rules.append(TypeRule(type, to, only=only))
    return tuple(rules)


def _with_rival(draw: Stream, usual: Materializer, types: list[str]) -> Materializer:
    return Materializer((draw.pick(types),), mark="rival", otherwise=usual)


def _rule(draw: Stream, features: Features, type: str) -> tuple[str, ...]:
    changes, other, unusual = draw.chance(80), draw.pick(SCALARS), draw.chance(15)
    if not changes:
        return (type,)
    if unusual and "one-to-n" in features and "meaning" not in features:
        return draw.pick([(), (other, other), (type, other)])
    return PARTS.get(type, (other,))


def _materializer(draw: Stream, features: Features, types: list[str]) -> Materializer | None:
    whole = Materializer()
    if "declining" not in features:
        return whole
    return draw.pick([whole, None, Materializer((draw.pick(types),))])


def same_width(draw: Stream, type: str) -> str:
    return draw.pick([other for other, width in WIDTHS.items() if width == WIDTHS[type]])


def terminates(converter: Converter) -> bool:
    """Whether converting a type again and again ends at legal types."""
    rules = [(old, new) for old, new in converter.all_conversions() if new != (old,)]
    types = {old for old, _ in rules}
    for _ in rules:
        types = {each for old, new in rules if old in types for each in new or ()}
    return all(old not in types for old, _ in rules)
