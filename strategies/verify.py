"""Cases for the verifier: about half are valid, and most of the others have exactly one fault."""

from __future__ import annotations

from refmodel import dialect
from refmodel.case import Case
from refmodel.ir.printer import print_op
from strategies import faults
from strategies.choices import Choices, Drawn, Profile
from strategies.near_misses import NEAR_MISSES
from strategies.op_builder import plant
from strategies.programs import Shape, build_program

KINDS = ("op", "op", "pure", "copy", "const", "add", "cast")
SHAPE = {"regions": 75, "isolated": 60, "graphs": 45, "blocks": 70, "unreachable": 50}
SHAPE |= {"cycles": 50, "jumps": 20, "top_level": 25, "wide": 3}
FEATURES = {*SHAPE, "fault", *faults.FAULTS, "near-misses", "rewired"}
"""`rewired` gives ops random operands, which may make any number of faults."""


def generate(choices: Choices, profile: Profile) -> Drawn:
    able = profile.capabilities
    module = build_program(choices, _shape(choices, profile))
    if "near-misses" not in profile.off:
        for draw in map(choices.named, ("near miss", "second near miss")):
            if draw.chance(55) or "near-misses" in profile.on:
                plant(draw["ops"], module, NEAR_MISSES, able)
    draw = choices.named("fault")
    forced = [kind for kind in faults.FAULTS if kind in profile.on]
    allowed = [kind for kind in faults.FAULTS if kind not in profile.off]
    if allowed and (forced or profile.switch(choices, "fault", 40)):
        faults.plant_fault(draw, module, draw["kind"].pick(forced or allowed), able)
    elif profile.switch(choices, "rewired", 30):
        for _ in range(draw.pick((1, 1, 2))):
            faults.rewire(draw, module, able)
    case = Case(driver="verify", ir=print_op(module, ids=True))
    return Drawn(case, module)


def _shape(choices: Choices, profile: Profile) -> Shape:
    return Shape(
        choices.named("types").pick((("i32",), ("i32", "i64", "f32"), tuple(dialect.WIDTHS))),
        choices.named("kinds").pick((KINDS, (*KINDS, "unregistered"))),
        choices.named("dialects").pick((("hi",), dialect.DIALECTS)),
        profile.capabilities,
        **{name: profile.switch(choices, name, percent) for name, percent in SHAPE.items()},
    )
