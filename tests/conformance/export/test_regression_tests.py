"""`export --pytest` and `export --lit`: each test fails while its bug is there, and not after."""

import os
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path

import pytest
from xdsl.folder import Folder
from xdsl.pattern_rewriter import PatternRewriter

from conformance.cli import exports
from conformance.errors import InputError
from conformance.export import xdsl_test
from conformance.implementations.adapters.mlir.install import package_directory
from conformance.implementations.adapters.xdsl.adapter import ADAPTER
from conformance.implementations.interface import Build
from conformance.triage import known
from harness_kit import cli

XDSL = types.SimpleNamespace(
    name="xdsl",
    version=ADAPTER.version,
    build=Build(),
    capabilities=ADAPTER.capabilities,
    run=ADAPTER.run,
)
HANG = "walker-enters-dead-blocks"
FIXED = "isolated-op-uses-own-result"
BUGS = [entry.name for entry in known.load("xdsl").entries if entry.cause not in (HANG, FIXED)]


def exported(form, name, implementation=XDSL):
    return exports._for_implementation(form, name, implementation, None)


def saved(text):
    Path("case.mlir").write_text(text)
    return "case.mlir"


def run_test(code):
    assert not re.search("import.*(conformance|refmodel)|from (conformance|refmodel)", code)
    names = {"__name__": __name__}
    exec(code, names)
    [test] = (each for name, each in names.items() if name.startswith("test_"))
    test()


@pytest.mark.parametrize("bug", BUGS)
def test_xdsl_alone_shows_each_of_its_bugs(bug):
    code = exported("pytest", f"xdsl:{bug}")
    with pytest.raises((AssertionError, ValueError, pytest.fail.Exception)):
        run_test(code)


def test_xdsl_alone_hangs(monkeypatch):
    monkeypatch.setattr(xdsl_test, "HANG_SECONDS", 1)
    assert cli("export", "--pytest", f"xdsl:{HANG}", "--timeout", 1, "--out", "t.py").exit_code == 0
    with pytest.raises(pytest.fail.Exception, match="does not end"):
        run_test(Path("t.py").read_text())


def test_the_tests_pass_once_xdsl_is_fixed(monkeypatch):
    bugs = "insert-with-fold-leaks-uses", "inlined-argument-users-unheard"
    tests = [exported("pytest", f"xdsl:{bug}") for bug in bugs]
    insert, inline = Folder.insert_with_fold, PatternRewriter.inline_block

    def insert_with_fold(self, op, builder):
        values = insert(self, op, builder)
        if op.parent is None:
            op.drop_all_references()
        return values

    def inline_block(self, block, point, values):
        for argument, value in zip(block.args, values, strict=True):
            self.replace_all_uses_with(argument, value)
        inline(self, block, point, values)

    monkeypatch.setattr(Folder, "insert_with_fold", insert_with_fold)
    monkeypatch.setattr(PatternRewriter, "inline_block", inline_block)
    for code in tests:
        run_test(code)


def test_a_case_that_keeps_the_laws_gives_a_test_that_passes_and_its_strings_stay_text():
    case = r"""
//@ driver walk
//@ pattern lower on hi.op:
//@   $0 = create(lo.op, like=root)
//@   erase()
"hi.op"() {note = "''' \\n \22 RUN: CHECK: é"} : () -> ()
"""
    code = exported("pytest", saved(case))
    run_test(code)
    with pytest.raises(AssertionError):
        run_test(code.replace("get_op('lo.op')", "get_op('hi.op')"))


@pytest.mark.parametrize(
    ("form", "impl"), [("--gtest", "xdsl"), ("--cpp", "refmodel"), ("--pytest", "refmodel")]
)
def test_code_for_another_implementation_is_refused(form, impl):
    result = cli("export", form, "xdsl:no-dominance-check", "--impl", impl)
    assert (result.exit_code, f"which {impl} cannot run" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("bug", "reason"),
    [
        ("insert-with-fold-leaks-uses", "without patterns. Use --pytest"),
        ("dead-block-ops-unheard", "xdsl-opt prints nothing that greedy.events-add-up"),
        ("isolation-allows-sibling-regions", "xdsl-opt has no ops with the traits"),
    ],
)
def test_lit_refuses_what_the_tool_cannot_show(bug, reason):
    with pytest.raises(InputError, match=reason):
        exported("lit", f"xdsl:{bug}")


@pytest.mark.mlir
def test_lit_refuses_a_failure_that_needs_the_test_ops(mlir):
    with pytest.raises(InputError, match="holds with the ops and options of mlir-opt"):
        exported("lit", "mlir-22:declined-fold-erases-operand", mlir)


def passes_lit(text):
    Path("test.mlir").write_text(text)
    [command] = re.findall(r"^// RUN: (.*)", text.partition("// END.")[0], re.MULTILINE)
    command = command.replace("%s", "test.mlir").replace("| filecheck", "| FileCheck")
    command = command.replace("xdsl-opt", f"{shlex.quote(sys.executable)} -m xdsl.tools.xdsl_opt")
    path = f"{package_directory(None).parents[2] / 'bin'}{os.pathsep}{os.environ['PATH']}"
    shell = ["timeout", "30", "bash", "-o", "pipefail", "-c", command]
    status = subprocess.run(shell, env=os.environ | {"PATH": path}).returncode
    assert status not in (124, 127), "a tool hangs, or is missing"
    return status == 0


@pytest.mark.mlir
@pytest.mark.parametrize("bug", ["no-dominance-check", "branch-to-entry-accepted"])
def test_a_bug_of_xdsl_fails_on_xdsl_opt_and_not_on_mlir_opt(bug, mlir):
    assert not passes_lit(exported("lit", f"xdsl:{bug}"))
    assert passes_lit(exported("lit", f"xdsl:{bug}", mlir))


@pytest.mark.mlir
def test_a_bug_of_mlir_fails_on_mlir_opt(mlir, capfd):
    assert not passes_lit(exported("lit", "mlir-22:twins-stay-beside-a-third", mlir))
    assert "hi_jump" in capfd.readouterr().err.partition("scanning")[0]


BLOCKS = """
//@ driver greedy (top_down, max_iterations=none, no fold, no merge_constants, simplify=normal)
"hi.func"() ({
^entry(%a: i32):
  %dead = "hi.const"() <{value = 1 : i32}> : () -> i32
  %two = "hi.const"() <{value = 2 : i32}> : () -> i32
  %sum = "hi.add"(%a, %two) : (i32, i32) -> i32
  %pair:2 = "hi.scope"() ({
    "hi.op"(%sum) {note = "RUN: false CHECK: nothing"} : (i32) -> ()
    "hi.yield"() : () -> ()
  }) : () -> (i32, i32)
  "hi.cond_br"(%pair#0, %pair#1)[^end, ^end] {segments = array<i32: 0, 1, 1>} : (i32, i32) -> ()
^end(%b: i32):
  "hi.yield"(%b) : (i32) -> ()
^unreachable:
  "hi.yield"() : () -> ()
}) : () -> ()
"""


@pytest.mark.mlir
def test_the_check_lines_fit_what_the_tools_print_and_nothing_else(mlir):
    assert passes_lit(exported("lit", saved(BLOCKS)))
    test = exported("lit", saved(BLOCKS), mlir)
    assert passes_lit(test)
    assert not passes_lit(re.sub("--canonicalize=\\S*( \\S+=\\S+){4}", "", test))
    assert not passes_lit(test.replace('"unreg.hi_op"(%2)', '"unreg.hi_op"(%arg0)'))
