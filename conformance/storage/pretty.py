"""Cases and IR as short text for people."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

from conformance.storage.text import to_text
from refmodel.case import Case
from refmodel.ir.parser import ParseError, parse

MOST_LINES_ALIGNED = 1_000
"""Aligning two listings takes quadratic time or worse, so longer ones are shown one by one."""


def printable(text: str) -> str:
    """Text from users and adapters, with nothing that a terminal or an XML parser acts on."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def inline(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&!#~@$]", r"\\\g<0>", " ".join(str(text).split()))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def case_text(case: Case) -> str:
    """The text form, with no more ids than it needs. It loads as a case that does the same."""
    return to_text(case, exact=False).rstrip()


def plain_ir(text: str) -> str:
    """IR without locations and with our value names, or as it is if it does not parse."""
    try:
        return str(parse(text)).rstrip()
    except ParseError:
        return text.rstrip()


def ir_diff(old: str, new: str, old_label: str, new_label: str) -> str:
    return aligned(plain_ir(old).splitlines(), plain_ir(new).splitlines(), old_label, new_label)


def aligned(a: list[str], b: list[str], old_label: str, new_label: str) -> str:
    """A unified diff with all its context, since reduced cases are small. Empty if none."""
    if a != b and max(len(a), len(b)) > MOST_LINES_ALIGNED:
        removed, added = (f"-{line}" for line in a), (f"+{line}" for line in b)
        return "\n".join([f"--- {old_label}", f"+++ {new_label}", *removed, *added])
    lines = difflib.unified_diff(a, b, old_label, new_label, n=len(a) + len(b), lineterm="")
    return "\n".join(line for line in lines if not line.startswith("@@"))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unchecked(names: Iterable[str]) -> str:
    listed = ", ".join(sorted(names))
    return f"These ops were taken as unregistered, so their own rules were not checked: {listed}"
