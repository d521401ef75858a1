"""Says what went wrong in a story, and why."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

from conformance.reports.explain.conversion import Cast, ConversionStory
from conformance.reports.explain.record import Try, Visit
from conformance.reports.explain.story import Story
from refmodel.ir.core import Operation, types_of

MOST_REASONS = 40

ILLEGAL_OP, NO_MATERIALIZATION, OLD_OPERAND = "illegal-op", "materialization", "old-operand"
MISUSE, INVALID_OUTPUT, ENDLESS, LOW_LIMIT = "misuse", "invalid-output", "endless", "low-limit"


@dataclass(frozen=True)
class Trouble:
    """Two troubles of one kind have the same cause if their keys are equal."""

    kind: str
    key: Hashable
    lines: tuple[str, ...]

    @property
    def cause(self) -> Hashable:
        return self.kind, self.key


def misuse(story: Story, message: str) -> Trouble:
    key = re.sub(r"(op|by) '[^']*'", "", message)
    return Trouble(MISUSE, key, (f"Misuse of the rewriter: {story.source.spoken(message)}.",))


def invalid_output(story: Story, op: Operation, message: str, judge: str) -> Trouble:
    maker = re.findall(r"/([\w-]+)\.[0-9]+", op.id)[-1:]
    label = story.source.op(op.id, op.name)
    said = f"The patterns leave invalid IR: {judge} rejects {label}."
    where = [f"  See {story.source.spoken(f'pattern {name!r}')}." for name in maker]
    return Trouble(INVALID_OUTPUT, (op.name, *maker), (said, f"  {message}", *where))


def endless(story: Story) -> Trouble:
    """The patterns that still apply in the second half of the run are those that loop."""
    looping = {name for name, _ in story.applied[len(story.applied) // 2 :]}
    patterns = [each for each in story.source.case.patterns if each.name in looping]
    listed = " and ".join(map(story.pattern, patterns))
    does = "apply in turn" if len(patterns) > 1 else "applies to its own result"
    root = story.source.op(story.applied[-1][1].partition("/")[0])
    said = f"The patterns do not stop: {listed} {does} without end, starting from {root}."
    return Trouble(ENDLESS, frozenset(looping), (said,))


def low_limit(story: Story, unlimited: Story) -> Trouble:
    config = story.source.case.greedy
    limits = f"max_iterations={config.max_iterations}, max_rewrites={config.max_rewrites}"
    said = f"The greedy driver does not converge within its limits: {limits.lower()}."
    needs = (
        f"  Without them it ends after {len(unlimited.applied)} rewrites, where it made "
        f"{len(story.applied)}. To converge takes one iteration in which nothing changes."
    )
    return Trouble(LOW_LIMIT, None, (said, needs))


def illegal_op(story: ConversionStory, aborts: bool) -> Trouble:
    visit = story.visits[-1]
    opening = f"The conversion fails: {visit.label} stays illegal."
    if aborts:
        opening = f"The conversion aborts: {visit.label} needs a rollback, which is switched off."
    reasons = islice(_reasons(story, visit, "  "), MOST_REASONS)
    return Trouble(ILLEGAL_OP, _shape(visit), (opening, *reasons))


def _reasons(story: ConversionStory, visit: Visit, indent: str) -> Iterator[str]:
    objection = visit.objection
    if objection and objection.rule:
        detail = f": {objection.detail}" * bool(objection.detail)
        yield f"{indent}The rule {objection.rule} rejects it{detail}."
    else:
        yield f"{indent}No rule makes it legal."
    for each in visit.tries:
        who = f"P{story.pattern(each.pattern)[1:]}" if each.pattern else "Its folder"
        if stuck := _stuck(each):
            yield f"{indent}{who} {each.setback or 'applies'}, but {stuck.label} is not legal."
            yield from _reasons(story, stuck, f"{indent}  ")
        elif each.setback:
            yield f"{indent}{who} {each.setback}."
    rooted = [each for each in story.case.patterns if each.root in (visit.name, None)]
    tried = [each.pattern for each in visit.tries]
    for pattern in (each for each in rooted if each not in tried):
        why = "its `generated` ops cannot become legal"
        why = "the abort comes first" if any(visit is each for each in story.open) else why
        yield f"{indent}P{story.pattern(pattern)[1:]} is not tried, as {why}."
    if not rooted:
        yield f"{indent}No pattern has the root {visit.name}."


def _stuck(attempt: Try) -> Visit | None:
    return next((visit for visit in reversed(attempt.visits) if not visit.is_legalized), None)


def _shape(visit: Visit) -> Hashable:
    """The reasons, without the lines and names that a smaller case would change."""
    tries = tuple(
        (
            each.pattern and each.pattern.name,
            re.sub(r" \(line \d+\)", "", each.setback),
            stuck and (stuck.objection and stuck.objection.kind, _shape(stuck)),
        )
        for each in visit.tries
        for stuck in [_stuck(each)]
    )
    return visit.name, tries


def no_materialization(story: ConversionStory) -> Trouble:
    cast = next(each for each in story.casts if not each.why.materializer(each.types))
    kind, converter = cast.why.kind, cast.why.converter
    if converter is None:
        lack = "the pattern has no converter: give it the option `converter`"
    elif getattr(converter, kind) is None:
        lack = f"the converter has none: add `materialize {kind}`"
    else:
        lack = f"`materialize {kind}` declines the type"
    lines = [f"The conversion fails: {_need(story, cast)}", *_origin(story, cast)]
    if not cast.stale_use and (why_kept := story.why_kept(cast.user)):
        lines.append(f"  No pattern rewrote {story.names.op(cast.user)}: {why_kept}.")
    lines.append(f"  The cast takes a {kind} materialization, and {lack}.")
    stale = cast.stale_use and cast.stale_use.pattern.name
    return Trouble(NO_MATERIALIZATION, (kind, lack, *cast.types, stale), tuple(lines))


def old_operand(story: ConversionStory) -> Trouble | None:
    for cast in story.casts:
        if place := cast.stale_use:
            lines = f"A cast stays in the result: {_need(story, cast)}", *_origin(story, cast)
            return Trouble(OLD_OPERAND, (place.pattern.name, place.step), lines)
    return None


def _need(story: ConversionStory, cast: Cast) -> str:
    value = story.names.value(cast.why.original)
    return f"{story.names.op(cast.user)} needs {value} as {', '.join(cast.types)}."


def _origin(story: ConversionStory, cast: Cast) -> Iterator[str]:
    names = story.names
    has = (
        f"{names.values(cast.inputs)}{' : ' * bool(cast.inputs)}{', '.join(types_of(cast.inputs))}"
    )
    if place := cast.replaced_by:
        yield f"  In {story.pattern(place.pattern)}, {story.step(place)} replaced it with {has}."
    else:
        yield f"  No pattern replaced it, so there is only {has}."
    if place := cast.stale_use:
        where = f"In {story.pattern(place.pattern)}, {story.step(place)}"
        yield f"  {where} takes the root's old operand: use the adaptor's in its place."
