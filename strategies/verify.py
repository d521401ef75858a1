"""Cases for the verifier: about half are valid, and most of the others have exactly one fault.

The features that a profile can force are `fault`, one of its kinds (`isolation`, `dominance`,
`structure`), `near-misses`, `rewired` (random operands, which may make any number of faults), and
the switches of `Shape`.
"""

from __future__ import annotations

from refmodel import dialect
from refmodel.case import Case
from refmodel.ir.printer import print_op
from strategies import faults
from strategies.choices import Choices, Profile, Row
from strategies.near_misses import plant_near_miss
from strategies.programs import Shape, build_program

KINDS = ("op", "op", "pure", "copy", "const", "add", "cast")
SCENE_BYTES = 48
MOST_NEAR_MISSES = 2


def decode(choices: Choices, profile: Profile) -> Case:
    # Each scene has its own part of the header, so that dropping one leaves the others alone.
    row, fault_row, *scene_rows = (
        Row(choices.header[start : start + SCENE_BYTES])
        for start in range(0, (2 + MOST_NEAR_MISSES) * SCENE_BYTES, SCENE_BYTES)
    )
    kind = _fault_kind(row, profile)
    rewired = profile.switch(row, "rewired", 30) and kind is None
    module = build_program(row, choices.ops, _shape(row, profile))
    for scene_row in scene_rows:
        if profile.switch(scene_row, "near-misses", 55):
            plant_near_miss(scene_row, module)
    if kind is not None:
        faults.plant_fault(fault_row, module, kind)
    for _ in range(fault_row.pick((1, 1, 2)) * rewired):
        faults.rewire(fault_row, module)
    return Case(driver="verify", ir=print_op(module, ids=True))


def _fault_kind(row: Row, profile: Profile) -> str | None:
    forced = [kind for kind in faults.FAULTS if kind in profile.on]
    allowed = [kind for kind in faults.FAULTS if kind not in profile.off]
    faulty = profile.switch(row, "fault", 40) or forced
    return row.pick(forced or allowed) if faulty and allowed else None


def _shape(row: Row, profile: Profile) -> Shape:
    def switch(feature: str, percent: int) -> bool:
        return profile.switch(row, feature, percent)

    return Shape(
        types=row.pick((("i32",), ("i32", "i64", "f32"), tuple(dialect.WIDTHS))),
        kinds=row.pick((KINDS, (*KINDS, "unregistered"))),
        dialects=row.pick((("hi",), dialect.DIALECTS)),
        regions=switch("regions", 75),
        isolated=switch("isolated", 60),
        graphs=switch("graphs", 45),
        blocks=switch("blocks", 70),
        unreachable=switch("unreachable", 50),
        cycles=switch("cycles", 50),
        jumps=switch("jumps", 20),
        top_level=switch("top_level", 25),
    )
