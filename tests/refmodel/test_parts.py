"""Overrides compose, and the checks are overrides that a run may leave out."""

import pytest

import refmodel
from conversion_kit import case
from refmodel.conversion.immediate import ImmediateRewriter
from refmodel.conversion.mapping import ValueMapping
from refmodel.conversion.rewriter import ConversionRewriter
from refmodel.conversion.rollback import RollbackRewriter
from refmodel.patterns.language import Pattern
from refmodel.rewriting.parts import Parts
from refmodel.run import RELEASE


class OfBoth(ConversionRewriter): ...


class OfOne(RollbackRewriter): ...


def test_an_override_applies_to_each_part_that_derives_from_its_base():
    parts = Parts(OfBoth).overridden(OfOne)
    assert parts[RollbackRewriter].__mro__[1:4] == (OfOne, OfBoth, RollbackRewriter)
    assert parts[ImmediateRewriter].__mro__[1:3] == (OfBoth, ImmediateRewriter)
    assert parts[ValueMapping] is ValueMapping


def test_a_release_build_checks_no_precondition():
    idle = case('"hi.op"() : () -> ()', Pattern("idle", "hi.op"))
    with pytest.raises(refmodel.MisuseError, match="must replace or modify its root"):
        refmodel.run(idle)
    assert [attempt.result for attempt in refmodel.run(idle, RELEASE).trace] == ["applied"]
