"""Conversion drivers that differ from the model and are correct."""

from refmodel.conversion.casts import Casts, Materialization
from refmodel.conversion.cost import CostModel
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import InsertPoint
from variants import Variant


class TiesByName(CostModel):
    def ranked(self, patterns):
        return super().ranked(sorted(patterns, key=lambda pattern: pattern.name))


class CastsInOrder(Casts):
    def point_after(self, values):
        block, op = super().point_after(values)
        while is_driver_cast(op):
            op = op.next
        return InsertPoint(block, op)


class NoReuse(ValueMapping):
    def remember_cast(self, inputs, results):
        self.targets.update(results)


class CastsAtUsers(ConversionRewriter):
    def with_types(self, value, types, user):
        if found := self.mapping.lookup(value, types):
            return found
        why = Materialization("target", value, self.converter)
        return self.adapt(self.cast_inputs(value), types, InsertPoint.before(user), why, user.id)


ALL = [
    Variant("other-ties", TiesByName),
    Variant("casts-in-order", CastsInOrder),
    Variant("no-reuse", NoReuse),
    Variant("casts-at-users", NoReuse, CastsAtUsers),
]
