"""A case as a pytest file that needs only xDSL. It holds the very code that the adapter runs."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.evidence.calls import owed_notifications
from conformance.evidence.queries import closure, created_names, effects_of
from conformance.evidence.trial import Trial
from conformance.export.expectation import expected_ir
from conformance.implementations.adapters.xdsl import release, source
from conformance.laws import Harm, harm_of, sentence_for
from conformance.storage.cases import digest
from refmodel.capabilities.waivers import can_hear
from refmodel.ir.printer import print_op

HANG_SECONDS = 10
IMPORTS = "from xdsl.utils.exceptions import DiagnosticException, ParseError"


def export_pytest(trial: Trial, laws: Sequence[str], version: str) -> str:
    """`laws` are those that xDSL breaks in the trial. Raises `DoesNotFit`."""
    case = trial.case
    names = {op.name for op in trial.before.walk()} | created_names(effects_of(case))
    parts = list(source.dialects(names))
    if case.driver != "verify":
        parts += source.driver(case, old_names=release.is_before(version, release.RENAMED))
    parts.append(f"IR = {_literal(print_op(trial.before, ids=True))}")
    body = _verification(trial) if case.driver == "verify" else _rewriting(trial, laws)
    parts.append("\n    ".join([f"def test_{case.driver}_{digest(case)}():", *body]))
    purpose = sentence_for(laws[0]) if laws else "The result stays as it is."
    return f"# {purpose}\n\n{_with_support(parts)}"


def _verification(trial: Trial) -> Iterator[str]:
    check = "Parser(CONTEXT, IR).parse_module().verify()"
    if trial.model.status == "success":
        yield check
    else:
        yield from ("with pytest.raises((DiagnosticException, ParseError)):", f"    {check}")


def _rewriting(trial: Trial, laws: Sequence[str]) -> Iterator[str]:
    yield "module = Parser(CONTEXT, IR).parse_module()"
    if laws and harm_of(laws[0]) == Harm.NOTIFICATION:
        yield from _notifications(trial, laws)
        return
    listener = "Recorder(module)" if trial.case.listener else "PatternRewriterListener()"
    call = f"rewrite(module, {listener})"
    if trial.finished:
        yield call
    else:
        yield 'signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the walker does not end"))'
        yield f"signal.alarm({HANG_SECONDS})"
        yield from ("try:", f"    {call}", "finally:", "    signal.alarm(0)")
    yield "module.verify()"
    if expected := expected_ir(trial, laws):
        yield f"expected = {_literal(print_op(expected))}"
        yield "assert printed(module) == printed(Parser(CONTEXT, expected).parse_module())"


def _notifications(trial: Trial, laws: Sequence[str]) -> Iterator[str]:
    yield "before, heard = snapshot(module), Recorder(module)"
    if "greedy.flags" in laws:
        yield f"assert rewrite(module, heard) is {not trial.outcome.changed}"
        return
    yield from ("rewrite(module, heard)", "assert_all_heard(before, module, heard)")
    if f"{trial.case.driver}.calls-are-heard" in laws:
        for owed in owed_notifications(trial.case):
            if can_hear(trial.capabilities, owed.kind):
                yield f"assert {owed[:3]!r} in heard.events"


def _literal(text: str) -> str:
    """A string of several lines. With a `"` at its end, `repr` delimits a line by `'`."""
    escaped = (repr(f'{line}"')[1:-2] for line in text.rstrip().split("\n"))
    return "\n".join(["'''\\", *escaped, "'''"])


def _with_support(parts: list[str]) -> str:
    """The parts, after the imports and the definitions of `support.py` that they need."""
    support = Path(source.__file__).with_name("support.py").read_text(encoding="utf-8")
    imports, definitions = _top_level(support + source.IMPORTS + IMPORTS)
    needed = set(closure(_names("\n".join(parts)), lambda name: _names(definitions.get(name, ""))))
    lines = [
        f"from {module} import {', '.join(sorted(names & needed))}"
        for module, names in sorted(imports.items())
        if names & needed
    ]
    lines += (f"import {module}" for module in ("pytest", "signal") if module in needed)
    kept = [code for name, code in definitions.items() if name in needed]
    return "\n\n\n".join(["\n".join(lines), *kept, *parts]) + "\n"


def _top_level(code: str) -> tuple[dict[str, set[str]], dict[str, str]]:
    """The names that the code imports from each module, and the text of each definition."""
    imports: dict[str, set[str]] = {}
    definitions = {}
    for node in ast.parse(code).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            imports.setdefault(node.module, set()).update(each.name for each in node.names)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            definitions[node.name] = "\n".join(code.split("\n")[first - 1 : node.end_lineno])
        elif isinstance(node, ast.Assign):
            definitions[ast.unparse(node.targets[0])] = ast.unparse(node)
    return imports, definitions


def _names(code: str) -> list[str]:
    return [node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
