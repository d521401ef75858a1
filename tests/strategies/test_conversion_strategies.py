from refmodel.conversion.target import ConversionTarget
from refmodel.ir.core import Operation
from strategies import Profile, seeded_case
from strategies.conversion.patterns import DEAD_END


def test_no_rule_for_unknown_ops_makes_a_decoys_dead_end_legal():
    for seed in range(40):
        case = seeded_case("conversion", seed, Profile(on=frozenset({"unknown-rule"})))
        assert case.target.unknown
        assert not ConversionTarget(case).is_legal(Operation(DEAD_END))
