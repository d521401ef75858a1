"""Integer and float literals, as MLIR prints them. A bad literal raises `ValueError`."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from typing import NamedTuple

INTEGER_TYPE = re.compile(r"(s|u|)i([0-9]{1,8})")


class FloatFormat(NamedTuple):
    exponent_bits: int
    fraction_bits: int

    @property
    def least_exponent(self) -> int:
        """The exponent of the unit in the last place of a subnormal number."""
        return 2 - (1 << self.exponent_bits - 1) - self.fraction_bits

    @property
    def infinity(self) -> int:
        return (1 << self.exponent_bits) - 1 << self.fraction_bits

    @property
    def sign(self) -> int:
        return 1 << self.exponent_bits + self.fraction_bits

    def bits(self, number: float) -> int:
        """The bits of the nearest value to a number that is not negative."""
        if number in (0, math.inf):
            return self.infinity if number else 0
        exponent = max(math.frexp(number)[1] - 1 - self.fraction_bits, self.least_exponent)
        units = round(Fraction(number) / Fraction(2) ** exponent)
        return min((exponent - self.least_exponent << self.fraction_bits) + units, self.infinity)

    def value(self, bits: int) -> Fraction:
        steps = max((bits >> self.fraction_bits) - 1, 0)
        return (bits - (steps << self.fraction_bits)) * Fraction(2) ** (steps + self.least_exponent)


FLOATS = {
    "f16": FloatFormat(5, 10),
    "bf16": FloatFormat(8, 7),
    "f32": FloatFormat(8, 23),
    "f64": FloatFormat(11, 52),
}


def integer(literal: str, type: str) -> str:
    """A signless integer may be written unsigned, and is printed signed: 255 : i8 is -1."""
    if "." in literal:
        raise ValueError(f"the float {literal} cannot have the type {type}")
    number = int(literal, 16 if "x" in literal else 10)
    found = INTEGER_TYPE.fullmatch(type)
    sign, width = (found[1], int(found[2])) if found else ("s", 64)
    half = (1 << width) // 2
    least, limit = (0 if sign == "u" else -half), (half if sign == "s" else 1 << width)
    if not least <= number < limit:
        raise ValueError(f"{literal} is out of the range of {type}")
    if type == "i1":
        return "true" if number else "false"
    return str(number - 2 * half if not sign and number >= half else number)


def floating(literal: str, type: str) -> str:
    """Six digits if they give the value back, or else all that it needs, or else its bits."""
    format = FLOATS[type]
    if literal.startswith("0x") and int(literal, 16) < 2 * format.sign:
        negative, bits = divmod(int(literal, 16), format.sign)
    elif "." in literal:
        negative, bits = literal.startswith("-"), format.bits(abs(float(literal)))
    else:
        raise ValueError(f"a literal of {type} needs a decimal point, or is its bits in hex")
    if bits < format.infinity:
        digits, power = _decimal(format.value(bits), 6)
        text = f"{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
        if format.bits(float(text)) != bits:
            text = _in_full(format.value(bits), 2 + (format.fraction_bits + 1) * 59 // 196)
        if "." in text:
            return "-" * negative + text
    return f"0x{bits + negative * format.sign:X}"


def _in_full(value: Fraction, precision: int) -> str:
    digits, power = _decimal(value, precision)
    before_point = len(digits) + power
    if power > 3 or before_point > precision or before_point < -2:
        return f"{digits[0]}.{digits[1:] or 0}E{before_point - 1:+}"
    if power >= 0:
        return digits + "0" * power
    digits = digits.rjust(1 - power, "0")
    return f"{digits[:power]}.{digits[power:]}"


def _decimal(value: Fraction, precision: int) -> tuple[str, int]:
    """Digits and a power of ten. LLVM cuts off surplus bits before it rounds, so we do too."""
    power = 1 - value.denominator.bit_length()
    whole = value.numerator * 5**-power
    cut = max(whole.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    whole //= 10**cut
    surplus = max(len(str(whole)) - precision, 0)
    rounded = str((whole + 10**surplus // 2) // 10**surplus)
    digits = rounded.rstrip("0") or "0"
    return digits, power + cut + surplus + len(rounded) - len(digits)
