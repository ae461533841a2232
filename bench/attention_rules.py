"""The arguments of the attention rows, and PyTorch's nearest calls to the fused operators."""

from collections.abc import Callable
from typing import Any

import torch
from inputs import Inputs

_HEADS, _HEAD_SIZE = 4, 64


def _shape(x: Inputs) -> tuple[int, ...]:
    return 1, _HEADS, x.rows // 2, _HEAD_SIZE


def _inputs(x: Inputs) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    return x.main(_shape(x)), x.other(_shape(x)), x.other(_shape(x), seed=2)


def _fused(name: str) -> Any:
    return getattr(torch.ops.aten, f"_scaled_dot_product_{name}").default


def _adjacent(x: torch.Tensor) -> torch.Tensor:
    """PyTorch's fused kernels take no other layout, and on a CPU do not check."""
    return x if x.stride(-1) == 1 else x.contiguous()


def forward(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_: Any, **__: Any) -> Any:
    if query.is_cpu:
        return _fused("flash_attention_for_cpu")(_adjacent(query), key, value)
    return _fused("efficient_attention")(_adjacent(query), key, value, None, True)[:2]


def backward(grad_out: torch.Tensor, query: torch.Tensor, *others: Any, **_: Any) -> Any:
    key, value, output, logsumexp = others[:4]
    inputs = grad_out, _adjacent(query), key, value
    if query.is_cpu:
        return _fused("flash_attention_for_cpu_backward")(*inputs, output, logsumexp, 0.0, False)
    seed = torch.zeros((), dtype=torch.int64)
    saved = output, logsumexp, seed, seed
    return _fused("efficient_attention_backward")(*inputs, None, *saved, 0.0, [True] * 4)[:3]


def _saved(x: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
    wide = torch.promote_types(x.dtype, torch.float32)
    query, key, value = (each.to(wide) for each in _inputs(x))
    scores = query @ key.mT / _HEAD_SIZE**0.5
    return (scores.softmax(-1) @ value).to(x.dtype), scores.logsumexp(-1)


RULES: dict[str, Callable[[Inputs], Any]] = {
    "query": lambda x: _inputs(x)[0],
    "key": lambda x: _inputs(x)[1],
    "value": lambda x: _inputs(x)[2],
    "grad_out": lambda x: x.other(_shape(x), seed=3),
    "output": lambda x: _saved(x)[0],
    "logsumexp": lambda x: _saved(x)[1],
    "dropout_p": lambda _: 0.0,
    "is_causal": lambda _: False,
}
