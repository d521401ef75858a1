"""A case with the lines and names of the file that it came from, so that we can speak in those."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from refmodel.case import Case

Part = tuple[str | int, ...]
"""`("op", ID)`, `("rule", NAME)`, `("pattern", NAME)` or `("step", PATTERN, NUMBER)`."""

_MADE = re.compile(r"(.*)/([\w-]+)\.([0-9]+)(/.*)?")
_MENTION = re.compile(r"(?:\bop )?'([^'\n]+)'(?:#([0-9]{1,9})| \([\w.]+\.\w+\))?")
_TWICE = re.compile(r"(?<![\w.])(\w+\.[\w.]+) at (the )?\1(?= )")
_STEP = re.compile(r"pattern '([\w-]+)', step ([0-9]+) \((\w+)\)")


@dataclass
class Source:
    case: Case
    lines: dict[Part, int] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)  # By id: an op's name, or `%argument`.
    values: dict[tuple[str, int], str] = field(default_factory=dict)  # By id and index.

    def with_ids(self, case: Case, ids: Mapping[str, str]) -> Source:
        """This source for a case that differs from ours only in its ids."""
        lines = {
            ("op", ids[str(part[1])]) if part[0] == "op" else part: line
            for part, line in self.lines.items()
        }
        kinds = {ids[id]: kind for id, kind in self.kinds.items()}
        values = {(ids[id], index): name for (id, index), name in self.values.items()}
        return Source(case, lines, kinds, values)

    def at(self, *part: str | int) -> str:
        """The line of a part, to put after its name. Empty if the file does not have the part."""
        line = self.lines.get(part)
        return f" (line {line})" if line else ""

    def op(self, id: str, name: str = "") -> str:
        """An op by its line, or else by the step that made it."""
        if id in self.kinds:
            return f"{name or self.kinds[id]}{self.at('op', id)}"
        if not (made := _MADE.fullmatch(id)):
            return name or f"'{id}'"
        pattern, number = made[2], int(made[3])
        steps = next((each.steps for each in self.case.patterns if each.name == pattern), ())
        if not name and not made[4] and number < len(steps):
            name = getattr(steps[number], "name", "")
        origin = self.lines.get(("op", id.partition("/")[0]))
        root = f" for line {origin}" if origin else ""
        return f"the {name or 'op'} that pattern {pattern} made{root} (step {number})"

    def value(self, id: str, index: int) -> str:
        """A converted argument keeps its id, but not its index."""
        holder = self.kinds.get(id, "")
        name = holder if holder.startswith("%") else self.values.get((id, index))
        return name or f"value {index} of {self.op(id)}"

    def idle_patterns(self) -> list[str]:
        """A sentence for each pattern whose root is neither in the IR nor created by a step."""
        patterns = self.case.patterns
        made = (getattr(step, "name", "") for each in patterns for step in each.steps)
        present = {None, *self.kinds.values(), *made}
        return [
            f"Pattern {each.name}{self.at('pattern', each.name)} never matches: there is no "
            f"{each.root}."
            for each in patterns
            if each.root not in present and self.kinds
        ]

    def spoken(self, message: str) -> str:
        """A message of the model or of a law, with the file's names and lines in place of ids."""

        def step(found: re.Match[str]) -> str:
            line = self.lines.get(("step", found[1], int(found[2])))
            return (
                f"pattern {found[1]}, step {found[2]} ({found[3]}{f', line {line}' * bool(line)})"
            )

        def mention(found: re.Match[str]) -> str:
            id = found[1]
            if found.string.endswith("pattern ", 0, found.start()):
                return id + self.at("pattern", id)
            if id not in self.kinds and id.partition("/")[0] not in self.kinds:
                return found[0]
            return self.value(id, int(found[2])) if found[2] else self.op(id)

        return _TWICE.sub(r"\2\1", _MENTION.sub(mention, _STEP.sub(step, message)))
