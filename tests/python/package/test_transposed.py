"""Inputs that lie across one another, at sizes of many tiles."""

import numpy as np
import opweave
import pytest

SHAPES = [(70, 333), (333, 70), (33, 2100)]


def whole_numbers(shape, dtype, seed):
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int32"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("broadcast", [0, 1, 2])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_broadcast_operand_beside_a_transposed_one(dtype, shape, broadcast, axis):
    operands = [whole_numbers(shape, dtype, 0), np.asfortranarray(whole_numbers(shape, dtype, 1))]
    operands.insert(broadcast, whole_numbers(shape, dtype, 2).take([0], axis))
    x, y, z = operands
    assert np.array_equal(np.from_dlpack(opweave.addcmul(x, y, z, value=2)), x + 2 * y * z)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_summed_loss_of_an_input_with_gaps(shape, order):
    x = np.asfortranarray(whole_numbers((shape[0] + 1, shape[1]), "float64", 0))[1:]
    target = np.asarray(whole_numbers(shape, "float64", 1), order=order)
    assert opweave.mse_loss(x, target, 2).tolist() == ((x - target) ** 2).sum()


@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-3), ("float64", 1e-11)])
@pytest.mark.parametrize("shape", [(100, 19), (64, 32)])
def test_real_transforms_down_columns(dtype, error, shape):
    x = whole_numbers(shape, dtype, 0)
    spectrum = opweave._fft_r2c(x, [0], 0, True)
    assert np.abs(np.from_dlpack(spectrum) - np.fft.rfft(x.astype("float64"), axis=0)).max() < error
    assert np.abs(np.from_dlpack(opweave._fft_c2r(spectrum, [0], 2, shape[0])) - x).max() < error
