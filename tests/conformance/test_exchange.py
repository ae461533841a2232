"""PyTorch's tensors and argument objects."""

import opweave
import pytest
import torch
from opweave.errors import ExchangeError

from .samples import DTYPES


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_round_trip_shares_memory(dtype):
    x = torch.arange(12).to(dtype).view(3, 4)[1:, ::2]
    tensor = opweave.from_dlpack(x)
    assert (f"torch.{tensor.dtype}", tensor.tolist()) == (str(dtype), x.tolist())
    for back in (torch.from_dlpack(tensor), torch.from_dlpack(tensor.__dlpack__())):
        assert (back.dtype, back.data_ptr(), back.stride()) == (dtype, x.data_ptr(), x.stride())


def test_negative_strides_reach_pytorch_as_a_copy():
    backward = opweave.from_dlpack(torch.arange(3).numpy()[::-1])
    assert torch.from_dlpack(backward).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    "x",
    [
        torch.ones(2, requires_grad=True),
        torch.ones(2, dtype=torch.complex64).conj(),
        torch.ones(2, dtype=torch.complex64).conj().imag,
        torch.ones(2).to_sparse(),
        torch.ones(2, device="meta"),
    ],
    ids=["gradient", "conjugate", "negated", "sparse", "meta"],
)
def test_a_tensor_that_is_not_just_its_memory_is_refused(x):
    with pytest.raises(ExchangeError, match="clone: self: "):
        opweave.clone(x)


def test_pytorchs_argument_objects():
    x = torch.ones(2, 3, 4, 5)
    options = {"dtype": torch.half, "device": x.device, "memory_format": torch.channels_last}
    result = opweave._to_copy(x, **options)
    assert (result.dtype, result.strides) == ("float16", x.to(**options).stride())
    assert opweave.view(x, x.shape[::-1]).shape == (5, 4, 3, 2)
