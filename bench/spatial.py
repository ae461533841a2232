"""Arguments for the pools, resampling and distances: images of about the row's size, with the
windows and factors that models use most."""

import math
from collections.abc import Callable
from typing import Any

import torch
from inputs import Inputs, Shape

_BATCH = 2
_KERNEL, _STRIDE, _PADDING = 3, 2, 1  # ResNet's pool
_ADAPTED_SIDE = 7
_FACTOR = 2
_COORDINATES = 64  # of each point of a distance


def _rank(x: Inputs) -> int:
    return next(rank for rank in (1, 2, 3) if f"{rank}d" in x.case.operator)


def _images(x: Inputs) -> Shape:
    rank = _rank(x)
    planes = x.rows if rank == 1 else x.rows // 16
    side = round((x.rows * x.columns / planes) ** (1 / rank) / _FACTOR) * _FACTOR
    return (_BATCH, planes // _BATCH, *[side] * rank)


def _with_side(x: Inputs, side: Callable[[int], int]) -> Shape:
    batch, channels, *sides = _images(x)
    return (batch, channels, *map(side, sides))


def _pooled(x: Inputs) -> Shape:
    if "adaptive" in x.case.operator:
        return _with_side(x, lambda _: _ADAPTED_SIDE)
    return _with_side(x, lambda side: (side + 2 * _PADDING - _KERNEL) // _STRIDE + 1)


def _before_upsampling(x: Inputs) -> Shape:
    return _with_side(x, lambda side: side // _FACTOR)


def _indices(x: Inputs) -> torch.Tensor:
    forward = getattr(torch.ops.aten, x.case.operator.removesuffix("_backward"))
    options = [_pooled(x)[2:]] if "adaptive" in x.case.operator else [_KERNEL, _STRIDE, _PADDING]
    indices: torch.Tensor = forward(x.other(_images(x)), *options)[1]
    return indices


def _each_side(value: int) -> Callable[[Inputs], list[int]]:
    return lambda x: [value] * _rank(x)


def _rotation(x: Inputs) -> torch.Tensor:
    """By a tenth of a turn, which leaves the corners outside the image."""
    cos, sin = math.cos(math.tau / 10), math.sin(math.tau / 10)
    matrices = torch.tensor([[[cos, -sin, 0], [sin, cos, 0]]] * _BATCH, device=x.case.device)
    grid = torch.nn.functional.affine_grid(matrices, list(_images(x)), align_corners=False)
    return grid.to(x.dtype)


RULES: dict[str, dict[str, Callable[[Inputs], Any]]] = {
    "pool/*_backward": {
        "grad_output": lambda x: x.main(_pooled(x)),
        "self": lambda x: x.other(_images(x)),
        "dilation": _each_side(1),
        "indices": _indices,
    },
    "pool/*": {
        "self": lambda x: x.main(_images(x)),
        "kernel_size": _each_side(_KERNEL),
        "stride": _each_side(_STRIDE),
        "padding": _each_side(_PADDING),
        "output_size": lambda x: list(_pooled(x)[2:]),
    },
    "upsample/*": {
        "self": lambda x: x.main(_before_upsampling(x)),
        "input": lambda x: x.main(_before_upsampling(x)),
        "grad_output": lambda x: x.main(_images(x)),
        "input_size": lambda x: list(_before_upsampling(x)),
        "output_size": lambda x: list(_images(x)[2:]),
    },
    "grid/*": {
        "input": lambda x: x.main(_images(x)),
        "grid": _rotation,
        "interpolation_mode": lambda _: 0,
        "padding_mode": lambda _: 0,
    },
    "distance/*": {
        "x1": lambda x: x.main((x.rows, _COORDINATES)),
        "x2": lambda x: x.other((x.columns, _COORDINATES)),
        "self": lambda x: x.main((x.rows, _COORDINATES)),
        "p": lambda _: 2.0,
    },
}
