"""What every kernel needs: results from PyTorch's allocator, and a call that writes them."""

import functools
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._C._dynamo import eval_frame

from .. import _core
from ..errors import Error

Layout = tuple[tuple[int, ...], tuple[int, ...]]  # sizes and strides

NUMBER_DTYPES = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.cdouble}

counts: Counter[str] = Counter()
# As opweave.call, on PyTorch's threads and stream. A call that writes its results gives None.
run = functools.partial(_core.call_as_kernel, torch.get_num_threads, counts)
run_uncounted = functools.partial(_core.call_as_kernel, torch.get_num_threads, {})
# Inductor's way to the allocator. It takes a third of the time of torch.empty.
_empty_on_cpu = torch._C._dynamo.guards._empty_strided_cpu
_DTYPES = {name: each for name, each in vars(torch).items() if isinstance(each, torch.dtype)}


def _allocate_result(
    shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, card: int
) -> Tensor:
    if card < 0:
        return _empty_on_cpu(shape, strides, _DTYPES[dtype])
    return torch.empty_strided(shape, strides, dtype=_DTYPES[dtype], device=f"cuda:{card}")


# The same, into new tensors of PyTorch's. A result that the shape rule cannot tell is Opweave's.
run_allocating = functools.partial(
    _core.call_allocating, torch.get_num_threads, counts, _allocate_result
)


class DeclinedError(Error, NotImplementedError):
    """Opweave leaves this call to PyTorch, and has changed nothing."""


def hidden_from_compile(function: Callable[..., Any]) -> Callable[..., Any]:
    """Or torch.compile would trace into it, from code that it leaves to run eagerly."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return function


@functools.lru_cache(maxsize=1024)
def contiguous(shape: tuple[int, ...]) -> Layout:
    strides = [1] * len(shape)
    for dim in reversed(range(len(shape) - 1)):
        strides[dim] = strides[dim + 1] * max(shape[dim + 1], 1)
    return tuple(shape), tuple(strides)


def allocate(layout: Layout, dtype: torch.dtype, beside: Tensor) -> Tensor:
    shape, strides = layout
    if beside.is_cpu:
        return _empty_on_cpu(shape, strides, dtype)
    return torch.empty_strided(shape, strides, dtype=dtype, device=beside.device)


def allocate_with_indices(layout: Layout, like: Tensor) -> tuple[Tensor, Tensor]:
    if like.is_cpu:  # two calls of allocate would add a tenth to a small operator's time
        shape, strides = layout
        return _empty_on_cpu(shape, strides, like.dtype), _empty_on_cpu(shape, strides, torch.int64)
    return allocate(layout, like.dtype, like), allocate(layout, torch.int64, like)


def check_out(out: Tensor, dtype: torch.dtype, device: torch.device) -> None:
    if (out.dtype, out.device) != (dtype, device):
        raise DeclinedError(f"out is {out.dtype} on {out.device}, not {dtype} on {device}")


def resize_out(out: Tensor, result: Tensor) -> Tensor:
    """By PyTorch's rule for `out=`. One that has the wrong shape takes the result's strides too."""
    if out.shape == result.shape:
        return out
    if out.numel():
        warnings.warn(
            f"An output with one or more elements was resized from {list(out.shape)} to "
            f"{list(result.shape)}. PyTorch deprecates this: call resize_(0) on it first.",
            stacklevel=1,
        )
    return out.resize_(result.shape).as_strided_(result.shape, result.stride())
