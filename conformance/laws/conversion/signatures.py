"""The law that a block gets the signature that a pattern asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from conformance.evidence.history import Application
from conformance.evidence.queries import blocks_in
from conformance.evidence.trial import Trial
from conformance.evidence.violation import Violation
from conformance.laws.law import HISTORY, Harm, converted, law
from refmodel.case import Case
from refmodel.conversion.run import Conversion
from refmodel.errors import CaseError
from refmodel.ir.core import Block, Operation, clone, types_of
from refmodel.patterns.language import Pattern
from refmodel.rewriting.parts import Context
from refmodel.run import CHECKED

Arguments = list[tuple[str, str]]
"""The id and type of each argument. An appended one has no id."""


@law(
    "conversion.signature-applied",
    harm=Harm.WRONG_CODE,
    if_broken="A block ends up with other arguments than the pattern asked for.",
    source="`applySignatureConversion`, `convertRegionTypes`",
    needs=[*HISTORY, "step:convert_signature"],
    on=["types", "signatures", "regions", "listener"],
    off=["analysis", "doomed", "declining"],
)
def signature_applied(trial: Trial) -> bool:
    """A converted block's arguments are kept, expanded, dropped and appended as asked.

    New arguments have the location of the one that they replace. A signature that keeps the list
    of types does nothing. `use-types-kept` checks what the old arguments' users see.
    """
    if (after := converted(trial)) is None:
        return False
    lasting, exercised = trial.history.lasting, False
    homes = _homes(after)
    conversions = Counter(id for call in lasting for id in _replaced_arguments(call))
    first_calls = {call.attempt.op: call for call in reversed(lasting)}
    for root in trial.before.walk():
        call = first_calls.get(root.id)
        if not (call and any(step.converts for step in call.pattern.effects)):
            continue
        own = _replaced_arguments(call)
        for old, asked in _requests(trial.case, call.pattern, trial.before, root):
            new = next((homes[value.id] for value in old.arguments if value.id in homes), None)
            by_others = any(conversions[value.id] > (value.id in own) for value in old.arguments)
            if new is None or by_others or [type for _, type in asked] == types_of(old.arguments):
                continue
            found = [(argument.id, argument.type) for argument in new.arguments]
            if not _agree(found, asked):
                raise Violation("arguments", f"a block of '{root.id}' has {found}, not {asked}")
            exercised = True
    return exercised


def _agree(found: Arguments, asked: Arguments) -> bool:
    pairs = zip(found, asked, strict=False)
    return len(found) == len(asked) and all(a[1] == b[1] and b[0] in ("", a[0]) for a, b in pairs)


def _replaced_arguments(call: Application) -> set[str]:
    return {each.old.id for each in call.attempt.replacements if each.old.argument}


def _homes(top: Operation) -> dict[str, Block]:
    return {argument.id: block for block in blocks_in(top) for argument in block.arguments}


def _requests(
    case: Case, pattern: Pattern, before: Operation, original: Operation
) -> Iterator[tuple[Block, Arguments]]:
    """What the pattern alone makes of its root's own blocks, on a copy of the input."""
    if pattern.legalizes:  # That converts the entry block once more.
        return
    copy = clone(before)
    root = next(op for op in copy.walk() if op.id == original.id)
    with suppress(CaseError):
        if CHECKED[Conversion](Context(case, CHECKED)).legalizer.apply(root, pattern):
            homes = _homes(copy)
            for old in (block for region in original.regions for block in region.blocks):
                new = next((homes[v.id] for v in old.arguments if v.id in homes), Block())
                yield old, [(argument.id, argument.type) for argument in new.arguments]
