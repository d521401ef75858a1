"""The adapter for xDSL, and what the suite finds with it."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import xdsl

from conformance.evidence.screening import is_misuse_in_its_order
from conformance.evidence.trial import Trial
from conformance.implementations.adapters.xdsl.adapter import ADAPTER
from conformance.implementations.smoke import smoke
from conformance.laws import LAWS
from conformance.storage.cases import count_ops, load_case
from conformance.triage import known
from conformance.triage.checking import check, lacks
from conformance.triage.facts import facts
from harness_kit import cli
from refmodel.capabilities import ALL
from refmodel.case import Case
from strategies import Profile, seeded_case

WITHIN_REACH = [law for law in LAWS.values() if law.kind == "contract" and not lacks(ADAPTER, law)]
ENTRIES = known.load("xdsl").entries
HANG, FIXED = "walker-enters-dead-blocks", "isolated-op-uses-own-result"


def unexcused(trial):
    breaches = [f"{law.id}/{each.symptom}" for law, each in check(trial, WITHIN_REACH).violations]
    return [b for b in breaches if not any(e.may_excuse(b, "", facts(trial)) for e in ENTRIES)]


def test_smoke_fails_only_for_recorded_bugs():
    failed = [result for result in smoke(ADAPTER) if result.status == "failed"]
    assert [result.name for result in failed] == [
        "verify: a use before its definition",
        "verify: a br that passes the wrong type",
        "greedy: step create_or_fold",
    ]
    assert [unexcused(Trial(result.case, ADAPTER)) for result in failed] == [[], [], []]


def test_what_xdsl_lacks_is_unsupported():
    reach = {law.id for law in WITHIN_REACH}
    assert sum(id.startswith("greedy.") for id in reach) >= 18
    assert reach.isdisjoint({"greedy.limits", "greedy.benefit-order", "conversion.no-crash"})


def test_its_own_visiting_order_raises_no_alarm():
    reordered = 0
    profile = Profile(ADAPTER.capabilities, off=frozenset({"blocks"}))  # Where it might hang.
    for seed in range(20):
        trial = Trial(seeded_case("greedy", seed, profile), ADAPTER)
        assert unexcused(trial) == [], seed
        reordered += trial.succeeded and trial.outcome.trace != trial.model.trace
    assert reordered >= 5


@pytest.mark.parametrize(
    "entry", [each for each in ENTRIES if each.cause not in (HANG, FIXED)], ids=lambda e: e.name
)
def test_a_known_bug_shows_in_a_small_case(entry):
    trial = Trial(entry.case, ADAPTER)
    breaches = [f"{law.id}/{each.symptom}" for law, each in check(trial, WITHIN_REACH).violations]
    assert f"{entry.law}/{entry.symptom}" in breaches
    assert all(entry.may_excuse(breach, "", facts(trial)) for breach in breaches)
    assert count_ops(trial.before) <= 6


def test_a_fold_in_place_is_unsupported():
    Path("case.mlir").write_text("""
//@ driver walk
//@ pattern p on hi.op:
//@   $0 = create_or_fold(lo.add, operands=root.operands, types=i32)
//@   replace($0)
%0 = "hi.const"() <{value = 1 : i32}> : () -> i32
%1 = "lo.op"() : () -> i32
%2 = "hi.op"(%0, %1) : (i32, i32) -> i32
""")
    assert ADAPTER.run(load_case(Path("case.mlir"))).status == "unsupported"


def test_the_clone_of_an_op_that_uses_itself_uses_the_original():
    Path("case.mlir").write_text("""
//@ driver walk
//@ pattern p on hi.op:
//@   $0 = clone(root)
//@   modify(attributes={done = unit})
%0 = "hi.op"(%0) : (i32) -> i32
""")
    checks = check(Trial(load_case(Path("case.mlir")), ADAPTER), [LAWS["walk.calls-take-effect"]])
    assert checks.exercised and not checks.violations


def test_a_walk_that_may_enter_dead_blocks_is_not_blamed_for_misuse_there():
    Path("case.mlir").write_text("""
//@ driver walk
//@ pattern forward on hi.copy:
//@   replace(root.operands)
"hi.func"() ({
  "hi.yield"() : () -> ()
^dead:
  %0 = "hi.copy"(%0) : (i32) -> i32
  "hi.yield"(%0) : (i32) -> ()
}) : () -> ()
""")
    trial = Trial(load_case(Path("case.mlir")), ADAPTER)
    assert trial.outcome.status == "fatal" and is_misuse_in_its_order(trial)
    strict = SimpleNamespace(capabilities=ALL, run=ADAPTER.run)
    assert not is_misuse_in_its_order(Trial(trial.case, strict))


def test_ir_that_xdsl_cannot_parse_is_unsupported():
    assert ADAPTER.run(Case(driver="greedy", ir="(")).status == "unsupported"


def checkout(name, file=None, old="", new=""):
    """A copy of the installed xDSL, perhaps with one change."""
    package = Path(name, "xdsl")
    shutil.copytree(Path(xdsl.__file__).parent, package)
    if file:
        text = (package / file).read_text(encoding="utf-8")
        assert old in text
        (package / file).write_text(text.replace(old, new), encoding="utf-8")
    return f"xdsl:{name}"


def test_each_side_has_its_own_xdsl(few_fresh_processes):
    old = checkout("an old one", "traits.py", " or operand.owner is op", "")
    result = cli("replay", f"xdsl:{FIXED}", "--impl", old, "--baseline", "xdsl")
    assert (result.exit_code, "BROKEN verify.isolation" in result.output) == (1, True)


def test_a_release_that_is_too_old_is_named():
    Path("old/xdsl").mkdir(parents=True)
    Path("old/xdsl/__init__.py").touch()
    Path("old/xdsl-0.59.0.dist-info").mkdir()
    Path("old/xdsl-0.59.0.dist-info/METADATA").write_text("Name: xdsl\nVersion: 0.59.0\n")
    result = cli("smoke", "--impl", "xdsl:old")
    assert (result.exit_code, "xDSL 0.59.0 is too old" in result.output) == (3, True)
    assert "Traceback" not in result.output
    assert "is not a checkout of xDSL" in cli("smoke", "--impl", "xdsl:old/xdsl").output


def test_a_missing_capability_comes_with_its_side_and_a_way_out():
    case = Path("case.mlir")
    pattern = "//@ pattern p on hi.op:\n//@   move_op(to=start(root.block_of))\n//@   erase()\n"
    case.write_text(f'//@ driver greedy\n{pattern}"hi.op"() : () -> ()\n')
    said = cli("replay", case, "--baseline", "xdsl").output
    assert "the baseline, xdsl 0." in said
    assert "Take this out of the pattern p: The step `move_op`" in said
    line = "//@ driver greedy (max_iterations=none, no merge_constants, simplify=disabled)"
    assert f"Change the case's driver line to: {line}" in said
