import re

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import refmodel
from conformance.cli import main
from conformance.export.cpp import export_cpp
from conformance.export.cpp.source import HELPERS, comment, literal, raw_literal
from conformance.export.cpp.transcript import transcript
from conformance.implementations.adapters.mlir.releases import RELEASES, capabilities_of
from conformance.implementations.smoke import probe_cases
from conformance.implementations.smoke.probe import LOWER_IS_LEGAL, program
from conformance.storage import files
from conformance.triage import known
from gtests import passing
from refmodel.capabilities import required
from refmodel.case import Case
from refmodel.errors import CaseError
from refmodel.patterns import language as lang
from refmodel.patterns import references as ref
from reproducers import as_one, behaves_as, build, observe, prefix_under_test, release_of
from strategies import Profile, seeded_case

CASES = probe_cases()

ODD = 'é*/ )mlir" ??/ %s {0} \\'
ODD_STRING = '"*/ )mlir\\22 ??/ %s {0} \\\\"'
HOSTILE = Case(
    driver="conversion",
    ir=program(f'"hi.op"() {{note = "x)mlir", more = {ODD_STRING}}} : () -> ()'),
    patterns=(
        lang.Pattern(
            "p",
            "hi.op",
            (lang.Create(f"lo.{ODD}", like=ref.ROOT, attributes={ODD: "unit"}), lang.Replace()),
            (lang.Not(lang.Named((f"{ODD}\n",))),),
        ),
    ),
    target=LOWER_IS_LEGAL,
)


def code_of(text):
    """A program without its comments and literals."""
    return re.sub(r'R"(\w+)\((?s:.*?)\)\1"|"(?:[^"\\\n]|\\.)*"|//.*', "", text)


def assert_well_formed(text):
    code = code_of(text)
    for pair in "()", "{}", "[]":
        assert code.count(pair[0]) == code.count(pair[1])
    for name, helper in HELPERS.items():
        calls = len(
            re.findall(rf"(?<![\w.>]){name}{'[<,> (]' if name[0].isupper() else '[(]'}", code)
        )
        assert calls > 1 if helper in text else calls == 0


@pytest.mark.parametrize("release", [RELEASES[0], RELEASES[-1]])
def test_each_probe_gives_a_short_program_with_only_the_helpers_it_calls(release):
    for case in probe_cases(capabilities_of(release)).values():
        if required(case) <= capabilities_of(release):
            text = export_cpp(case, release)
            assert_well_formed(text)
            assert len(text.splitlines()) <= (320 if "cond_br" in text else 260)


@pytest.mark.parametrize("driver", ["greedy", "conversion"])
def test_generated_cases_are_exported(driver):
    exported = 0
    for seed in range(25):
        try:
            text = export_cpp(seeded_case(driver, seed, Profile(capabilities_of(22))))
        except CaseError:
            continue
        assert_well_formed(text)
        exported += 1
    assert exported > 20


@pytest.mark.parametrize(
    "probe, release, line",
    [
        ("greedy: config top_down = true", 20, "config.useTopDownTraversal = true;"),
        ("greedy: config top_down = true", 21, "config.setUseTopDownTraversal(true);"),
        ("conversion: a pattern's own converter", 20, "TypeConverter *converterOfPattern0;"),
        ("conversion: materializers", 22, "rewriter.replaceOp(op, op0->getResults());"),
        ("conversion: config rollback = false", 22, "config.allowPatternRollback = false;"),
        ("conversion: listener", 22, "//   listener: inserted lo.op"),
        ("greedy: CSE compares ops", 23, "config.enableCSEBetweenIterations(true);"),
        ("greedy: step erase_operands", 24, "rewriter.eraseOperands(op, chosen0);"),
        ("greedy: step erase", 22, "//   changed: 1"),
        ("verify: no terminator", 22, "//   verifier: invalid"),
    ],
)
def test_the_program_has_the_line(probe, release, line):
    assert line in map(str.strip, export_cpp(CASES[probe], release).splitlines())


@pytest.mark.parametrize("release", [20, 21])
def test_only_old_releases_get_an_argument_materialization(release):
    program = export_cpp(CASES["conversion: materializers"], release)
    assert ("addArgumentMaterialization" in program) == (release == 20)


def test_a_fault_that_leaves_no_mark_on_the_ir_can_be_seen():
    text = export_cpp(known.shipped_case("mlir-22:casts-taken-for-replacement"))
    assert "//   pattern p1 on mid.op, given (cast to i32," in text
    assert "//   pattern p4 on hi.copy, given (i32)" in text


def test_what_can_name_nothing_becomes_a_failure():
    unborn = ref.Created(-1)
    patterns = (
        lang.Pattern("p", "mid.op", (lang.Erase(unborn),), (lang.Named(("a.b",), unborn),)),
        lang.Pattern("q", "mid.op", (lang.ConvertRegionTypes(),)),
    )
    code = code_of(export_cpp(replace(CASES["greedy: step erase"], patterns=patterns)))
    assert "if (!(false))" in code
    assert "rewriter." not in code


def test_text_stays_text():
    assert literal('a"\\?\né') == r'"a\"\\\?\012\303\251"'
    assert raw_literal('x)mlir" )mlir1"') == 'R"mlir2(\nx)mlir" )mlir1"\n)mlir2"'
    assert comment(["a\\ ", "b??/", "c\rd\u202e"]) == ["// a\\.", "// b??/.", r"// c\rd\u202e"]
    text = export_cpp(HOSTILE)
    assert_well_formed(text)
    assert "%s" not in code_of(text)


def test_a_case_beyond_the_release_is_refused(tmp_path):
    path = tmp_path / "case.json"
    path.write_text(files.to_json(CASES["conversion: a 1:N type rule"]))
    result = CliRunner().invoke(main, ["export", "--cpp", str(path), "--release", "19"])
    assert result.exit_code == 2
    assert "conversion:one-to-n, step:replace_with_multiple, which MLIR 19 lacks" in result.output


def covering(cases, capabilities):
    """A few of the cases that together need every capability that any of them does."""
    needs = [(required(case), case) for case in cases if required(case) <= capabilities]
    missing = set().union(*(need for need, _ in needs))
    while missing:
        need, case = max(needs, key=lambda pair: len(pair[0] & missing))
        missing -= need
        yield case


def test_the_order_of_events_counts_except_among_materializations():
    for name, is_free in ("conversion: materializers", True), ("greedy: step replace", False):
        outcome = refmodel.run(case := replace(CASES[name], listener=True))
        lines = list(transcript(case, outcome))
        events = [n for n, line in enumerate(lines) if line.startswith("listener: ")]
        assert behaves_as(case, outcome, lines)
        assert not behaves_as(case, outcome, swapped(lines, events[0], events[-1]))
        assert behaves_as(case, outcome, swapped(lines, events[-2], events[-1])) == is_free


def swapped(lines, a, b):
    return [lines[{a: b, b: a}.get(n, n)] for n in range(len(lines))]


@pytest.mark.mlir
def test_exported_programs_behave_as_the_adapter_does(mlir, tmp_path):
    """With every step, guard, reference and switch. reproducers.py checks every known failure."""
    probes = probe_cases(mlir.capabilities)
    cases = [HOSTILE, probes["conversion: materializers"], probes["greedy: add folds in place"]]
    cases += covering(probes.values(), mlir.capabilities)
    cases += (case for name, case in probes.items() if ": cond_br is " in name)
    cases.append(probes["greedy: cond_br passes a new operand to merged blocks"])
    programs = [export_cpp(case, release_of(mlir)) for case in cases]
    built = build(as_one(programs), tmp_path, prefix_under_test())
    for number, case in enumerate(cases):
        observed = observe(built, str(number))
        assert behaves_as(case, mlir.run(case), observed), (programs[number], observed)


@pytest.mark.mlir
def test_a_unit_test_fails_only_while_its_bug_is_there(mlir, tmp_path):
    """gtests.py checks every bug that one of two releases has."""
    entries = {e.name: e for name in ("mlir-21", "mlir-22") for e in known.load(name).entries}
    names = {"dropped-value-looks-unreplaced", "in-place-fold-untracked"}
    chosen = [entries[name] for name in sorted(names)]
    passed = passing(chosen, release_of(mlir), tmp_path, prefix_under_test())
    assert passed == names - known.shipped_for(mlir).causes
