"""Verifiers that differ from the model and are correct."""

from refmodel.ir import verifier
from variants.greedy import Variant


def trusting_successors(random):
    """It skips a rule that no case can break, as text names only blocks of the op's region."""
    check = verifier.check_structure

    def check_structure(op):
        return [fault for fault in check(op) if fault.rule != "foreign-successor"]

    yield verifier, "check_structure", check_structure


TRUSTING_SUCCESSORS = Variant("accepts-foreign-successor", trusting_successors)
