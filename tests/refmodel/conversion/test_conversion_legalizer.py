"""Which patterns run, in which order, and what a failure leaves behind."""

from msgspec.structs import replace

from conversion_kit import (
    TARGET,
    calls,
    case,
    lines,
    on_both,
    pattern,
    rename,
    untouched,
)
from refmodel.case import Legality
from refmodel.patterns.language import Fail

pytestmark = on_both

USED = """
%0 = "old.a"() : () -> i32
"ok.use"(%0) : (i32) -> ()
"""
STUCK = '"old.stuck"() : () -> ()'
DETOUR = (
    rename("old.a", "old.stuck", name="dead-end", benefit=2),
    rename("old.a", "old.b", name="first"),
    rename("old.b", "ok.b", name="second", converter=True),
)
PATTERN_EVENTS = [
    "pattern-begin dead-end",
    "pattern-failure dead-end",
    "pattern-failure dead-end",
    "pattern-begin first",
    "pattern-begin second",
    "pattern-success second",
    "pattern-success first",
]


def events(outcome):
    return [f"{event.kind} {event.name}" for event in outcome.events]


def with_rule(name, rule):
    return replace(TARGET, ops={**TARGET.ops, name: rule})


def test_a_failed_conversion_restores_the_ir(run):
    given = case(USED + STUCK, rename("old.a", "ok.a"))
    outcome = run(given)
    assert (outcome.failure, calls(outcome)) == ("illegal-op", ["p"])
    assert untouched(given, outcome)


def test_without_rollback_an_illegal_product_is_fatal(run):
    assert run(case(USED, *DETOUR, rollback=False)).status == "fatal"


def test_patterns_go_by_depth_then_benefit_after_those_ruled_out(run):
    declared = [("old.b", 9), ("ok.a", 1), (None, 2), ("old.stuck", 9), ("unknown.op", 9)]
    failing = [
        pattern("old.a", Fail(), name=f"p{n}", benefit=benefit, generated=(made,) if made else ())
        for n, (made, benefit) in enumerate(declared)
    ]
    outcome = run(case(USED, *failing, rename("old.b", "ok.b", generated=("ok.b",))))
    assert calls(outcome) == ["p3", "p4", "p2", "p1", "p0"]


def test_no_pattern_runs_if_all_are_ruled_out(run):
    assert calls(run(case(USED, rename("old.a", "ok.a", generated=("old.stuck",))))) == []


def test_ties_go_in_reverse_order_of_registration(run):
    failing = [pattern("old.a", Fail(), name=name) for name in "abc"]
    assert calls(run(case(USED, *failing))) == ["c", "b", "a"]


def test_an_any_op_pattern_goes_first_only_with_a_higher_benefit(run):
    own = pattern("old.a", Fail(), name="own", benefit=2)
    general = [pattern(None, Fail(), name=f"any{n}", benefit=n) for n in (2, 3)]
    assert calls(run(case(USED, *general, own))) == ["any3", "own", "any2"]


def test_a_pattern_does_not_reenter_itself(run):
    given = case(
        USED, rename("old.a", "old.b", name="there"), rename("old.b", "old.a", name="back")
    )
    outcome = run(given)
    assert (outcome.failure, calls(outcome)) == ("illegal-op", ["there", "back"])
    assert untouched(given, outcome)


def test_the_listener_hears_of_changes_at_the_commit(run):
    outcome = run(case(USED, *DETOUR, rules={"i32": ("i64",)}, listener=True))
    assert lines(outcome) == ["%0 = ok.b() -> i64", "%1 = lo.source(%0) -> i32", "ok.use(%1)"]
    cast = "builtin.unrealized_conversion_cast"
    made = [("old.b", "old.a"), ("ok.b", "old.b"), ("lo.source", cast)]
    assert events(outcome) == PATTERN_EVENTS + [
        event
        for new, old in made
        for event in (f"inserted {new}", f"replaced {old}", "modified ok.use", f"erased {old}")
    ]


def test_the_listener_hears_of_no_change_after_a_failure(run):
    outcome = run(case(USED + STUCK, *DETOUR, rules={"i32": ("i64",)}, listener=True))
    assert events(outcome) == PATTERN_EVENTS


def test_only_a_full_conversion_minds_an_unknown_op(run):
    ir = USED + '"unknown.op"() : () -> ()'
    assert run(case(ir, rename("old.a", "ok.a"))).unlegalized == ["3"]
    assert run(case(ir, rename("old.a", "ok.a"), mode="full")).failure == "illegal-op"


def test_an_analysis_lists_what_could_be_legalized(run):
    given = case(USED + STUCK, rename("old.a", "ok.a"), mode="analysis")
    outcome = run(given)
    assert sorted(outcome.legalizable) == ["0", "1", "2"]
    assert untouched(given, outcome)


def test_recursive_legality_covers_the_contents(run):
    ir = f'"ok.holder"() ({{ {STUCK} }}) : () -> ()'
    assert run(case(ir)).failure == "illegal-op"
    recursive = with_rule("ok.holder", Legality("legal", recursive=True))
    assert run(case(ir, target=recursive)).status == "success"


def test_unreachable_blocks_are_not_converted(run):
    leave = '"lo.yield"() : () -> ()'
    ir = f'"lo.func"() ({{ {leave} ^dead: {STUCK} {leave} }}) : () -> ()'
    assert run(case(ir, mode="full")).status == "success"


SUM = """
%0 = "lo.const"() <{value = 2 : i32}> : () -> i32
%1 = "hi.add"(%0, %0) : (i32, i32) -> i32
"ok.use"(%1) : (i32) -> ()
"""


def test_the_folding_mode_decides_between_folder_and_pattern(run):
    target = with_rule("hi.const", Legality("legal"))

    def result(folding, *patterns):
        return lines(run(case(SUM, *patterns, target=target, folding=folding)))[1].split("(")[0]

    lower = rename("hi.add", "lo.add")
    assert result("before-patterns", lower) == "%1 = hi.const"
    assert result("after-patterns", lower) == "%1 = lo.add"
    assert result("after-patterns") == "%1 = hi.const"
    assert result("never") == "%1 = hi.add"
