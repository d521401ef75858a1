"""A probe: a tiny case on which every correct driver ends with the same IR."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, product

from msgspec.structs import replace

from refmodel.case import Case, Legality, Target
from refmodel.ir.parser import parse
from refmodel.ir.printer import print_op
from refmodel.ir.traits import MODULE

LOWER_DIALECTS = {"mid": Legality("legal"), "lo": Legality("legal")}
LOWER_IS_LEGAL = Target(dialects=LOWER_DIALECTS)


SWITCHES: dict[str, dict[str, tuple[object, ...]]] = {
    "conversion": {
        "mode": ("partial", "full"),
        "build_materializations": (True, False),
        "rollback": (True, False),
        "folding": ("before-patterns", "never", "after-patterns"),
    },
    "greedy": {
        "top_down": (False, True),
        "fold": (False, True),
        "merge_constants": (False, True),
        "max_iterations": (None,),
        "simplify": ("disabled",),
    },
}
"""Settings that make no difference to most probes. A probe runs under any that is supported."""


@dataclass(frozen=True)
class Probe:
    feature: str
    case: Case
    settings: dict[str, object] = field(default_factory=dict)  # The config that it is about.
    needs: frozenset[str] = frozenset()  # The promises that its result rests on, if waivable.

    @property
    def name(self) -> str:
        return f"{self.case.driver}: {self.feature}"

    def variants(self) -> Iterator[Case]:
        """The case under each setting of the open switches. An adapter may support only one."""
        driver = self.case.driver
        if driver not in SWITCHES:
            yield self.case
            return
        for values in product(*SWITCHES[driver].values()):
            settings = dict(zip(SWITCHES[driver], values, strict=True)) | self.settings
            case = replace(self.case, **{driver: replace(getattr(self.case, driver), **settings)})
            yield case if case.conversion.mode != "full" or "mode" in self.settings else _full(case)


def _full(case: Case) -> Case:
    """A probe for a partial conversion leaves the module unknown, which a full one must not."""
    return replace(
        case, target=replace(case.target, ops={MODULE: Legality("legal")} | case.target.ops)
    )


def program(body: str) -> str:
    """A function of `%a: i32` and `%b: i64` that runs `body` and yields, with ids filled in."""
    module = parse(f"""
        "builtin.module"() ({{
          "lo.func"() ({{
          ^entry(%a: i32, %b: i64):
            {body}
            "lo.yield"() {{tag = 9 : i32}} : () -> ()
          }}) {{tag = 8 : i32}} : () -> ()
        }}) : () -> ()""")
    argument_numbers = count(1)
    for number, op in enumerate(module.walk()):
        op.id = str(number or "m")
        for block in (block for region in op.regions for block in region.blocks):
            for argument in block.arguments:
                argument.id = f"a{next(argument_numbers)}"
    return print_op(module, ids=True)
