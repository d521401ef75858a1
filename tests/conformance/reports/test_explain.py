import re
from pathlib import Path

from msgspec.structs import replace

from conformance.reports import documents
from conformance.reports.explain import explain
from conformance.storage.cases import source_of
from conformance.storage.text import read_source
from conversion_kit import TARGET, case, rename
from refmodel.case import Legality

RULES = """//@ driver conversion
//@ illegal: old.*
//@ legal: ok.*, builtin.module
//@ type i32 -> i64
//@ materialize source
//@ materialize target
//@ pattern dead-end on old.a (benefit=2):
//@   $0 = create(old.stuck, types=i32)
//@   replace($0.results)
//@ pattern forward on old.a (converter):
//@   if has_attribute(go)
//@   replace(adaptor)
"""
IR = """%x = "ok.def"() : () -> i32
%y = "old.a"(%x) {go} : (i32) -> i32
"ok.use"(%y) : (i32) -> ()
"""


def account(text, **options):
    return explain(read_source(text, Path()), **options)


def told(given):
    return explain(source_of(given)).text


def test_a_failure_opens_with_the_op_its_rule_and_each_pattern():
    assert account(RULES + IR.replace("{go}", "")).opening == [
        "The conversion fails: old.a (line 14) stays illegal.",
        "  The rule `illegal: old.*` (line 2) rejects it.",
        "  Pattern dead-end (line 7) applies, but the old.stuck that pattern dead-end made for "
        "line 14 (step 0) is not legal.",
        "    The rule `illegal: old.*` (line 2) rejects it.",
        "    No pattern has the root old.stuck.",
        "  Pattern forward (line 10) does not match, as `if has_attribute(go)` is false.",
    ]


def test_a_conversion_is_told_with_its_mappings_casts_and_rollbacks():
    assert account(RULES + IR).text.splitlines()[5:16] == [
        "old.a (line 14) is illegal",
        "  pattern dead-end (line 7) is called",
        "    step 0 (line 8) creates %new1 = old.stuck() : i32",
        "    step 1 (line 9) calls replace: %y becomes %new1",
        "  the old.stuck that pattern dead-end made for line 14 (step 0) is illegal",
        "    not legalized",
        "  this is rolled back, as a product stays illegal",
        "  pattern forward (line 10) is called with %cast2 for %x",
        "    step 0 (line 12) calls replace: %y becomes %cast2",
        "  legalized",
        "ok.use (line 15) is legal",
    ]
    loop = rename("old.a", "old.a", name="loop", converter=True, one_to_one=True)
    assert "is skipped, as it is already being applied" in told(case(IR, loop))
    assert "does not convert to exactly one type" in told(case(IR, loop, rules={"i32": ()}))


def test_a_cast_that_stays_is_traced_to_an_old_operand():
    text = RULES + IR
    opening = account(text.replace("replace(adaptor)", "replace(root.operands)")).opening
    assert opening == ["The conversion succeeds, after 2 rewrites."]  # The type is the same.
    uses_old = "create(ok.a, operands=root.operands, types=i32)\n//@   replace($0.results)"
    chain = text.replace("replace(adaptor)", f"$0 = {uses_old}").replace('"ok.def"', '"old.def"')
    lower = "//@ pattern def on old.def (converter):\n//@   $0 = create(ok.def, types=i64)\n"
    opening = account(f"{chain}{lower}//@   replace($0.results)\n").opening
    assert "pattern forward (line 10), step 0 (line 12) takes the root's old" in opening[-1]


def test_the_page_has_the_ir_of_each_step_and_keeps_text_as_text():
    text = RULES + IR.replace("{go}", '{go, s = "</pre><script>x"}')
    page = documents.explanation(found := account(text, keeps_ir=True), "<b>.mlir")
    assert page.count("<section") == page.count("<pre>") == len(found.story.lines)
    assert page.count("(rolled back)") == 2
    assert "%y → %cast2" in page
    assert not re.search("<script>x|<b>.mlir|https?:|src=", page)


def test_folds_materializations_and_ignored_ops_are_told():
    ir = """
    %0 = "lo.const"() <{value = 0 : i32}> : () -> i32
    %1 = "old.a"() ({ "old.inner"() : () -> () }) : () -> i32
    %2 = "hi.add"(%0, %1) : (i32, i32) -> i32
    "ok.use"(%2) : (i32) -> ()
    """
    target = replace(TARGET, ops={**TARGET.ops, "ok.use": Legality("legal", recursive=True)})
    lower = rename("old.a", "ok.a", converter=True)
    text = told(case(ir, lower, rules={"i32": ("i64",)}, target=target))
    assert "\n  it folds\n" in text
    assert re.search(r"ok.use .* is legal, with all that it holds", text)
    assert re.search(r"old.inner .* is illegal, but is skipped", text)
    assert "the source materialization of %1 as i32 is built" in text


def test_a_greedy_run_tells_patterns_from_the_driver():
    given = case(IR + '%2 = "hi.pure"() : () -> i32', rename("old.a", "ok.a"))
    text = told(replace(given, driver="greedy"))
    assert text.startswith("The greedy driver succeeds, after 1 rewrite.")
    assert re.search(r"the driver erases hi.pure .*\npattern p .* is called on old.a", text)


def test_a_verifier_case_is_told_by_its_faults():
    text = account('\n"hi.add"() : () -> ()').text
    assert text.startswith("hi.add (line 2): ")
    assert text.endswith("result: failure (structure)")
