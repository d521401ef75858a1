"""Adaptor values, casts and signatures."""

from pathlib import Path

from conformance.runner.single import named_case
from conversion_kit import (
    ADAPTOR,
    BODY,
    DONE,
    NEW,
    adaptor,
    calls,
    case,
    lines,
    on_both,
    pattern,
    rename,
    untouched,
)
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref

pytestmark = on_both

WIDEN, SPLIT, VANISH = ({"i32": types} for types in (("i64",), ("i16", "i16"), ()))
PRODUCER = rename("old.a", "ok.a", name="producer", converter=True)
CONSUMER = rename("old.b", "ok.b", name="consumer", converter=True)


def chain(producer, *users):
    """One value, and an op for each user. A name that ends in `!` does not use the value."""
    ops = [
        f'"{u[:-1]}"() : () -> ()' if u[-1] == "!" else f'"{u}"(%0) : (i32) -> ()' for u in users
    ]
    return "\n".join([f'%0 = "{producer}"() : () -> i32', *ops])


def test_a_cast_that_cannot_be_materialized_fails(run):
    outcome = run(case(chain("old.a", "ok.use"), PRODUCER, rules=WIDEN, materialize=False))
    assert outcome.failure == "materialization"


def test_casts_stay_if_no_materializations_are_built(run):
    given = case(chain("old.a", "ok.use"), PRODUCER, rules=WIDEN, build_materializations=False)
    assert lines(run(given))[1] == "%1 = builtin.unrealized_conversion_cast(%0) -> i32"


def test_without_a_converter_a_dropped_value_comes_from_nothing(run):
    outcome = run(case(chain("old.a", "old.b"), PRODUCER, rename("old.b", "ok.b"), rules=VANISH))
    assert adaptor(outcome.trace[1]) == ["1: i32"]
    assert lines(outcome) == ["ok.a()", "%0 = lo.source() -> i32", "ok.b(%0)"]


def test_an_adaptor_has_all_n_values(run):
    outcome = run(case(chain("old.a", "old.b"), PRODUCER, CONSUMER, rules=SPLIT))
    assert lines(outcome) == ["%0:2 = ok.a() -> (i16, i16)", "ok.b(%0#0, %0#1)"]


def test_without_a_converter_the_adaptor_skips_casts(run):
    ir = chain("ok.def", "old.b", "old.c")
    outcome = run(case(ir, CONSUMER, rename("old.c", "ok.c"), rules=WIDEN))
    assert [adaptor(attempt) for attempt in outcome.trace] == [["cast: i64"], ["1: i32"]]
    assert lines(outcome)[1:] == ["%1 = lo.target(%0) -> i64", "ok.b(%1)", "ok.c(%0)"]


def test_a_one_to_one_pattern_is_not_called_with_n_values(run):
    narrow = rename("old.b", "ok.b", converter=True, one_to_one=True)
    given = case(chain("old.a", "old.b"), PRODUCER, narrow, rules=SPLIT)
    outcome = run(given)
    assert (outcome.failure, calls(outcome)) == ("illegal-op", ["producer"])
    assert untouched(given, outcome)


def test_a_pattern_is_not_called_if_a_type_rule_fails(run):
    outcome = run(case(chain("ok.def", "old.b"), CONSUMER, rules={"i32": None}))
    assert (outcome.failure, calls(outcome)) == ("illegal-op", [])


def test_a_target_cast_follows_the_definition_and_is_reused(run):
    outcome = run(case(chain("ok.def", "ok.gap!", "old.b", "old.b"), CONSUMER, rules=WIDEN))
    assert lines(outcome)[1:] == ["%1 = lo.target(%0) -> i64", "ok.gap()", "ok.b(%1)", "ok.b(%1)"]


def test_without_rollback_each_user_gets_its_own_cast(run):
    ir = chain("ok.def", "ok.gap!", "old.b", "old.b")
    assert lines(run(case(ir, CONSUMER, rules=WIDEN, rollback=False)))[1:] == [
        "%1 = lo.target(%0) -> i64",
        "%2 = lo.target(%0) -> i64",
        "ok.gap()",
        "ok.b(%2)",
        "ok.b(%1)",
    ]


def test_a_source_cast_follows_the_replacement(run):
    steps = lang.Create("ok.a", types=("i64",)), lang.Create("ok.gap"), lang.Replace((NEW,))
    producer = pattern("old.a", *steps, converter=True)
    outcome = run(
        case(chain("old.a", "ok.use", "old.b", "ok.use"), producer, CONSUMER, rules=WIDEN)
    )
    assert lines(outcome)[1:] == [
        "%1 = lo.source(%0) -> i32",
        "ok.gap()",
        "ok.use(%1)",
        "ok.b(%0)",
        "ok.use(%1)",
    ]


def test_a_round_trip_of_casts_is_reconciled(run):
    ir = chain("ok.def") + '\n%1 = "old.b"(%0) : (i32) -> i32\n"ok.use"(%1) : (i32) -> ()'
    forward = pattern("old.b", lang.Replace((ADAPTOR,)), converter=True)
    assert lines(run(case(ir, forward, rules=WIDEN))) == ["%0 = ok.def() -> i32", "ok.use(%0)"]


FUNCTION = """
"hi.func"() ({
^entry(%x: i32, %y: f32):
  "ok.use"(%x, %y) : (i32, f32) -> ()
  "hi.yield"() : () -> ()
}) : () -> ()
"""
DROP, KEEP = lang.Retype(), lang.Retype(("f32",))


def signature(*arguments, append=(), first=(), **details):
    step = lang.ConvertSignature(BODY, arguments, append)
    return case(FUNCTION, pattern("hi.func", *first, step, DONE, converter=True), **details)


def test_a_dropped_argument_in_use_needs_a_source_materialization(run):
    assert run(signature(DROP, KEEP, materialize=False)).failure == "materialization"
    assert lines(run(signature(DROP, KEEP)))[2:4] == [
        "%0 = lo.source() -> i32",
        "ok.use(%0, %arg0)",
    ]


def test_a_remapped_argument_needs_none(run):
    value = lang.Create("ok.value", types=("i32",), at=ref.Start(BODY))
    outcome = run(signature(lang.Remap((NEW,)), KEEP, first=[value], materialize=False))
    assert lines(outcome)[1:4] == [
        "^bb0(%arg0: f32):",
        "%0 = ok.value() -> i32",
        "ok.use(%0, %arg0)",
    ]


def test_arguments_are_expanded_and_retyped(run):
    outcome = run(signature(lang.Retype(("i16", "i16")), lang.Retype(("f64",))))
    assert lines(outcome)[1:5] == [
        "^bb0(%arg0: i16, %arg1: i16, %arg2: f64):",
        "%0 = lo.source(%arg2) -> f32",
        "%1 = lo.source(%arg0, %arg1) -> i32",
        "ok.use(%1, %0)",
    ]


def test_a_signature_that_keeps_the_types_does_nothing(run):
    outcome = run(signature(DROP, DROP, append=("i32", "f32")))
    assert lines(outcome)[1:3] == ["^bb0(%arg0: i32, %arg1: f32):", "ok.use(%arg0, %arg1)"]


def test_the_worked_example_drops_block_arguments_without_a_cast(run):
    example = named_case(str(Path(__file__).parents[3] / "examples/drop-block-arguments.json"))
    assert example.converter.source is None
    outcome = run(example)
    assert "function_type = (!ptr.raw, i32, !ptr.raw) -> ()" in outcome.ir
    assert lines(outcome)[1:-1] == [
        "^bb0(%arg0: !ptr.raw, %arg1: i32, %arg2: !ptr.raw):",
        "lo.op(%arg0, %arg2)",
        "lo.br(%arg1)[^bb1]",
        "^bb1(%0: i32):",
        "lo.op(%arg2, %0)",
        "lo.yield()",
    ]
