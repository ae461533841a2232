"""A float as its bit fields state it, and which such floats the library can serve."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

NAN_CODINGS = ("ieee", "all_ones", "negative_zero")
_FLOAT32_BIAS = 127


@dataclass(frozen=True)
class FloatFormat:
    sign: int  # these three count bits
    exponent: int
    mantissa: int
    bias: int
    nan: str
    infinity: bool

    def __str__(self) -> str:
        return ", ".join(f"{key}: {str(value).lower()}" for key, value in vars(self).items())

    @property
    def bits(self) -> int:
        return self.sign + self.exponent + self.mantissa

    @property
    def has_zero(self) -> bool:
        return self.mantissa > 0

    @property
    def largest(self) -> int:
        """The greatest magnitude that is no NaN, as bits. It is infinity, if there is one."""
        all_ones = (1 << self.exponent + self.mantissa) - 1
        nans = {"ieee": (1 << self.mantissa) - 1, "all_ones": 1, "negative_zero": 0}
        return all_ones - nans[self.nan]

    @property
    def greatest_exponent(self) -> int:
        return ((self.largest - self.infinity) >> self.mantissa) - self.bias

    @property
    def least_exponent(self) -> int:
        """That of the least positive value."""
        return self.has_zero - self.bias - self.mantissa

    @property
    def greatest(self) -> float:
        unit = 1 << self.mantissa
        fraction = (self.largest - self.infinity) % unit
        return math.ldexp(unit + fraction, self.greatest_exponent - self.mantissa)

    def holds(self, other: "FloatFormat") -> bool:
        """Whether each value of the other is one of its own."""
        return (
            self.sign >= other.sign
            and self.infinity >= other.infinity
            and self.mantissa >= other.mantissa
            and self.least_exponent <= other.least_exponent
            and self.greatest >= other.greatest
        )


def objection(form: FloatFormat) -> tuple[str, str] | None:
    """Why the library cannot serve a new format, after the key that is to blame."""
    return next(_objections(form), None)


def _objections(form: FloatFormat) -> Iterator[tuple[str, str]]:
    """Each test relies on the format having passed those before it."""
    if form.bits not in (8, 16):
        yield "mantissa", f"the fields add up to {form.bits} bits, and a new float has 8 or 16"
    if form.exponent == 0:
        yield "exponent", "a float needs an exponent of at least 1 bit"
    if not form.sign and form.nan != "all_ones":
        yield "nan", "a float with no sign needs 'nan: all_ones'"
    if not form.has_zero and (form.sign, form.bits, form.bias) != (0, 8, _FLOAT32_BIAS):
        yield "mantissa", "the one float with no mantissa has sign 0, exponent 8 and bias 127"
    if form.nan == "ieee" and not form.infinity:
        yield "infinity", "'nan: ieee' reserves a pattern for infinity, so 'infinity' must be true"
    if form.bias < 1 or form.greatest_exponent < 0:
        most = form.greatest_exponent + form.bias
        allowed = f"the bias must be from 1 to {most}" if most else "it needs more exponent bits"
        yield "bias", f"1.0 is not among its normal numbers; {allowed}"
    if form.greatest_exponent > _FLOAT32_BIAS:
        reach = f"2^{form.greatest_exponent}"
        yield "bias", f"it reaches {reach}, beyond float32, in which it would be computed"
    if form.least_exponent <= -_FLOAT32_BIAS and form.bias != _FLOAT32_BIAS:
        reach = f"2^{form.least_exponent}"
        yield "bias", f"it reaches {reach}; to go below float32's 2^-126 it needs float32's bias"
