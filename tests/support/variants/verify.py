"""Verifiers that differ from the model and are correct."""

from refmodel.ir.verifier import Verifier
from variants import Variant


class TrustingSuccessors(Verifier):
    """It skips a rule that no case can break, as text names only blocks of the op's region."""

    def check_structure(self, op):
        return [fault for fault in super().check_structure(op) if fault.rule != "foreign-successor"]


class LastFault(Verifier):
    def verify(self, top):
        return [fault for stage in self.stages(top) for fault in stage][::-1]


TRUSTING_SUCCESSORS = Variant("accepts-foreign-successor", TrustingSuccessors)
ALL = [TRUSTING_SUCCESSORS, Variant("last-fault", LastFault)]
