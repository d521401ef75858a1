"""Spells a user's case as an implementation does, so that it is never blamed for its printer."""

from __future__ import annotations

import re
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from conformance.implementations import Implementation
from conformance.storage.spelling import Sort, SpellingError, respelled, spelling
from refmodel.case import Case
from refmodel.dialect import WIDTHS
from refmodel.ir.core import Operation
from refmodel.ir.parser import ParseError, parse
from refmodel.ir.printer import print_op

_GENERATED = re.compile(r'unit|-?[0-9]+ : i32|"\w*"|array<i32: [0-9, ]+>|@\w+|\([\w ,<>()-]+')
"""What generated cases have too. For these, the protocol fixes the spelling."""


def as_printed_by(implementation: Implementation, case: Case) -> Case:
    """The implementation is asked to print each unusual type and attribute, on one idle op."""
    texts: dict[str, Sort] = {}

    def collect(text: str, sort: Sort) -> str:
        if not (text in WIDTHS or _GENERATED.fullmatch(text) or "dense_resource" in text):
            texts[text] = sort
        return text

    if case.driver != "verify":
        respelled(case, collect)
    printed = _echo(implementation, case, list(texts)) if texts else {}
    changes = {old: new for old, new in printed.items() if _may_be_same(old, new, texts[old])}
    return respelled(case, lambda text, _: changes.get(text, text)) if changes else case


def _echo(implementation: Implementation, like: Case, texts: list[str]) -> dict[str, str]:
    keys = {f"a{number}": text for number, text in enumerate(texts)}
    module = parse(print_op(Operation("hi.op", attributes=keys, id="1"), ids=True))
    module.id = "0"
    idle = Case(
        driver=like.driver,
        ir=print_op(module, ids=True),
        conversion=replace(like.conversion, mode="partial", ops=UNSET),
        greedy=replace(like.greedy, ops=like.greedy.ops and ("1",), region=None, scope=None),
    )
    with suppress(ParseError):
        for op in parse(implementation.run(idle).ir or "").children():
            return {keys[key]: text for key, text in op.attributes.items() if key in keys}
    return {}


def _may_be_same(ours: str, theirs: str, sort: Sort) -> bool:
    """Where we know both spellings, another value is no matter of printing."""
    try:
        first, second = spelling(ours, sort), spelling(theirs, sort)
    except SpellingError:
        return False
    return ours != theirs and (first == second or not (first.is_exact and second.is_exact))
