"""What the story of a conversion adds: legality, rollback, the mapping and the casts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from conformance.reports.explain.record import CastsRemain, Objection, StepEnded, Try, Visit
from conformance.reports.explain.story import Place, Story
from conformance.storage.text.writer import rule_text
from refmodel.case import Legality
from refmodel.conversion.casts import Materialization
from refmodel.conversion.target import ConversionTarget
from refmodel.dialect import dialect_of, is_driver_cast
from refmodel.dialect.builtin import signature
from refmodel.ir.core import Operation, Type, Value, types_of
from refmodel.ir.traits import FUNC
from refmodel.patterns.language import Pattern
from refmodel.rewriting import events
from refmodel.rewriting.parts import Context
from refmodel.rewriting.steps import Rewrite


class Cast(NamedTuple):
    """A cast that is still in use at the end."""

    why: Materialization
    inputs: list[Value]
    types: list[Type]
    user: Operation
    replaced_by: Place | None
    stale_use: Place | None  # The step that took an old operand, and so made the cast necessary.


class ConversionStory(Story):
    def listen(self, context: Context) -> None:
        self.case = context.case
        self.target = ConversionTarget(context.case)
        self.visits: list[Visit] = []  # To the ops of the input.
        self.open: list[Visit] = []
        self.casts: list[Cast] = []
        self.replacers: dict[Value, Place] = {}
        self.stale: dict[Operation | Value, Place] = {}  # What a step gave an old operand to.
        context.on(events.OpVisited, self.visited)
        context.on(events.OpJudged, self.judged)
        context.on(events.OpFolded, self.folded)
        context.on(events.PatternBegan, lambda event: self.new_try(event.pattern))
        context.on(events.PatternSkipped, self.skipped)
        context.on(events.ReplacementAsked, self.replaced)
        context.on(events.RolledBack, self.rolled_back)
        context.on(CastsRemain, self.committed)
        context.on(events.Materialized, self.materialized)

    def visited(self, event: events.OpVisited) -> None:
        op = event.op
        if not self.visits and op not in self.names.originals:  # An analysis runs on a copy.
            *_, self.top = op.ancestors()
            self.names.adopt(self.top)
        visit = Visit(op.name, self.names.op(op), self.objection(op))
        (self.open[-1].tries[-1].visits if self.open else self.visits).append(visit)
        self.open.append(visit)
        if not (objection := visit.objection):
            self.say(f"{visit.label} is legal", op)
        elif objection.rule:
            self.say(
                f"{visit.label} is illegal{': ' * bool(objection.detail)}{objection.detail}", op
            )
        else:
            self.say(f"{visit.label} is unknown to the target", op)
        self.depth += 1

    def objection(self, op: Operation) -> Objection | None:
        if self.target.is_legal(op):
            return None
        if not (rule := self.target.rule_for(op.name)):
            return Objection()
        return Objection(self.rule(rule, op), *next(self.faults(rule, op), ("", "")))

    def rule(self, rule: Legality, op: Operation) -> str:
        if rule is self.case.target.unknown:
            return f"`{rule_text(rule)}` for unknown ops"
        name = op.name if op.name in self.case.target.ops else dialect_of(op.name)
        covered = name if name == op.name else f"{name}.*"
        return f"`{rule_text(rule)}: {covered}`{self.source.at('rule', name)}"

    def why_kept(self, op: Operation) -> str:
        """Why an op of the input is still there. Empty if a pattern made or rewrote it."""
        if op not in self.names.originals or any(id == op.id for _, id in self.applied):
            return ""
        if not (rule := self.target.rule_for(op.name)):
            return "no rule makes it illegal, so it may stay"
        return f"the rule {self.rule(rule, op)} makes it legal" * self.target.is_legal(op)

    def faults(self, rule: Legality, op: Operation) -> Iterator[tuple[str, str]]:
        if rule.action != "dynamic":
            return
        if rule.attribute is not None and rule.attribute not in op.attributes:
            yield f"it lacks the attribute `{rule.attribute}`", "attribute"
        inputs, results = (
            signature(op) if "signature" in rule.types and op.name == FUNC else ((), ())
        )
        for type in (*inputs, *results):
            if (new := self.case.converter.convert(type)) != (type,):
                yield f"its signature has {_conversion(type, new)}", f"signature {type}"
        for value in self.target.inspected(rule, op):
            if (new := self.case.converter.convert_value(value)) != (value.type,):
                part, name = _part(op, value), self.names.value(value)
                detail = f"{part}, {name}, has {_conversion(value.type, new)}"
                if op in self.stale and part.startswith("operand"):
                    detail += ". That is the root's old operand: use the adaptor's in its place"
                yield detail, f"{part.partition(' ')[0]} {value.type}"

    def judged(self, event: events.OpJudged) -> None:
        visit = self.open.pop()
        visit.is_legalized = event.verdict != "not legalized"
        if event.verdict == "ignored":
            self.lines[-1].text += ", but is skipped: it is gone, or within a recursively legal op"
        elif event.verdict == "recursively legal":
            self.lines[-1].text += ", with all that it holds"
        elif event.verdict != "legal":
            self.say(event.verdict, event.op)
        self.depth -= 1

    def new_try(self, pattern: Pattern | None) -> None:
        self.open[-1].tries.append(Try(pattern, len(self.lines)))

    def set_back(self, why: str) -> None:
        self.open[-1].tries[-1].setback = why

    def folded(self, event: events.OpFolded) -> None:
        self.new_try(None)
        self.say("it folds in place" if event.in_place else "it folds", event.op, is_change=True)

    def skipped(self, event: events.PatternSkipped) -> None:
        pattern = event.pattern
        if event.reason == "recursion":
            active = [each.name for visit in self.open[:-1] if (each := visit.tries[-1].pattern)]
            cycle = list(dict.fromkeys(active[active.index(pattern.name) :]))
            why = "is skipped, as it is already being applied"
            why += f": the patterns {' and '.join(cycle)} undo each other" * (len(cycle) > 1)
            self.new_try(pattern)
        else:
            why = "is not called, as the type of an operand does not convert"
            why += " to exactly one type" * pattern.one_to_one
        self.set_back(why)
        self.say(f"{self.pattern(pattern)} {why}")

    def arguments(self, rewrite: Rewrite) -> str:
        pairs = zip(rewrite.find.root.operands, rewrite.find.adaptor, strict=True)
        changed = ((old, new) for old, new in pairs if list(new) != [old])
        given = [f"{self.names.values(new)} for {self.names.value(old)}" for old, new in changed]
        return f"is called{' with ' * bool(given)}{'; '.join(given)}"

    def old_operands(self, rewrite: Rewrite) -> set[Value]:
        """The root's operands in whose place the converter gave the pattern other values."""
        given = {value for group in rewrite.find.adaptor for value in group}
        return set(rewrite.find.root.operands) - given if rewrite.pattern.converter else set()

    def replaced(self, event: events.ReplacementAsked) -> None:
        rewrite = self.running[-1]
        for old, new in zip(event.old, event.new, strict=False):
            self.asked.append((old, list(new)))
            self.replacers[old] = Place(rewrite.pattern, rewrite.index)
            self.stale.pop(old, None)
            if not self.old_operands(rewrite).isdisjoint(new):
                self.stale[old] = self.replacers[old]

    def stepped(self, event: StepEnded) -> None:
        rewrite = event.rewrite
        created = rewrite.find.created_ops.get(rewrite.index)
        if created and not self.old_operands(rewrite).isdisjoint(created.operands):
            self.stale[created] = Place(rewrite.pattern, rewrite.index)
        super().stepped(event)

    def rolled_back(self, event: events.RolledBack) -> None:
        start = self.open[-1].tries[-1].first_line if self.open else 0
        undone = [line for line in self.lines[start:] if line.is_change and not line.is_undone]
        if event.entries and undone:
            for line in undone:
                line.is_undone = True
            self.say(f"this is rolled back, as {event.cause}")

    def committed(self, event: CastsRemain) -> None:
        for cast, why in event.casts.items():
            users = [user for result in cast.results for user in result.users()]
            user = min(users, key=lambda each: (each not in self.stale, is_driver_cast(each)))
            stale = self.stale.get(user) or self.stale.get(why.original)
            inputs, types = list(cast.operands), types_of(cast.results)
            replacer = self.replacers.get(why.original)
            self.casts.append(Cast(why, inputs, types, user, replacer, stale))
        self.say("the replacements are committed, and needless casts are erased")

    def materialized(self, event: events.Materialized) -> None:
        purpose = f"{event.kind} materialization of {self.names.value(event.original)}"
        types = ", ".join(types_of(event.op.results))
        self.say(f"the {purpose} as {types} {'is' if event.built else 'cannot be'} built")


def _part(op: Operation, value: Value) -> str:
    if value in op.operands:
        return f"operand {op.operands.index(value)}"
    if value.owner is op or not (value.block and value.block.region):
        return f"result {value.index}"
    region = f" of region {op.regions.index(value.block.region)}" * (len(op.regions) > 1)
    return f"argument {value.index} of block {value.block.region.blocks.index(value.block)}{region}"


def _conversion(type: Type, new: tuple[Type, ...] | None) -> str:
    result = "does not convert" if new is None else f"converts to {', '.join(new) or 'nothing'}"
    return f"the type {type}, which {result}"
