from msgspec.structs import replace

from conformance.reports.explain import explain
from conversion_kit import ADAPTOR, TARGET, case, pattern, rename
from refmodel import Case
from refmodel.case import Legality
from refmodel.patterns.language import Replace

IR = """
%0 = "ok.def"() : () -> i32
%1 = "old.a"(%0) : (i32) -> i32
"ok.use"(%1) : (i32) -> ()
"""


def test_a_conversion_is_told_with_its_mappings_casts_and_rollbacks():
    patterns = (
        rename("old.a", "old.a", name="loop", benefit=3, converter=True, one_to_one=True),
        rename("old.a", "old.stuck", name="dead-end", benefit=2),
        pattern("old.a", Replace((ADAPTOR,)), name="forward", converter=True),
    )
    text = explain(case(IR, *patterns[1:], rules={"i32": ("i64",)}))
    assert text.splitlines()[2:14] == [
        "old.a '2' is illegal",
        "  pattern dead-end applies",
        "    operand 0: '1'#0: i32",
        "    maps '2'#0: i32 to '2/dead-end.0'#0: i32",
        "  old.stuck '2/dead-end.0' is illegal",
        "    not legalized",
        "  rolls back 1 ReplaceOp, 1 CreateOp, as a product stays illegal",
        "  pattern forward applies",
        "    operand 0: cast('1'#0: i32) to i64",
        "    maps '2'#0: i32 to cast('1'#0: i32) to i64",
        "  legalized",
        "ok.use '3' is legal",
    ]
    assert "loop is skipped: it is already being applied" in explain(case(IR, patterns[0]))
    assert "loop is not called" in explain(case(IR, patterns[0], rules={"i32": ()}))


def test_folds_materializations_and_ignored_ops_are_told():
    ir = """
    %0 = "lo.const"() <{value = 0 : i32}> : () -> i32
    %1 = "old.a"() ({ "old.inner"() : () -> () }) : () -> i32
    %2 = "hi.add"(%0, %1) : (i32, i32) -> i32
    "ok.use"(%2) : (i32) -> ()
    """
    target = replace(TARGET, ops={**TARGET.ops, "ok.use": Legality("legal", recursive=True)})
    lower = rename("old.a", "ok.a", converter=True)
    lines = explain(case(ir, lower, rules={"i32": ("i64",)}, target=target)).splitlines()
    assert "  folds" in lines
    assert "ok.use '5' is legal, with all that it holds" in lines
    assert any(line.startswith("old.inner '3' is illegal, but ignored") for line in lines)
    assert "source materialization of '2' as i32: built" in lines


def test_a_greedy_run_tells_patterns_from_the_driver():
    given = case(IR + '%2 = "hi.pure"() : () -> i32', rename("old.a", "ok.a"))
    lines = explain(replace(given, driver="greedy")).splitlines()
    assert lines[:3] == ["driver: erased hi.pure '4'", "try p on '2'", "  inserted ok.a '2/p.0'"]
    assert "result: success" in lines


def test_a_verifier_case_is_told_by_its_faults():
    text = explain(Case(driver="verify", ir='"hi.add"() : () -> () loc("x")'))
    assert text.startswith("hi.add 'x': ")
    assert text.endswith("result: failure (structure)")
