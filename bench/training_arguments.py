"""The rules for the operators of training, by kernel. arguments.py takes them."""

import math
from collections.abc import Callable
from typing import Any

import torch
from inputs import Inputs, Shape

Rule = Callable[[Inputs], Any]
_GROUPS = 8
_BAG = 16  # indices in each


def _image_shape(x: Inputs) -> Shape:
    """The row's elements as a batch of images, with four times as many channels as samples."""
    channels = 2 * math.isqrt(x.rows)
    height = max(each for each in range(1, math.isqrt(x.columns) + 1) if x.columns % each == 0)
    return x.rows // channels, channels, height, x.columns // height


def _of_channels(pattern: str | None = None, seed: int = 1) -> Rule:
    """A copy, since training updates the running statistics."""
    return lambda x: x.other(_image_shape(x)[1:2], pattern, seed).clone()


def _pixel_shape(x: Inputs) -> Shape:
    batch, _, *pixels = _image_shape(x)
    return batch, *pixels


def _scalar(x: Inputs) -> torch.Tensor:
    return x.other((1,), "positive").reshape(())


_GRADIENT: dict[str, Rule] = {"grad_output": Inputs.other}
_ALL_GRADIENTS: dict[str, Rule] = {"output_mask": lambda _: [True] * 3}
_IMAGES: dict[str, Rule] = _ALL_GRADIENTS | {
    "input": lambda x: x.main(_image_shape(x)),
    "grad_out": lambda x: x.other(_image_shape(x)),
    "weight": _of_channels(),
    "bias": _of_channels(seed=2),
}
_LOSS: dict[str, Rule] = {
    "grad_output": _scalar,
    "weight": lambda _: None,
    "reduction": lambda _: 1,
    "ignore_index": lambda _: -100,
    "total_weight": _scalar,
}

BY_KERNEL: dict[str, dict[str, Rule]] = {
    "pointwise/lerp_scalar": {"weight": lambda _: 0.1},
    "pointwise/addc*": {"tensor2": lambda x: x.other(seed=2)},
    "pointwise/threshold_backward": _GRADIENT | {"threshold": lambda _: 0},
    "pointwise/hardtanh_backward": _GRADIENT | {"min_val": lambda _: -1, "max_val": lambda _: 1},
    "pointwise/leaky_relu_backward": _GRADIENT,
    "math/[gs]*_backward": _GRADIENT,
    "channel_norm/*softmax_backward": {
        "output": lambda x: x.other(pattern="unit"),
        "input_dtype": lambda x: x.dtype,
    },
    "channel_norm/batch_norm*": _IMAGES
    | dict.fromkeys(("running_mean", "save_mean"), _of_channels(seed=3))
    | dict.fromkeys(("running_var", "save_invstd"), _of_channels("positive"))
    | dict.fromkeys(("training", "train"), lambda _: True),
    "channel_norm/group_norm*": _IMAGES
    | {
        "N": lambda x: _image_shape(x)[0],
        "C": lambda x: _image_shape(x)[1],
        "HxW": lambda x: x.columns,
        "group": lambda _: _GROUPS,
        "mean": lambda x: x.other((_image_shape(x)[0], _GROUPS)),
        "rstd": lambda x: x.other((_image_shape(x)[0], _GROUPS), "positive"),
    },
    "channel_norm/layer_norm_backward": _ALL_GRADIENTS
    | {
        "mean": lambda x: x.other((x.rows, 1)),
        "rstd": lambda x: x.other((x.rows, 1), "positive"),
    },
    "embedding_bag/embedding_bag*": {
        "weight": Inputs.main,
        "offsets": lambda x: torch.arange(0, x.rows, _BAG, device=x.case.device),
    },
    "embedding_bag/embedding_backward": {
        "num_weights": lambda x: x.rows,
        "padding_idx": lambda _: -1,
    },
    "loss/nll_loss2d*": {
        "self": lambda x: x.main(_image_shape(x)),
        "target": lambda x: x.indices(_pixel_shape(x), _image_shape(x)[1]),
    },
    "loss/nll*": {"target": lambda x: x.indices((x.rows,), x.columns)},
    "loss/bce*": {"target": lambda x: x.other(pattern="unit")},
    "loss/*": _LOSS,
}
