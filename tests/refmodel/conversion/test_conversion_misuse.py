"""Each precondition of the rewriter has a message that names the pattern, the step and the rule."""

import pytest

import refmodel
from conversion_kit import ADAPTOR, BODY, DONE, NEW, OPERANDS, RESULTS, case, pattern, rename
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

IR = """
"lo.func"() ({
  %0 = "ok.def"() : () -> i32
  %1 = "hi.scope"(%0) ({
  ^entry(%x: i32):
    "lo.jump"(%x)[^next] : (i32) -> ()
  ^next:
    "hi.yield"(%x) : (i32) -> ()
  }) : (i32) -> i32
  "ok.use"(%1) : (i32) -> ()
  "hi.yield"() : () -> ()
}) : () -> ()
"""
NEXT, ARGUMENT = ref.Body(index=1), ref.Arguments(BODY)
FORWARD = lang.Replace((OPERANDS,))
LATE = lang.Create("ok.late", types=("i32",), at=ref.After(ref.User()))
WIDEN = lang.ConvertSignature(BODY, (lang.Retype(("i64",)),))
REBIND = lang.ReplaceUses(ARGUMENT, (OPERANDS,))
LEAVE = lang.Modify(ref.Last(BODY), successors=(ref.BlockOf(),))

MISUSES = {
    "replaced twice": ([FORWARD, FORWARD], 1, "already replaced"),
    "own result": ([lang.Replace((RESULTS,))], 0, "its own result"),
    "too few replacements": ([lang.Replace()], 0, "one replacement is needed"),
    "too few arguments": (
        [lang.CreateBlock(types=("i32",)), lang.InlineBlock(ref.CreatedBlock(0))],
        1,
        "one value is needed for each argument",
    ),
    "late replacement": ([LATE, lang.Replace((NEW,))], 1, "does not dominate"),
    "erased in use": ([lang.Erase()], 0, "an erased value stays in use"),
    "uses replaced twice": ([REBIND, REBIND, DONE], 1, "already replaced"),
    "replaced with itself": ([lang.ReplaceUses(ARGUMENT, (ARGUMENT,))], 0, "with itself"),
    "converted twice": (
        [
            lang.CreateBlock(types=("i32",)),
            *[lang.ConvertSignature(ref.CreatedBlock(0), WIDEN.arguments)] * 2,
        ],
        2,
        "already converted",
    ),
    "short signature": ([lang.ConvertSignature(BODY)], 0, "one entry is needed"),
    "modified when replaced": ([FORWARD, DONE], 1, "already replaced"),
    "moved out of replaced": (
        [FORWARD, lang.MoveOp(ref.Before(), ref.Last(NEXT))],
        1,
        "already replaced",
    ),
    "inserted into replaced": (
        [FORWARD, lang.Create("ok.new", at=ref.Start(BODY))],
        1,
        "replaced or erased op",
    ),
    "erased with predecessors": ([lang.EraseBlock(NEXT)], 0, "has predecessors"),
    "inlined with predecessors": ([lang.InlineBlock(NEXT)], 0, "has predecessors"),
    "replaced around a branch that leaves it": ([LEAVE, FORWARD], 1, "out of its region"),
    "erased around a branch that leaves it": ([LEAVE, lang.Erase()], 1, "out of its region"),
    "legalized around a branch that leaves it": (
        [
            lang.Clone(),
            lang.Modify(ref.Last(ref.Body(ref.Created(0))), successors=(ref.BlockOf(),)),
            lang.Legalize(ref.Created(0)),
        ],
        2,
        "out of its region",
    ),
    "cast erased": ([lang.Erase(ref.Definer(ADAPTOR))], 0, "cast of the driver's"),
    "names nothing": ([lang.Erase(ref.Created(5))], 0, "names nothing"),
    "malformed op": ([lang.Create("lo.add")], 0, "malformed op"),
    "cast without result": (
        [lang.Create("builtin.unrealized_conversion_cast", attributes={"own": "unit"})],
        0,
        "needs a result",
    ),
}


def message(*patterns, **config):
    with pytest.raises(refmodel.CaseError) as raised:
        refmodel.run(case(IR, *patterns, rules={"i32": ("i64",)}, **config))
    return str(raised.value)


@pytest.mark.parametrize("steps, index, rule", MISUSES.values(), ids=MISUSES)
def test_misuse_is_named(steps, index, rule):
    text = message(pattern("hi.scope", *steps, name="bad", converter=True))
    assert text.startswith(f"pattern 'bad', step {index} ({steps[index].tag()}), on op '3': ")
    assert rule in text


def test_success_must_touch_the_root():
    assert "must replace or modify its root" in message(pattern("hi.scope", lang.Create("ok.new")))


def test_only_rollback_mode_undoes_a_cancelled_change():
    cancelled = lang.Modify(attributes={"x": "unit"}, cancel=True)
    assert "cancelled" in message(pattern("hi.scope", cancelled, DONE), rollback=False)


def test_without_rollback_a_pattern_cannot_fail_after_replacing():
    assert "and then fail" in message(pattern("hi.scope", FORWARD, lang.Fail()), rollback=False)


@pytest.mark.parametrize("operand", ["%0", "%1"], ids=["itself", "a later op"])
def test_only_rollback_mode_erases_a_block_with_a_use_before_its_definition(operand):
    body = f'%0 = "ok.op"({operand}) : (i32) -> i32\n%1 = "ok.op"() : () -> i32'
    ir = f'"hi.graph"() ({{\n{body}\n}}) : () -> ()'
    discard = pattern("hi.graph", lang.EraseBlock(BODY), lang.Erase())
    assert refmodel.run(case(ir, discard)).status == "success"
    immediate = case(ir, discard, rollback=False)
    for misuse in (immediate, refmodel.Case(driver="greedy", ir=immediate.ir, patterns=(discard,))):
        with pytest.raises(refmodel.CaseError, match=r"erase_block.*used before its definition"):
            refmodel.run(misuse)


@pytest.mark.parametrize("driver", ["greedy", "walk"])
@pytest.mark.parametrize("then", [FORWARD, DONE], ids=["replaced", "kept"])
def test_other_drivers_allow_no_branch_out_of_a_region_either(driver, then):
    leaving = pattern("hi.scope", LEAVE, then)
    with pytest.raises(refmodel.MisuseError, match="a branch leads out of its region"):
        refmodel.run(refmodel.Case(driver=driver, ir=case(IR).ir, patterns=(leaving,)))


def test_patterns_must_keep_blocks_terminated():
    unterminate = pattern("hi.scope", lang.Erase(ref.Last(NEXT)), DONE)
    assert "the patterns leave op '3' invalid" in message(unterminate)


def test_recursion_that_is_falsely_declared_bounded_is_refused():
    assert "without a practical bound" in message(rename("hi.scope", "hi.scope", bounded=True))


def test_invalid_input_is_refused():
    with pytest.raises(refmodel.CaseError, match="invalid at op '1'"):
        refmodel.run(case('"hi.func"() ({ ^empty: }) : () -> ()'))
    with pytest.raises(refmodel.CaseError, match="does not parse: 1:1"):
        refmodel.run(refmodel.Case(driver="conversion", ir="?"))


def test_without_rollback_the_first_change_before_a_failure_is_blamed():
    steps = lang.Modify(cancel=True), lang.Create("ok.junk"), lang.Create("ok.junk"), lang.Fail()
    assert "step 1 (create)" in message(pattern("hi.scope", *steps), rollback=False)
