"""The order in which patterns are tried: the shortest way to the target first, then by benefit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from refmodel.conversion.target import ConversionTarget
from refmodel.patterns.language import Pattern


class CostModel:
    def __init__(self, patterns: Sequence[Pattern], target: ConversionTarget) -> None:
        self.target = target
        self.patterns = patterns
        self.depths: dict[str, int] = {}
        self.by_root: dict[str | None, list[Pattern]] = defaultdict(list)
        useful = [p for p in patterns if p.root is None or self.action(p.root) != "legal"]
        if any(pattern.root is None for pattern in useful):
            # Such a pattern might legalize anything, so no other can be ruled out.
            for pattern in useful:
                self.by_root[pattern.root].append(pattern)
        else:
            self.admit(useful[::-1])

    def action(self, name: str) -> str:
        rule = self.target.rule_for(name)
        return rule.action if rule else "unknown"

    def admit(self, waiting: list[Pattern]) -> None:
        """Keep the patterns whose declared products all have some way to become legal."""
        while ready := next((p for p in waiting if all(map(self.has_hope, p.generated))), None):
            self.by_root[ready.root].append(ready)
            waiting = [pattern for pattern in waiting if pattern is not ready]

    def has_hope(self, name: str) -> bool:
        return bool(self.by_root.get(name)) or self.action(name) in ("legal", "dynamic")

    def pattern_depth(self, pattern: Pattern) -> int:
        return 1 + max(map(self.op_depth, pattern.generated), default=0)

    def op_depth(self, name: str) -> int:
        if name not in self.depths:
            self.depths[name] = 0  # A cycle of patterns that comes back to this op adds no depth.
            self.depths[name] = min(map(self.pattern_depth, self.by_root.get(name, ())), default=0)
        return self.depths[name]

    def ranked(self, patterns: Iterable[Pattern]) -> list[Pattern]:
        return sorted(patterns, key=lambda p: (self.pattern_depth(p), -p.benefit))

    def patterns_for(self, name: str) -> list[Pattern]:
        return self.ranked([*self.by_root.get(name, ()), *self.by_root.get(None, ())])
