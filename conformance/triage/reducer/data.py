"""The passes that make a case's patterns, target, type rules and config smaller."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec.structs import asdict, replace

from conformance.triage.reducer import surgery
from conformance.triage.reducer.cuts import Cuts, one_at_a_time
from conformance.triage.reducer.ir import PLAINEST_TYPE, with_ir
from refmodel import dialect
from refmodel.case import Case, Legality
from refmodel.ir.parser import parse
from refmodel.ir.traits import TRAITS
from refmodel.patterns.language import Create, Fail, Pattern
from refmodel.patterns.references import Group, Member, Pick, Regroup, StepRef, nodes_in

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)

SETTINGS = ("claims", "target", "converter", "conversion", "greedy", "listener")
"""The fields of a case that have a default, patterns aside."""

PLAIN_KINDS = ("pure", "copy", "const", *dialect.ADDERS)

_fields = cache(msgspec.structs.fields)


def drop_patterns(case: Case) -> Cuts:
    def make(chosen: slice) -> Case:
        return replace(case, patterns=_without(case.patterns, chosen))

    return Cuts(len(case.patterns), make, combine=True)


def drop_rules(case: Case) -> Cuts:
    """The target's rules for ops and dialects, and the type rules."""
    tables: list[dict[str, Any]] = [case.target.ops, case.target.dialects, case.converter.rules]
    rules = tuple((number, key) for number, table in enumerate(tables) for key in table)

    def make(chosen: slice) -> Case:
        kept = _without(rules, chosen)
        ops, dialects, types = (
            {key: rule for key, rule in table.items() if (number, key) in kept}
            for number, table in enumerate(tables)
        )
        target = replace(case.target, ops=ops, dialects=dialects)
        return replace(case, target=target, converter=replace(case.converter, rules=types))

    return Cuts(len(rules), make, combine=True)


@one_at_a_time
def drop_claims(case: Case) -> Iterator[Case]:
    """This goes first, since each claim that stays must be checked again after every cut."""
    for index in range(len(case.claims)):
        yield replace(case, claims=_without(case.claims, slice(index, index + 1)))


@one_at_a_time
def flip_switches(case: Case) -> Iterator[Case]:
    """Give one switch of the config, or one flag of a pattern, each of its other values."""
    if case.patterns or case.config is not None:
        yield replace(case, listener=not case.listener)
    if case.config is not None:
        yield from (replace(case, **{case.driver: each}) for each in _flipped(case.config))
    for index, pattern in enumerate(case.patterns if _converts(case) else ()):
        yield from (_with_pattern(case, index, each) for each in _flipped(pattern))


def _flipped(part: S) -> Iterator[S]:
    for field in _fields(type(part)):
        values = get_args(field.type) if get_origin(field.type) is Literal else ()
        for value in (False, True) if field.type is bool else values:
            if value != getattr(part, field.name):
                yield replace(part, **{field.name: value})


@one_at_a_time
def reset_settings(case: Case) -> Iterator[Case]:
    defaults = _defaults(case)
    return (replace(case, **{name: defaults[name]}) for name in SETTINGS)


@one_at_a_time
def drop_steps(case: Case) -> Iterator[Case]:
    for index, pattern in enumerate(case.patterns):
        for step in range(len(pattern.steps)):
            yield from (_with_pattern(case, index, each) for each in _without_step(pattern, step))


def _without_step(pattern: Pattern, dropped: int) -> Iterator[Pattern]:
    """Later steps that refer to the dropped one refer to an earlier step instead, or go too."""
    gone = {dropped}
    for index, step in enumerate(pattern.steps):
        if any(isinstance(n, StepRef) and n.step in gone for n in nodes_in(step)):
            gone.add(index)
    if len(gone) > 1:
        for earlier in range(dropped):
            if pattern.steps[earlier].defines == pattern.steps[dropped].defines:
                yield _renumbered(pattern, {dropped}, stand_in=earlier)
    # With no steps it would claim a success and change nothing. The model only sees that misuse
    # if it tries the pattern, and an implementation may try one that the model does not.
    if len(gone) < len(pattern.steps):
        yield _renumbered(pattern, gone)
    elif pattern.steps != (Fail(),):
        yield replace(pattern, steps=(Fail(),))


def _renumbered(pattern: Pattern, gone: set[int], stand_in: int = 0) -> Pattern:
    kept = [index for index in range(len(pattern.steps)) if index not in gone]

    def renumber(part: object) -> object:
        if not isinstance(part, StepRef):
            return part
        return replace(part, step=kept.index(part.step) if part.step in kept else stand_in)

    return replace(pattern, steps=_mapped(tuple(pattern.steps[i] for i in kept), renumber))


@one_at_a_time
def skip_patterns(case: Case) -> Iterator[Case]:
    """Drop a pattern that only leads up to the failure, or only tidies up after it.

    Either the ops that it matches start out as what it makes of them, or they become legal.
    """
    for index, pattern in enumerate(case.patterns):
        if pattern.root is None:
            continue
        rest = replace(case, patterns=_without(case.patterns, slice(index, index + 1)))
        if _converts(case):
            ops = case.target.ops | {pattern.root: Legality("legal")}
            yield replace(rest, target=replace(case.target, ops=ops))
        for step in pattern.steps:
            if isinstance(step, Create):
                yield _respelled(rest, pattern.root, step.name, rules=False)


@one_at_a_time
def plainer_ops(case: Case) -> Iterator[Case]:
    """Turn one kind of op into `op` everywhere at once, so that the patterns still match."""
    for name in TRAITS:
        if dialect.kind_of(name) in PLAIN_KINDS and _mentions(case, name):
            yield _respelled(case, name, f"{dialect.dialect_of(name)}.op")


@one_at_a_time
def plainer_types(case: Case) -> Iterator[Case]:
    """Turn one type into `i32` everywhere at once, so that the type rules still apply."""
    for type in dialect.WIDTHS:
        if type != PLAINEST_TYPE and _mentions(case, type):
            yield _respelled(case, type, PLAINEST_TYPE)


def _mentions(case: Case, text: str) -> bool:
    return text.encode() in msgspec.json.encode(case)


def _respelled(case: Case, old: str, new: str, rules: bool = True) -> Case:
    """Replace an op name or a type in the IR, the patterns and, if `rules`, the rules too."""

    def respell(text: T) -> T | str:
        return new if text == old else text

    module = parse(case.ir)
    for op in module.walk():
        op.name = respell(op.name)
        for value in surgery.defined_by(op):
            value.type = respell(value.type)
        for block in surgery.blocks_of(op):
            surgery.sync_function_type(block)
    fields = ("patterns", "target", "converter") if rules else ("patterns",)
    changes = {name: _mapped(getattr(case, name), respell) for name in fields}
    return with_ir(replace(case, **changes), module)


@one_at_a_time
def simplify_parts(case: Case) -> Iterator[Case]:
    """One member less, or one field at its default, anywhere in the settings and patterns."""
    for name in SETTINGS:
        yield from (replace(case, **{name: part}) for part in _simpler(getattr(case, name)))
    for index, pattern in enumerate(case.patterns):
        for simpler in _simpler(pattern):
            if len(simpler.steps) == len(pattern.steps):  # Only `drop_steps` renumbers.
                yield _with_pattern(case, index, simpler)


def _simpler(part: Any) -> Iterator[Any]:
    """Each simpler form of a part. The biggest cuts come last, and so are tried first."""
    if isinstance(part, tuple):
        for index, member in enumerate(part):
            yield from ((*part[:index], each, *part[index + 1 :]) for each in _simpler(member))
            yield _without(part, slice(index, index + 1))
    elif isinstance(part, dict):
        for key, member in part.items():
            yield from (part | {key: each} for each in _simpler(member))
            yield {other: part[other] for other in part if other != key}
    elif isinstance(part, msgspec.Struct):
        defaults = _defaults(part)
        for name, member in asdict(part).items():
            yield from (replace(part, **{name: each}) for each in _simpler(member))
            if defaults.get(name, member) != member:
                yield replace(part, **{name: defaults[name]})
        if isinstance(part, Pick | Member | Regroup):
            yield part.values
        elif isinstance(part, Group):
            yield from part.values


def _defaults(part: msgspec.Struct) -> dict[str, Any]:
    return {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in _fields(type(part))
        if not field.required
    }


def _mapped(part: Any, change: Callable[[Any], Any]) -> Any:
    """`part`, with `change` applied to everything in it, innermost first."""
    if isinstance(part, tuple):
        part = tuple(_mapped(member, change) for member in part)
    elif isinstance(part, dict):
        part = {change(key): _mapped(member, change) for key, member in part.items()}
    elif isinstance(part, msgspec.Struct):
        mapped = replace(part, **{name: _mapped(v, change) for name, v in asdict(part).items()})
        part = _with_shared_defaults(mapped)
    return change(part)


def _with_shared_defaults(part: msgspec.Struct) -> msgspec.Struct:
    """JSON leaves a field out only if it holds the very object that is its default."""
    defaults = _defaults(part).items()
    return replace(
        part, **{name: value for name, value in defaults if getattr(part, name) == value}
    )


def _converts(case: Case) -> bool:
    """Only a conversion reads the target and the flags of patterns."""
    return case.driver == "conversion"


def _with_pattern(case: Case, index: int, pattern: Pattern) -> Case:
    return replace(case, patterns=(*case.patterns[:index], pattern, *case.patterns[index + 1 :]))


def _without(members: tuple[T, ...], chosen: slice) -> tuple[T, ...]:
    return members[: chosen.start] + members[chosen.stop :]
