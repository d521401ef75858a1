"""`replaceUsesWithIf` and `replaceAllUsesExcept` change some uses and leave the others."""

import pytest
from msgspec.structs import replace

import refmodel
from conversion_kit import case
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

IR = """"lo.func"() ({
  %0 = "hi.op"() : () -> i32
  "lo.op"(%0) : (i32) -> ()
  "lo.yield"(%0) : (i32) -> ()
}) : () -> ()"""
OLD, NEW = ref.Results(), ref.Results(ref.Created(0))
BOTH = pytest.mark.parametrize(
    "run", ["model", pytest.param("mlir", marks=pytest.mark.mlir)], indirect=True
)


def wrapping(step, **config):
    wrap = lang.Create("lo.copy", (OLD,), ("i32",), at=ref.After())
    done = lang.Modify(attributes={"done": "unit"})
    once = (lang.Not(lang.HasAttribute("done")),)
    made = case(IR, lang.Pattern("p", "hi.op", (wrap, step, done), once), **config)
    ops = {"hi.op": refmodel.case.Legality("dynamic", attribute="done")}
    return replace(made, target=replace(made.target, ops=made.target.ops | ops))


@BOTH
@pytest.mark.parametrize("driver", ["conversion", "greedy"])
@pytest.mark.parametrize(
    ("step", "users"),
    [
        (lang.ReplaceUsesIf(OLD, (NEW,), ("lo.op",)), {"lo.op"}),
        (lang.ReplaceUsesExcept(OLD, (NEW,), ref.Created(0)), {"lo.op", "lo.yield"}),
    ],
)
def test_only_the_chosen_users_get_the_new_value(run, driver, step, users):
    after = refmodel.parse(run(replace(wrapping(step, rollback=False), driver=driver)).ir)
    [copy] = [op for op in after.walk() if op.name == "lo.copy"]
    assert {user.name for user in copy.results[0].users()} == users


def test_rollback_mode_forbids_it():
    with pytest.raises(refmodel.MisuseError, match="all uses or none"):
        refmodel.run(wrapping(lang.ReplaceUsesIf(OLD, (NEW,), ("lo.op",))))
