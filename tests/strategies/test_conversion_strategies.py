from refmodel import parse, run
from refmodel.conversion.target import ConversionTarget
from refmodel.ir.core import Operation
from strategies import Profile, seeded_case
from strategies.conversion.patterns import DEAD_END


def test_no_rule_for_unknown_ops_makes_a_decoys_dead_end_legal():
    for seed in range(40):
        case = seeded_case("conversion", seed, Profile(on=frozenset({"unknown-rule"})))
        assert case.target.unknown
        assert not ConversionTarget(case).is_legal(Operation(DEAD_END))


def test_some_ops_are_wide_and_some_dialects_dynamic():
    cases = [seeded_case("conversion", seed) for seed in range(200)]
    assert any(len(op.results) > 6 for case in cases for op in parse(case.ir).walk())
    assert any(rule.action == "dynamic" for case in cases for rule in case.target.dialects.values())


def test_a_fold_may_fail_for_its_constant():
    profile = Profile(on=frozenset({"constant", "low-constants"}), off=frozenset({"no-rollback"}))
    cases = (seeded_case("conversion", seed, profile) for seed in range(30))
    stuck = (case for case in cases if all(each.root != "hi.const" for each in case.patterns))
    assert any(call.pattern is None for case in stuck for call in run(case).trace)
