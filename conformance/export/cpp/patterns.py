"""A pattern as a C++ class."""

from __future__ import annotations

import re
from collections.abc import Iterator

from conformance.export.cpp.references import Expressions
from conformance.export.cpp.source import Lines, block, listed, literal
from conformance.export.cpp.steps import Step
from refmodel.patterns import language as lang


def pattern_class(
    name: str,
    pattern: lang.Pattern,
    find: Expressions,
    conversion: bool,
    release: int,
    announce: bool,
) -> Lines:
    base = "ConversionPattern" if conversion else "RewritePattern"
    body = _body(pattern, find, conversion, release)
    if conversion and announce:
        # Some faults show only in what a pattern is given, and leave no mark on the IR.
        given = "join(adaptor)" if find.one_to_n else "adaptor"
        body.insert(0, f"announce(getDebugName(), op, {given});")
    if conversion:
        adaptor = "ArrayRef<ValueRange>" if find.one_to_n else "ArrayRef<Value>"
        parameters = f"{adaptor} adaptor,\n{' ' * 32}ConversionPatternRewriter &rewriter"
    else:
        parameters = "PatternRewriter &rewriter"
    method = f"LogicalResult matchAndRewrite(Operation *op, {parameters}) const override"
    members = [
        *_constructor(name, base, pattern, find.converter if conversion else None),
        *block(method, body),
    ]
    return block(f"struct {name} : {base}", members, ";")


def _constructor(name: str, base: str, pattern: lang.Pattern, converter: str | None) -> Lines:
    """Outside a conversion there is no `converter`."""
    root = "MatchAnyOpTypeTag()" if pattern.root is None else literal(pattern.root)
    arguments = [root, str(pattern.benefit), "context"]
    body = [f"setDebugName({literal(pattern.name)});"]
    if converter and pattern.converter:
        arguments.insert(0, f"*{converter}")
    if converter and pattern.generated:
        arguments.append(f"ArrayRef<StringRef>{listed(map(literal, pattern.generated))}")
    if converter and pattern.bounded:
        body.append("setHasBoundedRewriteRecursion();")
    return block(f"{name}() : {base}({', '.join(arguments)})", body)


def _body(pattern: lang.Pattern, find: Expressions, conversion: bool, release: int) -> Lines:
    lines: Lines = []
    for guard in pattern.guards:
        test = find.guard(guard.guard) if isinstance(guard, lang.Not) else f"!({find.guard(guard)})"
        lines += [f"if ({test})", "  return failure();"]
    result = "success"
    for index, step in enumerate(pattern.steps):
        if (code := Step(index, find, conversion, release).code(step)) is None:
            result = "failure"
            break
        lines += code
    for op in find.detached:  # It is never freed, as the driver's log may still lead into it.
        lines += [
            f"{op}->setOperands({{}});",
            f"for (BlockOperand &each : {op}->getBlockOperands())",
        ]
        lines.append("  each.drop();")
    lines.append(f"return {result}();")
    return [*_prologue("\n".join(lines), conversion), *lines]


def _prologue(code: str, conversion: bool) -> Iterator[str]:
    """Copies what the steps need from the root, since one of them may erase it."""
    if re.search(r"\bloc\b", code):
        yield "Location loc = op->getLoc();"
    if "adaptor" in code and not conversion:
        yield "SmallVector<Value> adaptor(op->getOperands());"
