"""Checks on the case, not on the driver. Each is an override that a run may leave out."""

from refmodel.checks import greedy
from refmodel.checks.fuel import MeteredLegalizer
from refmodel.checks.misuse import CheckedConversion, CheckedConversionRewrite, CheckedRewrite

FUEL: tuple[type, ...] = (MeteredLegalizer, *greedy.FUEL)
MISUSE: tuple[type, ...] = (
    CheckedRewrite,
    CheckedConversionRewrite,
    CheckedConversion,
    *greedy.MISUSE,
)
