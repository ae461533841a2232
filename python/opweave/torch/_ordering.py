"""The kernels of the selections, sorts and searches, with PyTorch's parameters and layouts.

Opweave checks the arguments. If it objects, PyTorch gets the call, and words the error.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._registry import schemas
from ._calls import (
    NUMBER_DTYPES,
    DeclinedError,
    Layout,
    allocate,
    allocate_with_indices,
    check_out,
    contiguous,
    resize_out,
    run,
)

_Pair = tuple[Tensor, Tensor]
_SCALAR = contiguous(())
_HAS_UNSORTED_TOPK = "topk_unsorted" in schemas()
_SEARCHED_BY_PYTORCH = {
    *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
}


@functools.lru_cache(maxsize=1024)
def _selected(shape: tuple[int, ...], dim: int, count: int, keepdim: bool) -> Layout:
    """With `count` elements left along `dim`."""
    if not shape:
        return _SCALAR
    dim %= len(shape)
    if not 0 <= count <= shape[dim]:
        raise DeclinedError(f"a slice of {shape[dim]} elements does not have {count}")
    return contiguous((*shape[:dim], *([count] if keepdim else []), *shape[dim + 1 :]))


def _targets(layout: Layout, x: Tensor, out: dict[str, Tensor]) -> _Pair:
    """Where to write the values and indices. An `out` is resized only once the call is done."""
    if out:
        values, indices = out["values"], out["indices"]
        if values.shape == indices.shape == layout[0]:
            return values, indices
        check_out(values, x.dtype, x.device)
        check_out(indices, torch.int64, x.device)
        if torch._C._is_alias_of(values, x) or torch._C._is_alias_of(indices, x):
            raise DeclinedError("out shares memory with the input")
    return allocate_with_indices(layout, x)


def _delivered(results: _Pair, out: dict[str, Tensor]) -> _Pair:
    if results[0] is out["values"]:
        return results
    return _copy_out(out["values"], results[0]), _copy_out(out["indices"], results[1])


def _copy_out(out: Tensor, result: Tensor) -> Tensor:
    return resize_out(out, result).copy_(result)


def _median_of_all(name: str, x: Tensor) -> Tensor:
    result = allocate(_SCALAR, x.dtype, x)
    run(name, x, out=result)
    return result


def _one_of_each_slice(
    name: str, x: Tensor, dim: int = -1, keepdim: bool = False, **out: Tensor
) -> _Pair:
    results = _targets(_selected(x.shape, dim, 1, keepdim), x, out)
    run(name, x, dim, keepdim, out=results)
    return _delivered(results, out) if out else results


def kthvalue(x: Tensor, k: int, dim: int = -1, keepdim: bool = False, **out: Tensor) -> _Pair:
    results = _targets(_selected(x.shape, dim, 1, keepdim), x, out)
    run("kthvalue", x, k, dim, keepdim, out=results)
    return _delivered(results, out) if out else results


def _is_quicker_unsorted(x: Tensor, k: int, dim: int) -> bool:
    """A few of many, and short slices, are sorted in less time than a selection takes."""
    shape = x.shape
    length = shape[dim] if -len(shape) <= dim < len(shape) else 0
    return _HAS_UNSORTED_TOPK and (k == length or 8 * k > length > 32)


def _topk(
    x: Tensor, k: int, dim: int = -1, largest: bool = True, is_sorted: bool = True, **out: Tensor
) -> _Pair:
    results = _targets(_selected(x.shape, dim, k, True), x, out)
    if is_sorted or not _is_quicker_unsorted(x, k, dim):
        run("topk", x, k, dim, largest, out=results)
    else:
        run("topk_unsorted", x, k, dim, largest, out=results)
    return _delivered(results, out) if out else results


def sort(
    x: Tensor, *, stable: bool | None = True, dim: int = -1, descending: bool = False, **out: Tensor
) -> _Pair:
    """The results are dense, with their dimensions in the order that the input's have in memory."""
    if x.is_contiguous():
        results = _targets(contiguous(x.shape), x, out)
    else:
        results = _targets((tuple(x.shape), torch.empty_like(x).stride()), x, out)
    run("sort.stable", x, stable=stable, dim=dim, descending=descending, out=results)
    return _delivered(results, out) if out else results


def _promoted(sequence: Tensor, sought: Tensor | float) -> _Pair:
    """To the dtype in which PyTorch compares them. Where it cannot, Opweave compares exactly."""
    try:
        common = torch.result_type(sequence, sought)
    except RuntimeError:
        common = None
    if not isinstance(sought, Tensor):
        is_unsigned = isinstance(sought, int) and sought >= 2**63
        dtype = torch.uint64 if is_unsigned else NUMBER_DTYPES[type(sought)]
        sought = torch.scalar_tensor(sought, dtype=dtype, device=sequence.device)
    if common in _SEARCHED_BY_PYTORCH:
        return sequence.to(common), sought.to(common)
    return sequence, sought


def _searchsorted(
    sequence: Tensor, sought: Any, out: Tensor | None = None, **options: Any
) -> Tensor:
    if (sorter := options.get("sorter")) is not None and sorter.dtype is not torch.int64:
        raise DeclinedError("PyTorch takes only an int64 sorter")
    if getattr(sought, "dtype", None) is not sequence.dtype:
        sequence, sought = _promoted(sequence, sought)
    shape, dtype = sought.shape, torch.int32 if options.get("out_int32") else torch.int64
    if out is not None:
        check_out(out, dtype, sought.device)
    fits = out is not None and out.shape == shape
    result = out if fits else allocate(contiguous(shape), dtype, sought)
    if options:
        run("searchsorted.Tensor", sequence, sought, out=result, **options)
    else:  # which builds no dict
        run("searchsorted.Tensor", sequence, sought, out=result)
    return result if out is None or fits else _copy_out(out, result)


_median_dim = functools.partial(_one_of_each_slice, "median.dim")
_nanmedian_dim = functools.partial(_one_of_each_slice, "nanmedian.dim")
_mode = functools.partial(_one_of_each_slice, "mode")

# Under each of ATen's overloads, the one of Opweave that serves it, and the kernel. ATen makes the
# others of these: sort, argsort and msort call sort.stable.
KERNELS: dict[str, tuple[str, Callable[..., Any]]] = {
    "median": ("median", functools.partial(_median_of_all, "median")),
    "median.dim": ("median.dim", _median_dim),
    "median.dim_values": ("median.dim", _median_dim),
    "nanmedian": ("nanmedian", functools.partial(_median_of_all, "nanmedian")),
    "nanmedian.dim": ("nanmedian.dim", _nanmedian_dim),
    "nanmedian.dim_values": ("nanmedian.dim", _nanmedian_dim),
    "mode": ("mode", _mode),
    "mode.values": ("mode", _mode),
    "kthvalue": ("kthvalue", kthvalue),
    "kthvalue.values": ("kthvalue", kthvalue),
    "topk": ("topk", _topk),
    "topk.values": ("topk", _topk),
    "sort.stable": ("sort.stable", sort),
    "sort.values_stable": ("sort.stable", sort),
    "searchsorted.Tensor": ("searchsorted.Tensor", _searchsorted),
    "searchsorted.Tensor_out": ("searchsorted.Tensor", _searchsorted),
    "searchsorted.Scalar": ("searchsorted.Tensor", _searchsorted),
    "searchsorted.Scalar_out": ("searchsorted.Tensor", _searchsorted),
}
