"""The drivers' behaviour. A test that takes `driver` runs on the model and on real MLIR."""

import pytest
from msgspec.structs import replace

import refmodel
from greedy_kit import PROBE, TOUCH, Model, applied, case, function, mark, program, rename, visits
from refmodel.case import RegionRef
from refmodel.errors import CaseError, MisuseError
from refmodel.ir.equivalence import canonical
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref


@pytest.fixture(params=["model", pytest.param("mlir", marks=pytest.mark.mlir)])
def driver(request):
    return Model if request.param == "model" else request.getfixturevalue("mlir")


def assert_ir(outcome, expected):
    assert canonical(refmodel.parse(outcome.ir)) == canonical(refmodel.parse(expected))


NESTED = program("""
    op() @a
    graph() @P {
      op() @p1
      graph() @Q {
        op() @q1
      }
      op() @p2
    }
    op() @b
""")


@pytest.mark.parametrize(
    ("config", "order"),
    [
        ({"top_down": True}, "a P p1 Q q1 p2 b"),
        ({}, "b p2 Q q1 P p1 a"),
        ({"ops": ("a", "P", "b")}, "b P a"),
        ({"top_down": True, "scope": RegionRef("P")}, "p1 Q q1 p2"),
        ({"ops": ()}, ""),
    ],
)
def test_visiting_order(driver, config, order):
    outcome = driver.run(case(NESTED, PROBE, **config))
    assert (outcome.status, outcome.changed, visits(outcome)) == ("success", False, order)


@pytest.mark.parametrize(
    ("config", "order"),
    [
        ({}, "q1 q1"),
        ({"scope": RegionRef("m")}, "q1 P Q q1"),
        ({"scope": RegionRef("m"), "strictness": "existing-ops"}, "q1 q1"),
    ],
)
def test_a_change_enqueues_the_ops_around_it_within_scope(driver, config, order):
    assert visits(driver.run(case(NESTED, PROBE, mark("hi.op"), ops=("q1",), **config))) == order


@pytest.mark.parametrize(
    ("strictness", "order"),
    [
        ("any-op", "a u a/rename.0"),
        ("existing-and-new-ops", "a a/rename.0"),
        ("existing-ops", "a"),
    ],
)
def test_strictness(driver, strictness, order):
    ir = program("%a = op()\nlo.op(%a) @u")
    outcome = driver.run(
        case(ir, PROBE, rename("hi.op", "mid.op"), ops=("a",), strictness=strictness)
    )
    assert (visits(outcome), outcome.all_erased) == (order, True)


@pytest.mark.parametrize(("others", "order"), [(0, "a"), (1, "a"), (2, "")])
def test_erasing_enqueues_a_definer_left_with_at_most_one_user(driver, others, order):
    ir = program("%a = op()\n%dead = pure(%a, %a)\n" + "op(%a, %a)\n" * others)
    assert visits(driver.run(case(ir, PROBE, ops=("dead",)))) == order


def test_benefit_then_the_order_of_the_list(driver):
    patterns = (
        mark("hi.op", "one"),
        mark("hi.op", "two"),
        mark(None, "any"),
        mark(None, "best", benefit=2),
    )
    assert applied(driver.run(case(program("op()"), *patterns))) == ["best", "one", "two", "any"]


@pytest.mark.parametrize(
    ("pattern", "config", "status", "rewrites"),
    [
        (mark("hi.op"), {"max_iterations": 0}, "success", 0),
        (mark("hi.op"), {"max_iterations": 1}, "failure", 1),
        (mark("hi.op"), {"max_iterations": 2}, "success", 1),
        (mark("hi.op"), {"max_rewrites": 0}, "success", 0),
        (mark("hi.op"), {"max_rewrites": 1, "ops": ("a",)}, "failure", 1),
        (mark("hi.op"), {"max_rewrites": 2, "ops": ("a",)}, "success", 1),
        (TOUCH, {"max_iterations": 3, "max_rewrites": 4}, "failure", 12),
    ],
)
def test_limits(driver, pattern, config, status, rewrites):
    outcome = driver.run(case(program("op() @a"), pattern, **config))
    assert (outcome.status, len(applied(outcome))) == (status, rewrites)


BRANCHES = "^e(%x, %y):\ncond_br(%x; ; ) ^a ^b\n"
REWRITES = {
    "dead ops and scopes": (
        {},
        "%a = pure()\n%s = scope() {\nyield(%a)\n}\nscope() {\nop()\nyield()\n}\nyield()",
        "scope() {\nop()\nyield()\n}\nyield()",
    ),
    "fold to a constant": (
        {"fold": True},
        "%a = const() 1\n%b = add(%a, %a)\nyield(%b)",
        "%b = const() 2\nyield(%b)",
    ),
    "fold in place, then to a value": (
        {"fold": True},
        "^e(%x):\n%a = const() 0\n%b = add(%a, %x)\n%c = cast(%b)\nyield(%c)",
        "^e(%x):\nyield(%x)",
    ),
    "the dialect declines the constant": (
        {"fold": True},
        "%a = const() 1\n%b = mid.add(%a, %a)\nyield(%b)",
        "%a = const() 1\n%b = mid.add(%a, %a)\nyield(%b)",
    ),
    "constants merge and rise, as far as a barrier": (
        {"merge_constants": True},
        "op()\n%a = const() 1\nscope() {\n%b = const() 1\n%c = const() 2\nop(%b, %c)\nyield()\n}\n"
        "unreg.op() {\nop()\n%d = const() 1\nyield(%d)\n}\nyield(%a)",
        "%c = const() 2\n%a = const() 1\nop()\nscope() {\nop(%a, %c)\nyield()\n}\n"
        "unreg.op() {\n%d = const() 1\nop()\nyield(%d)\n}\nyield(%a)",
    ),
    "the op-based driver leaves constants": (
        {"merge_constants": True, "ops": ("a", "b")},
        "op()\n%a = const() 1\n%b = const() 1\nyield(%a, %b)",
        "op()\n%a = const() 1\n%b = const() 1\nyield(%a, %b)",
    ),
    "unreachable blocks go even without simplification": (
        {},
        "yield()\n^b:\nop()\nbr() ^b",
        "yield()",
    ),
    "a dead cycle through an argument": (
        {"simplify": "normal"},
        "^e(%x):\nbr(%x) ^b\n^b(%i):\n%j = pure(%i)\ncond_br(%x; %j; ) ^b ^c\n^c:\nyield()",
        "^e(%x):\nbr() ^b\n^b:\ncond_br(%x; ; ) ^b ^c\n^c:\nyield()",
    ),
    "a jump pins its successor's arguments": (
        {"simplify": "aggressive"},
        "^e(%x):\njump(%x) ^b\n^b(%i):\nyield()",
        "^e(%x):\njump(%x) ^b\n^b(%i):\nyield()",
    ),
    "blocks merge, and equal differences share an argument": (
        {"simplify": "aggressive"},
        BRANCHES + "^a:\nop(%x, %x, %x)\nyield()\n^b:\nop(%y, %y, %x)\nyield()",
        "^e(%x, %y):\ncond_br(%x; %x; %y) ^a ^a\n^a(%z):\nop(%z, %z, %x)\nyield()",
    ),
    "normal simplification merges no blocks": (
        {"simplify": "normal"},
        BRANCHES + "^a:\nyield()\n^b:\nyield()",
        BRANCHES + "^a:\nyield()\n^b:\nyield()",
    ),
    "a jump cannot pass a difference": (
        {"simplify": "aggressive"},
        "^e(%x, %y):\njump() ^a ^b\n^a:\nyield(%x)\n^b:\nyield(%y)",
        "^e(%x, %y):\njump() ^a ^b\n^a:\nyield(%x)\n^b:\nyield(%y)",
    ),
    "an argument that always gets one value": (
        {"simplify": "aggressive"},
        "^e(%x):\nbr(%x) ^b\n^b(%i):\nyield(%i)",
        "^e(%x):\nbr() ^b\n^b:\nyield(%x)",
    ),
}


@pytest.mark.parametrize(("config", "before", "after"), REWRITES.values(), ids=REWRITES)
def test_what_the_driver_does_without_patterns(driver, config, before, after):
    outcome = driver.run(case(function(before), **config))
    assert outcome.status == "success"
    assert_ir(outcome, function(after))


def test_events_of_a_replacement(driver):
    ir = program("%a = op()\nlo.op(%a) @u")
    events = driver.run(case(ir, rename("hi.op", "lo.op"), listener=True)).events
    assert [(event.kind, event.op) for event in events] == [
        ("pattern-begin", "a"),
        ("inserted", "a/rename.0"),
        ("replaced", "a"),
        ("modified", "u"),
        ("erased", "a"),
        ("pattern-success", ""),
    ]


def test_the_model_reports_hoisting():
    ir = function("op()\n%a = const() 1\nyield(%a)")
    outcome = refmodel.run(case(ir, merge_constants=True, listener=True, max_iterations=1))
    assert (outcome.status, outcome.changed) == ("success", True)
    assert [(event.kind, event.op) for event in outcome.events] == [("moved", "a")]


def test_the_model_goes_on_when_a_lost_argument_enables_a_pattern():
    ir = function("%a = op()\nbr(%a) ^b\n^b(%x):\nyield()")
    unused = mark("hi.op", "unused", lang.Unused(ref.Results()))
    assert applied(refmodel.run(case(ir, unused, simplify="normal"))) == ["unused"]


def test_the_model_does_not_take_a_moved_op_for_a_new_one():
    ir = program("%a = op()\nop(%a) @u")
    definer = ref.Definer(ref.Operands())
    steps = lang.MoveOp(ref.Before(), definer), lang.Modify(operands=())
    move = lang.Pattern("move", "hi.op", steps, (lang.Named(("hi.op",), definer),))
    strict = case(ir, PROBE, move, ops=("u",), strictness="existing-and-new-ops")
    assert visits(refmodel.run(strict)) == "u u"


def test_the_model_keeps_a_cast_that_folds_to_itself():
    ir = program("%a = cast(%a)\nop(%a)")
    assert_ir(refmodel.run(case(ir, fold=True)), ir)


@pytest.mark.parametrize(
    "pattern",
    [
        TOUCH,
        rename("hi.op", "hi.op"),
        lang.Pattern("double", "hi.graph", (lang.Clone(at=ref.Start(ref.Body())), lang.Modify())),
    ],
)
def test_patterns_that_never_stop_are_an_error(pattern):
    with pytest.raises(CaseError, match="do not stop"):
        refmodel.run(case(NESTED, pattern))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"ops": ("nobody",)}, "not in the IR"),
        ({"ops": ("a",), "scope": RegionRef("P")}, "outside its scope"),
        ({"region": RegionRef("P")}, "needs an isolated op"),
        ({"scope": RegionRef("P", 1)}, "region 1"),
    ],
)
def test_a_config_that_names_the_wrong_thing_is_an_error(config, message):
    with pytest.raises(CaseError, match=message):
        refmodel.run(case(NESTED, **config))


def test_erasing_the_op_that_holds_the_scope_is_misuse():
    erase_parent = lang.Pattern("erase", "hi.op", (lang.Erase(ref.Parent()),))
    with pytest.raises(MisuseError, match="holds the driver's region or scope"):
        refmodel.run(case(NESTED, erase_parent, ops=("q1",)))


@pytest.mark.parametrize("driver", ["greedy", "walk"])
@pytest.mark.parametrize(
    "step", [lang.Create("lo.op"), lang.Modify(ref.Parent()), lang.Modify(cancel=True)]
)
def test_success_without_a_change_to_the_root_is_misuse(driver, step):
    given = case(function("op()\nyield()"), lang.Pattern("aside", "hi.op", (step,)))
    with pytest.raises(MisuseError, match="must replace or modify its root"):
        refmodel.run(replace(given, driver=driver))


@pytest.mark.parametrize(
    "step",
    [
        lang.Erase(ref.Parent()),
        lang.Replace((ref.Operands(ref.Definer(ref.Operands())),), ref.Definer(ref.Operands())),
    ],
)
def test_a_root_also_changes_with_its_parent_or_its_operands(step):
    ir = program("graph() {\n%a = lo.op()\n%b = copy(%a)\nop(%b)\n}")
    guard = lang.Named(("hi.copy",), ref.Definer(ref.Operands()))
    outcome = refmodel.run(case(ir, lang.Pattern("indirect", "hi.op", (step,), (guard,))))
    assert applied(outcome) == ["indirect"]


def test_constants_stop_at_a_region_that_the_dialect_marks_as_a_barrier(driver):
    given = "%a = const() 1\nop(%a)\nbarrier_scope() {\nscope() {\n%b = const() 1\nop(%b)"
    hoisted = "%a = const() 1\nop(%a)\nbarrier_scope() {\n%b = const() 1\nscope() {\nop(%b)"
    ends = "\nyield()\n}" * 2
    outcome = driver.run(case(program(given + ends), merge_constants=True))
    assert_ir(outcome, program(hoisted + ends))
