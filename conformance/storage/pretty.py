"""Cases and IR as short text for people."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator

import msgspec

from refmodel.case import Case, Driver, Legality
from refmodel.ir.parser import ParseError, parse
from refmodel.patterns import references as ref
from refmodel.patterns.language import Pattern

_PATTERN_FLAGS = ("benefit", "converter", "one_to_one", "generated", "bounded")


def printable(text: str) -> str:
    """Text from users and adapters, with nothing that a terminal or an XML parser acts on."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def setup(case: Case) -> str:
    """All of a case but its IR: config, target, type rules and patterns."""
    lines = _SETTINGS[case.driver](case)
    return "\n".join(lines + [line for each in case.patterns if lines for line in pattern(each)])


def pattern(pattern: Pattern) -> Iterator[str]:
    flags = [text for name, text in _fields(pattern) if name in _PATTERN_FLAGS]
    suffix = f" ({', '.join(flags)})" if flags else ""
    yield f"pattern {pattern.name} on {pattern.root or 'any op'}{suffix}:"
    for guard in pattern.guards:
        yield f"  if {term(guard)}"
    for number, step in enumerate(pattern.steps):
        yield f"  ${number} = {term(step)}" if step.defines else f"  {term(step)}"


def term(value: object) -> str:
    """A reference, guard or step, as an expression."""
    match value:
        case ref.Root() | ref.Adaptor():
            return value.tag()
        case ref.Created(step) | ref.CreatedBlock(step):
            return f"${step}"
        case ref.Operands(op) | ref.Results(op) | ref.Parent(op) | ref.User(op):
            return f"{term(op)}.{value.tag()}"
        case ref.Arguments(block) | ref.Last(block):
            return f"{term(block)}.{value.tag()}"
        case ref.Body(op, region, index):
            return f"{term(op)}.regions[{region}].blocks[{index}]"
        case ref.Successor(op, index):
            return f"{term(op)}.successors[{index}]"
        case ref.Before(op) | ref.After(op) | ref.BlockOf(op):
            return f"{value.tag()}({term(op)})"
        case ref.Pick(values, index):
            return f"{term(values)}[{index}]"
        case ref.Data():
            name = value.tag() if isinstance(value, ref.Node) else ""
            return f"{name}({', '.join(text for _, text in _fields(value))})"
        case tuple():
            return term(value[0]) if len(value) == 1 else f"[{', '.join(map(term, value))}]"
        case dict():
            return f"{{{', '.join(f'{key} = {term(item)}' for key, item in value.items())}}}"
    return "none" if value is None else str(value)


def _fields(data: ref.Data) -> Iterator[tuple[str, str]]:
    """The fields that differ from their defaults. A first one that is required has no label."""
    for position, field in enumerate(msgspec.structs.fields(data)):
        value = getattr(data, field.name)
        if value == field.default or value == {}:
            continue
        if position == 0 and (field.required or field.name == "values"):
            yield field.name, term(value)
        elif isinstance(value, bool):
            yield field.name, field.name if value else f"no {field.name}"
        else:
            yield field.name, f"{field.name}={term(value)}"


def _heading(title: str, config: ref.Data, case: Case) -> str:
    options = [text for name, text in _fields(config) if name != "mode"]
    options += ["listener"] * case.listener
    return f"{title} ({', '.join(options)})" if options else title


_SETTINGS: dict[Driver, Callable[[Case], list[str]]] = {
    "verify": lambda case: [],
    "walk": lambda case: ["walk driver" + " (listener)" * case.listener],
    "greedy": lambda case: [_heading("greedy driver", case.greedy, case)],
    "conversion": lambda case: [
        _heading(f"{case.conversion.mode} conversion", case.conversion, case),
        *_target(case),
        *_converter(case),
    ],
}


def _target(case: Case) -> Iterator[str]:
    rules = {f"{name}.*": rule for name, rule in case.target.dialects.items()}
    by_rule: dict[str, list[str]] = {}
    for name, rule in (rules | case.target.ops).items():
        by_rule.setdefault(_legality(rule), []).append(name)
    return (f"{rule}: {', '.join(names)}" for rule, names in by_rule.items())


def _legality(rule: Legality) -> str:
    text: str = rule.action
    if rule.action == "dynamic":
        needs = [f"the attribute {rule.attribute}"] if rule.attribute else []
        needs += [f"legal types of {part}" for part in rule.types]
        text = f"legal with {' and '.join(needs)}" if needs else "dynamically legal"
    return f"recursively {text}" if rule.recursive else text


def _converter(case: Case) -> Iterator[str]:
    converter = case.converter
    for type, types in converter.rules.items():
        yield f"type {type} -> {'failure' if types is None else ', '.join(types) or 'nothing'}"
    for name, materializer in (("source", converter.source), ("target", converter.target)):
        if materializer is not None:
            declined = ", ".join(materializer.declines)
            yield f"{name} materialization" + (f", except to {declined}" if declined else "")


def plain_ir(text: str) -> str:
    """IR without locations and with our value names, or as it is if it does not parse."""
    try:
        return str(parse(text)).rstrip()
    except ParseError:
        return text.rstrip()


def ir_diff(old: str, new: str, old_label: str, new_label: str) -> str:
    """A unified diff with all its context, since reduced cases are small. Empty if none."""
    a, b = plain_ir(old).splitlines(), plain_ir(new).splitlines()
    lines = difflib.unified_diff(a, b, old_label, new_label, n=len(a) + len(b), lineterm="")
    return "\n".join(line for line in lines if not line.startswith("@@"))
