"""The opt-in dtypes against PyTorch and ml_dtypes. No operator of this build lists them, but any
build holds them, casts to them, and reads them beside a wider dtype."""

import ml_dtypes
import numpy as np
import opweave
import pytest
import torch
from opweave.errors import UnsupportedError

FLOATS = ["float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"]
pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf support is experimental")


def every_element(name):
    if name == "complex32":
        return torch.arange(-(2**15), 2**15, dtype=torch.int16).view(torch.complex32)
    return torch.arange(256, dtype=torch.uint8).view(getattr(torch, name))


def widened(x):
    return x.to(torch.complex64 if x.is_complex() else torch.float32)


def every_threshold():
    """Each float32 whose low half is zero, which includes every tie, and its two neighbours."""
    bits = (np.arange(2**16, dtype=np.uint32) << 16)[:, None] + np.array([-1, 0, 1]).astype("u4")
    return bits.view(np.float32).ravel()


@pytest.mark.parametrize("name", [*FLOATS, "complex32"])
def test_every_element_crosses_dlpack_and_reads_as_in_pytorch(name):
    x = every_element(name)
    tensor = opweave.from_dlpack(x)
    back = torch.from_dlpack(tensor)
    assert (tensor.dtype, back.dtype, back.data_ptr()) == (name, x.dtype, x.data_ptr())
    np.testing.assert_array_equal(tensor.tolist(), widened(x).tolist())
    wide = torch.zeros_like(widened(x))
    opweave.copy_(wide, x)
    np.testing.assert_array_equal(wide.numpy(), widened(x).numpy())


@pytest.mark.parametrize("name", [*FLOATS, "complex32"])
def test_every_element_crosses_numpy_and_reads_as_in_ml_dtypes(name):
    if not hasattr(ml_dtypes, name):
        pytest.skip(f"this ml_dtypes has no {name}")
    array = every_element(name).view(torch.uint8).numpy().view(getattr(ml_dtypes, name))[::-1]
    tensor = opweave.from_dlpack(array)
    back = np.asarray(tensor)
    assert (tensor.dtype, back.dtype) == (name, array.dtype) and np.shares_memory(back, array)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(tensor.tolist(), array.astype(complex))


@pytest.mark.parametrize("source", [np.float32, np.float64])
@pytest.mark.parametrize("name", FLOATS)
def test_casts_round_as_in_pytorch_and_ml_dtypes(name, source):
    values = every_threshold()
    with np.errstate(all="ignore"):
        ours = np.asarray(opweave._to_copy(values.astype(source), dtype=name)).view(np.uint8)
        theirs = values.astype(getattr(ml_dtypes, name)).view(np.uint8)
    pytorchs = torch.from_numpy(values).to(getattr(torch, name)).view(torch.uint8)
    np.testing.assert_array_equal(ours, pytorchs.numpy())
    # For e8m0 the two differ: ml_dtypes gives NaN from zero down, and rounds subnormals to nearest.
    agreed = values >= 2.0**-126 if name == "float8_e8m0fnu" else slice(None)
    np.testing.assert_array_equal(ours[agreed], theirs[agreed])


def test_casts_to_complex32_round_each_part_as_in_pytorch():
    parts = torch.from_numpy(every_threshold())
    for x in (torch.complex(parts, parts.flip(0)), parts, torch.arange(-70_000, 70_000)):
        ours = torch.from_dlpack(opweave._to_copy(x, dtype="complex32"))
        ours, theirs = (torch.view_as_real(each).numpy() for each in (ours, x.to(torch.complex32)))
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("a", "b", "common"),
    [
        ("float8_e4m3fnuz", "float8_e5m2fnuz", "float16"),
        ("float8_e5m2fnuz", "bfloat16", "bfloat16"),
        ("float8_e8m0fnu", "float8_e4m3fn", "bfloat16"),
        ("float8_e8m0fnu", "float16", "float32"),
        ("complex32", "bfloat16", "complex64"),
        ("complex32", "float64", "complex128"),
    ],
)
def test_promotion_loses_no_value(a, b, common):
    x, y = (torch.full((3,), 2.0).to(getattr(torch, name)) for name in (a, b))
    total = opweave.add(x, y)
    assert (total.dtype, total.tolist()) == (common, [4] * 3)


def test_a_refusal_names_the_flag():
    with pytest.raises(UnsupportedError, match="put `cpu_float8_e8m0fnu: true` under kthvalue"):
        opweave.kthvalue(every_element("float8_e8m0fnu"), 1)
