"""The statements that build a type converter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from conformance.export.cpp.source import Lines, block, listed, literal
from refmodel.dialect import SOURCE_MATERIALIZATION, TARGET_MATERIALIZATION
from refmodel.patterns.converter import Converted, Converter, Materializer, TypeRule


def type_converter(name: str, converter: Converter, release: int) -> Iterator[str]:
    """Sets the global pointer `name`. MLIR asks the callback that was added last first."""
    yield f"TypeConverter {name}Object;"
    yield f"{name} = &{name}Object;"
    yield from block(f"{name}->addConversion({_callback('Type from')}", _table(converter), ");")
    for rule in reversed(converter.first):
        head = _callback("Value value" if rule.only else "Type from")
        yield from block(f"{name}->addConversion({head}", _rule(rule), ");")
    for each in _last_first(converter.source):
        for kind in ("Source", "Argument") if release < 21 else ("Source",):
            yield from _materializer(f"{name}->add{kind}", each, SOURCE_MATERIALIZATION, False)
    for each in _last_first(converter.target):
        yield from _materializer(f"{name}->addTarget", each, TARGET_MATERIALIZATION, release >= 20)


def _callback(parameter: str) -> str:
    return f"[]({parameter}, SmallVectorImpl<Type> &to) -> std::optional<LogicalResult>"


def _table(converter: Converter) -> Iterator[str]:
    for source, types in converter.rules.items():
        yield from block(f"if (from == type({literal(source)}))", _result(types))
    yield from ("to.push_back(from);", "return success();")


def _rule(rule: TypeRule) -> Iterator[str]:
    if rule.result != "declines":
        tests = [f"{'value.getType()' if rule.only else 'from'} == type({literal(rule.type)})"]
        if rule.only:
            tests.append(
                f"isa<{'BlockArgument' if rule.only == 'arguments' else 'OpResult'}>(value)"
            )
        yield from block(f"if ({' && '.join(tests)})", _result(rule.converted))
    yield "return std::nullopt;"


def _result(types: Converted) -> Iterator[str]:
    if types:
        yield f"to.append({listed(f'type({literal(each)})' for each in types)});"
    yield "return failure();" if types is None else "return success();"


def _last_first(first: Materializer | None) -> Sequence[Materializer]:
    return [*_last_first(first.otherwise), first] if first else []


def _materializer(add: str, given: Materializer, name: str, several: bool) -> Lines:
    body: Lines = []
    for type in given.declines:
        body += [f"if (llvm::is_contained(TypeRange(to), type({literal(type)})))", "  return {};"]
    body.append(f'OperationState state(loc, "{name}", inputs, to);')
    if given.mark:
        body.append(f"state.addAttribute({literal(given.mark)}, builder.getUnitAttr());")
    if several:
        head = "TypeRange to, ValueRange inputs, Location loc, Type original) -> SmallVector<Value>"
        body += ["if (original)", '  state.addAttribute("original", TypeAttr::get(original));']
        body.append("return builder.create(state)->getResults();")
    else:
        head = "Type to, ValueRange inputs, Location loc) -> Value"
        body.append("return builder.create(state)->getResult(0);")
    return block(f"{add}Materialization([](OpBuilder &builder, {head}", body, ");")
