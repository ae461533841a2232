"""Digits of sums that the generated checks cannot see, since they allow a last place or more."""

import itertools
import math
from fractions import Fraction

import numpy as np
import opweave
import pytest


def narrow(values, dtype):
    return opweave._to_copy(np.asarray(values, np.float32), dtype=dtype)


def as_floats(tensor):
    return np.array(tensor.tolist())


@pytest.mark.parametrize("gap", [12, 13, 14, 15, 16, 30])
def test_a_sum_down_columns_of_bfloat16_loses_no_digit(gap):
    large, small = 255.0 * 2**gap, 129.0
    column = [large] * 7 + [small] + [-large] * 7 + [0]
    terms = narrow(np.tile(np.array(column)[:, None], (1, 70)), "bfloat16")
    assert opweave.sum(terms, [0]).tolist() == [small] * 70


@pytest.mark.parametrize(("dtype", "digits"), [("bfloat16", 8), ("float16", 11)])
@pytest.mark.parametrize("dim", [0, 1])
def test_a_running_sum_of_a_narrow_float_is_rounded_once(dtype, digits, dim):
    """The third sum is just above a tie, and float32 would round it to the tie."""
    row = [1024, 2.0 ** (10 - digits), 2.0**-20] + [0] * 38
    terms = np.tile(row, (41, 1))
    sums = as_floats(opweave.cumsum(narrow(terms if dim else terms.T.copy(), dtype), dim))
    expected = [1024, 1024] + [1024 + 2.0 ** (11 - digits)] * 39
    assert (sums if dim else sums.T).tolist() == [expected] * 41


@pytest.mark.parametrize("rows", [1, 11])
def test_running_sums_of_float64_keep_what_additions_round_off(rows):
    terms = np.random.default_rng(0).standard_normal((rows, 301))
    expected = [[float(s) for s in itertools.accumulate(map(Fraction, row))] for row in terms]
    assert opweave.cumsum(terms, 1).tolist() == expected


@pytest.mark.parametrize("dim", [0, 1])
def test_sums_of_float64_survive_cancellation(dim):
    terms = np.random.default_rng(1).standard_normal((45, 45))
    terms[3, :] += 2.0**20
    terms[:, 5] += 2.0**20
    terms[40, :] -= 2.0**20
    terms[:, 38] -= 2.0**20
    expected = [math.fsum(each) for each in (terms if dim else terms.T)]
    assert opweave.sum(terms, [dim]).tolist() == expected


def with_cancelling_pair(terms, size):
    terms[:, 48], terms[:, -16 - terms.shape[1] % 16] = size, -size
    return terms


def with_an_accumulator_at_zero(terms):
    """The first terms set the scale to 1/512, so the large one undoes a bias of 3."""
    terms[:, :32], terms[:, 32::16], terms[:, 48] = 1, 0, -3 * 512 - 2
    return terms


LONG_ROWS = {
    "signed": lambda terms: terms,
    "positive": np.abs,
    "growing": lambda terms: terms * 1.002 ** np.arange(terms.shape[1]),
    "shrinking": lambda terms: terms * 0.99 ** np.arange(terms.shape[1]),
    "zeros first": lambda terms: terms * (np.arange(terms.shape[1]) > 40),
    "tiny": lambda terms: terms * 2.0**-850,
    "huge": lambda terms: terms * 2.0**850,
    "a pair that cancels": lambda terms: with_cancelling_pair(terms, 2.0**30),
    "a pair that dips": lambda terms: with_cancelling_pair(terms, -700.1),
    "an accumulator at zero": with_an_accumulator_at_zero,
}


@pytest.mark.parametrize("length", [255, 256, 259, 1001, 2047, 2048, 5003])
@pytest.mark.parametrize("pattern", LONG_ROWS)
@pytest.mark.parametrize("name", ["sum", "nansum"])
def test_sums_of_long_rows_of_float64_are_within_their_bound(name, pattern, length):
    """Two last terms take the sum away, so that what is left is all error."""
    rng = np.random.default_rng(length)
    terms = LONG_ROWS[pattern](rng.standard_normal((5, length)))
    for place in (-2, -1):
        terms[:, place] = [-math.fsum(row[:place]) for row in terms]
    given = terms
    if name == "nansum":
        given = np.insert(terms, [0, 100, 100, length], np.nan, axis=1)
    for found, row in zip(getattr(opweave, name)(given, [1]).tolist(), terms, strict=True):
        assert abs(found - math.fsum(row)) <= 2 * (length * 2.0**-53) ** 2 * np.abs(row).sum()


@pytest.mark.parametrize("length", [256, 1001, 5003])
@pytest.mark.parametrize("pattern", ["signed", "a pair that dips", "an accumulator at zero"])
def test_long_rows_of_float64_are_rounded_once(pattern, length):
    terms = LONG_ROWS[pattern](np.random.default_rng(length).standard_normal((50, length)))
    assert opweave.sum(terms, [1]).tolist() == [math.fsum(row) for row in terms]


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
@pytest.mark.parametrize("shape", [(64, 64), (41, 70), (9, 333)])
@pytest.mark.parametrize("dim", [0, 1])
def test_nansum_drops_nans_of_either_sign_and_keeps_infinities(dtype, shape, dim):
    terms = np.random.default_rng(2).choice([-1, 0, 1, np.nan, -np.nan], shape)
    terms[3, 5] = -np.inf
    assert opweave.nansum(narrow(terms, dtype), [dim]).tolist() == np.nansum(terms, dim).tolist()
