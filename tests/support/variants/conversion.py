"""Conversion drivers that differ from the model and are correct."""

from refmodel.conversion import rewriter
from refmodel.conversion.casts import Materialization
from refmodel.conversion.cost import CostModel
from refmodel.conversion.mapping import ValueMapping, point_after
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.dialect import is_driver_cast
from refmodel.ir.core import InsertPoint
from variants.greedy import Variant


def other_ties(random):
    def ranked(cost, patterns):
        # Not by `random`: leaving out a pattern must not reorder the others.
        return sorted(patterns, key=lambda p: (cost.pattern_depth(p), -p.benefit, p.name))

    yield CostModel, "ranked", ranked


def casts_in_order(random):
    def after_other_casts(values):
        block, op = point_after(values)
        while is_driver_cast(op):
            op = op.next
        return InsertPoint(block, op)

    yield rewriter, "point_after", after_other_casts


def no_reuse(random):
    yield ValueMapping, "remember_cast", lambda mapping, _, results: mapping.targets.update(results)


def casts_at_users(random):
    def with_types(self, value, types, user):
        if found := self.mapping.lookup(value, types):
            return found
        why = Materialization("target", value, self.converter)
        return self.adapt(self.cast_inputs(value), types, InsertPoint.before(user), why, user.id)

    yield from no_reuse(random)
    yield ConversionRewriter, "with_types", with_types


OTHER_TIES = Variant("other-ties", other_ties)
CASTS_IN_ORDER = Variant("casts-in-order", casts_in_order)
NO_REUSE = Variant("no-reuse", no_reuse)
CASTS_AT_USERS = Variant("casts-at-users", casts_at_users)
ALL = [OTHER_TIES, CASTS_IN_ORDER, NO_REUSE, CASTS_AT_USERS]
