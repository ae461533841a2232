"""Pools, resampling and distances. No OpInfo sample reaches a backward, or some of the forwards, so
those borrow the samples of a function that comes down to a near relative."""

from functools import partial

import torch

from ..differences import Difference
from ..replay import same_values, theirs
from ..samples import SCHEMAS, aten

_F = "nn.functional."
_LINEAR = {1: "upsample_linear1d", 2: "upsample_bilinear2d", 3: "upsample_trilinear3d"}
_RANKS = (1, 2, 3)
_LARGE = 10_000  # elements, which only the samples of 8-bit images need


def _each_side(value, rank):
    return list(value) if isinstance(value, list | tuple) else [value] * rank


def _window(name, sample):
    """The arguments of a pool's forward overload, which are those of its Python function."""
    first, *others = (each.name for each in SCHEMAS[name].arguments)
    given = dict(zip(others, sample.args, strict=False)) | sample.kwargs
    rank = 3 if "3d" in name else 2
    if "output_size" in given:
        sizes = zip(_each_side(given["output_size"], rank), sample.input.shape[-rank:], strict=True)
        given["output_size"] = [old if new is None else new for new, old in sizes]
    defaults = {a.name: a.default.value for a in SCHEMAS[name].arguments if a.default}
    chosen = defaults | {key: given[key] for key in others if given.get(key) is not None}
    lists = {a.name for a in SCHEMAS[name].arguments if a.type.is_list}
    return {first: sample.input} | {
        key: _each_side(value, rank) if key in lists else value for key, value in chosen.items()
    }


def _gradient(shape, dtype):
    return torch.randn(shape).to(dtype)


def _pools(name, samples):
    """A max pool has a thousand samples, each a combination of a few values: some will do."""
    return [_window(name, sample) for sample in samples[:: 7 if len(samples) > 100 else 1]]


def _pool_backwards(name, samples):
    forward = name.removesuffix("_backward")
    for arguments in _pools(forward, samples):
        x = arguments["self"]
        results = aten(forward)(**arguments | {"self": x.double()})
        values, indices = results if "max" in name else (results, None)
        arguments |= {"grad_output": _gradient(values.shape, x.dtype), "indices": indices}
        yield {each.name: arguments[each.name] for each in SCHEMAS[name].arguments}


def _upsamplings(name, rank, samples):
    for sample in samples:
        x, factor = sample.input, sample.kwargs.get("scale_factor")
        if x.ndim != rank + 2 or (x.numel() > _LARGE and x.dtype != torch.uint8):
            continue
        sizes = [int(side * factor) for side in x.shape[2:]] if factor else sample.args[0]
        arguments = {
            "self": x,
            "input": x,
            "scale_factors": factor and [factor] * rank,
            "grad_output": _gradient((*x.shape[:2], *_each_side(sizes, rank)), x.dtype),
            "input_size": list(x.shape),
            "output_size": _each_side(sizes, rank),
            "align_corners": bool(sample.kwargs.get("align_corners")),
        }
        if factor and name.endswith(".vec"):
            arguments["output_size"] = None
        yield {each.name: arguments.get(each.name, factor) for each in SCHEMAS[name].arguments}


def _backwards_of(function, name):
    return (_F + function, partial(_pool_backwards, f"{name}_backward"))


_POOLS = {
    name: function
    for rank in (2, 3)
    for name, function in {
        f"avg_pool{rank}d": f"avg_pool{rank}d",
        f"_adaptive_avg_pool{rank}d": f"adaptive_avg_pool{rank}d",
        f"max_pool{rank}d_with_indices": f"max_pool{rank}d",
        f"adaptive_max_pool{rank}d": f"adaptive_max_pool{rank}d",
    }.items()
}
_UPSAMPLINGS = {
    name: (rank, mode)
    for rank in _RANKS
    for name, mode in {
        f"upsample_nearest{rank}d": "nearest",
        f"_upsample_nearest_exact{rank}d": "nearest-exact",
        _LINEAR[rank]: _LINEAR[rank].removeprefix("upsample_")[:-2],
    }.items()
}

ADAPTED = {
    **{name: (_F + function, partial(_pools, name)) for name, function in _POOLS.items()},
    **{f"{name}_backward": _backwards_of(function, name) for name, function in _POOLS.items()},
    **{
        name: (f"{_F}interpolate.{mode}", partial(_upsamplings, name, rank))
        for forward, (rank, mode) in _UPSAMPLINGS.items()
        for name in (forward, f"{forward}_backward", f"{forward}.vec")
    },
    "_cdist_forward": ("cdist", None),
    "_pdist_forward": (f"{_F}pdist", None),
}

EXACT = {name for name in (*_POOLS, *_UPSAMPLINGS) if "max" in name or "nearest" in name}


def _answer(call, change):
    """PyTorch's first result, with every tensor but the indices changed."""
    indices = call.arguments.get("indices")
    (first, *_), _ = theirs(call.map_tensors(lambda x: x if x is indices else change(x)))
    return first


def _is_near(result, exact, half_step):
    """Within a rounding, and the little that float32 may add before it."""
    is_within = (result.double() - exact).abs() <= half_step + 1e-4
    is_same = (result.double() == exact) | (result.double().isnan() & exact.isnan())
    return result.shape == exact.shape and bool((is_within | is_same).all())


def _rounds_once(call, mine, _):
    (result,) = mine
    if not result.is_floating_point() or result.itemsize > 2:
        return False
    exact, limits = _answer(call, torch.Tensor.double), torch.finfo(result.dtype)
    if result.dtype == torch.float8_e4m3fn:
        exact = exact.clamp(limits.min, limits.max)
    return _is_near(
        result, exact, exact.nan_to_num(0, 0, 0).abs().clamp(min=limits.tiny) * limits.eps / 2
    )


def _treats_parts_alike(call, mine, _):
    (result,) = mine
    return result.is_complex() and all(
        same_values(part(result), _answer(call, part), exact=False)
        for part in (torch.real, torch.imag)
    )


def _is_integer(x):
    return not (x.is_floating_point() or x.is_complex())


def _averages_as_int64(call, mine, _):
    (result,) = mine
    return _is_integer(result) and same_values(
        result, _answer(call, torch.Tensor.long).to(result.dtype)
    )


def _rounds_to_nearest(call, mine, _):
    (result,) = mine
    return _is_integer(result) and _is_near(result, _answer(call, torch.Tensor.double), 0.5 + 1e-2)


def _is_as_if_contiguous(call, mine, _):
    packed = call.map_tensors(torch.Tensor.contiguous)
    (result,) = mine
    if result.itemsize <= 2:
        return _rounds_once(packed, mine, None)
    return same_values(result, _answer(packed, torch.clone), exact=False)


_AVERAGES = ("avg_pool1d", "avg_pool2d", "avg_pool3d")
_SUMS = (
    *(name for name in ADAPTED if "_backward" in name or "avg" in name),
    *("avg_pool1d", "adaptive_avg_pool1d", *_LINEAR.values()),
)

DIFFERENCES = [
    Difference(
        "images round once",
        (*_SUMS, "grid_sampler_2d", "_cdist_forward", "_pdist_forward"),
        "Narrow floats get their coordinates, weights and sums in `float32`, and are rounded once.",
        _rounds_once,
    ),
    Difference(
        "complex images",
        _SUMS,
        "The real and the imaginary parts are each an image of their own.",
        _treats_parts_alike,
    ),
    Difference(
        "averages of integers",
        _AVERAGES,
        "The sum is exact and the quotient truncates, as PyTorch's does for `int64`.",
        _averages_as_int64,
    ),
    Difference(
        "interpolated integers",
        tuple(_LINEAR.values()),
        "The result is the nearest integer, with halves away from zero.",
        _rounds_to_nearest,
    ),
    Difference(
        "strided indices",
        ("adaptive_max_pool3d_backward",),
        "`indices` may have any integer dtype and any strides.",
        _is_as_if_contiguous,
    ),
    Difference(
        "strided points",
        ("_pdist_forward",),
        "`_pdist_forward` takes any strides.",
        _is_as_if_contiguous,
        raises=(False, True),
    ),
]
