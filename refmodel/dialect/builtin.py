"""The three ops of MLIR's own that the model knows: the module, the function and the cast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from refmodel.ir.core import Operation, Type, types_of
from refmodel.ir.scanner import ParseError, Scanner, same_types, split
from refmodel.ir.traits import CAST, FUNC, MODULE, Traits, inherent, traits


def function_type(inputs: Sequence[Type], results: Sequence[Type] = ()) -> str:
    """The `function_type` property of a function whose entry block takes `inputs`."""
    is_bare = len(results) == 1 and not results[0].startswith("(")
    return f"({', '.join(inputs)}) -> " + (results[0] if is_bare else f"({', '.join(results)})")


def signature(function: Operation) -> tuple[Sequence[Type], Sequence[Type]]:
    """The inputs and results of a valid function."""
    scanner = Scanner((function.attributes | function.properties)["function_type"])
    inputs = split(scanner.group())
    scanner.accept("->")
    rest = scanner.text[scanner.position :]
    return inputs, split(scanner.group()) if rest.startswith("(") else [rest]


def _cast(op: Operation) -> Iterator[str]:
    if not op.results:
        yield "expected at least one result for cast operation"


def _module(op: Operation) -> Iterator[str]:
    blocks = op.regions[0].blocks
    if not blocks or blocks[0].arguments:
        yield "requires one block, without arguments"
    for name in op.attributes:
        if "." not in name and name not in ("sym_name", "sym_visibility"):
            yield f"can only contain attributes with dialect-prefixed names, found: '{name}'"
    if inherent(op, "sym_name") is not None:
        yield from _symbol(op)


def _func(op: Operation) -> Iterator[str]:
    declared = inherent(op, "function_type")
    if declared is None or _inputs(declared) is None:
        yield "requires attribute 'function_type'"
    yield from _symbol(op)
    if not op.regions[0].blocks and inherent(op, "sym_visibility") in (None, '"public"'):
        yield "symbol declaration cannot have public visibility"
    yield from check_signature(op, declared)


def _symbol(op: Operation) -> Iterator[str]:
    if not (inherent(op, "sym_name") or "").startswith('"'):
        yield "requires the string attribute 'sym_name'"
    if inherent(op, "sym_visibility") not in (None, '"public"', '"private"', '"nested"'):
        yield "visibility expected to be public, private or nested"
    if op.parent and traits(op.parent).registered and op.parent.name != MODULE:
        yield "symbol's parent must have the SymbolTable trait"


def check_signature(op: Operation, declared: str | None, more: bool = False) -> Iterator[str]:
    """With `more`, the entry block may have further arguments after the inputs."""
    if declared is not None and op.regions and op.regions[0].blocks:
        inputs = _inputs(declared)
        arguments = types_of(op.regions[0].blocks[0].arguments)[
            : len(inputs or ()) if more else None
        ]
        if inputs is None or not same_types(", ".join(inputs), ", ".join(arguments)):
            yield "entry block arguments must match 'function_type'"


def _inputs(function_type: str) -> tuple[str, ...] | None:
    try:
        return split(Scanner(function_type).group()) if function_type.startswith("(") else None
    except ParseError:
        return None


BUILTIN = {
    MODULE: Traits(isolated=True, graph=True, operands=0, results=0, regions=1, check=_module),
    FUNC: Traits(isolated=True, function=True, operands=0, results=0, regions=1, check=_func),
    CAST: Traits(pure=True, check=_cast),
}
