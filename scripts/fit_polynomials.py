"""Derives the coefficients of the float32 polynomials in kernels/math, and prints them as C.

Each is a minimax fit by Remez's exchange. The coefficients are rounded to float32 from the constant
term up, and the rest are fitted again after each, so that they make up for its rounding.
"""

import itertools
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

GRID_POINTS = 600
EXCHANGES = 12

# Just over 1/2: gelu's bell halves whenever a^2 grows by twice OWK_LN2_HIGH.
BELL_RATE = math.log(2) / (2 * float.fromhex("0x1.62e4p-1"))


@dataclass(frozen=True)
class Fit:
    """P(v) approximates target(v) from low to high. weight(v) makes its error the result's."""

    name: str
    terms: int
    low: float
    high: float
    target: Callable[[float], float]
    weight: Callable[[float], float]


def exp_remainder(r: float) -> float:
    """(e^r - 1 - r) / r^2, by its series, which does not cancel."""
    return sum(r**k / math.factorial(k + 2) for k in range(20))


def gelu_factor(u: float) -> float:
    """(a + 4) Phi(-a) over the bell, where u = a / (a + 4) - 1 / 2."""
    a = 4 * (0.5 + u) / (0.5 - u)
    return (a + 4) * math.erfc(a / math.sqrt(2)) / 2 * math.exp(a * a * BELL_RATE)


FITS = [
    Fit("exp", 5, -0.3467, 0.3467, exp_remainder, lambda r: r * r / math.exp(r)),
    Fit("expm1", 6, -0.3467, 0.3467, exp_remainder, lambda r: r * r / abs(math.expm1(r))),
    Fit(
        "log",
        8,
        math.sqrt(0.5) - 1,
        math.sqrt(2) - 1,
        lambda f: (math.log1p(f) - f + f * f / 2) / f**3,
        lambda f: f**3 / math.log1p(f),
    ),
    Fit(
        "tanh",
        5,
        0,
        0.625**2,
        lambda s: (math.tanh(s**0.5) / s**0.5 - 1) / s,
        lambda s: s**1.5 / math.tanh(s**0.5),
    ),
    Fit(
        "erf, near zero",
        7,
        0,
        1,
        lambda s: math.erf(s**0.5) / s**0.5 - 1,
        lambda s: s**0.5 / math.erf(s**0.5),
    ),
    Fit(
        "erf, far from zero",
        7,
        0,
        3,
        lambda d: math.log(math.erfc(1 + d)),
        lambda d: math.erfc(1 + d),
    ),
    Fit(
        "gelu's bell",
        6,
        -0.6934,
        0.6934,
        lambda r: math.expm1(-BELL_RATE * r) / r,
        lambda r: abs(r) * math.exp(BELL_RATE * r),
    ),
    # Beyond 13.5, gelu is subnormal and needs few bits.
    Fit("gelu", 9, -0.5, 13.5 / 17.5 - 0.5, gelu_factor, lambda u: 1 / gelu_factor(u)),
]


def to_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def solve(rows: list[list[float]]) -> list[float]:
    """Gauss-Jordan elimination of an augmented matrix."""
    for column in range(len(rows)):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = [value / rows[column][column] for value in rows[column]]
        rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[-1] for row in rows]


def error_at(fit: Fit, coefficients: Sequence[float], v: float) -> float:
    return (math.fsum(c * v**k for k, c in enumerate(coefficients)) - fit.target(v)) * fit.weight(v)


def drop_least(peaks: list[tuple[float, float]], may_drop_two: bool) -> None:
    """Drops one peak at an end, or two neighbours, so that the rest still alternate in sign."""
    least = peaks.index(min(peaks))
    if may_drop_two and 0 < least < len(peaks) - 1:
        first = least - 1 if peaks[least - 1] < peaks[least + 1] else least
        del peaks[first : first + 2]
    else:
        del peaks[0 if peaks[0] < peaks[-1] else -1]


def complete(fit: Fit, fixed: list[float], grid: list[float]) -> list[float]:
    """The best polynomial that starts with the coefficients `fixed`."""
    powers = range(len(fixed), fit.terms)
    count = len(powers) + 1

    def side(v: float) -> float:
        """The free terms share a factor v^len(fixed), whose sign is no part of the alternation."""
        return math.copysign(1, v) ** len(fixed)

    nodes = [grid[(2 * i + 1) * len(grid) // (2 * count + 1)] for i in range(count)]
    tried = []
    for _ in range(EXCHANGES):
        rows = [
            [*(v**k * fit.weight(v) for k in powers), side(v) * (-1) ** i, -error_at(fit, fixed, v)]
            for i, v in enumerate(nodes)
        ]
        coefficients = fixed + solve(rows)[:-1]
        errors = [(error_at(fit, coefficients, v) * side(v), v) for v in grid]
        lobes = itertools.groupby(errors, key=lambda error: error[0] > 0)
        peaks = [max((abs(error), v) for error, v in lobe) for _, lobe in lobes]
        tried.append((max(peaks), coefficients))
        while len(peaks) > count:
            drop_least(peaks, may_drop_two=len(peaks) > count + 1)
        if len(peaks) < count or nodes == [v for _, v in peaks]:
            break
        nodes = [v for _, v in peaks]
    return min(tried)[1]


def main() -> None:
    for fit in FITS:
        angles = (math.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS))
        grid = [fit.low + (fit.high - fit.low) * (1 - math.cos(angle)) / 2 for angle in angles]
        fixed: list[float] = []
        for k in range(fit.terms):
            fixed.append(to_float32(complete(fit, fixed, grid)[k]))
        worst = max(abs(error_at(fit, fixed, v)) for v in grid)
        print(f"/* {fit.name}: off by at most {worst * 2**24:.3f} * 2^-24 */")
        print("{" + ", ".join(f"{c:.8e}F" for c in fixed) + "}")


if __name__ == "__main__":
    main()
