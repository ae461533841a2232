"""PyTorch's nearest call to each operator that is Opweave's own."""

from collections.abc import Callable
from typing import Any

import attention_rules
import torch
from filter_suite import by_unfolding
from sampling_suite import by_sorting


def _masked_median(x: torch.Tensor, **options: Any) -> torch.Tensor:
    """PyTorch's takes only floats."""
    floats = x if x.is_floating_point() else x.double()
    return torch.masked.median(floats, -1, **options).to(x.dtype)


def _quantiles(function: Callable[..., torch.Tensor], x: torch.Tensor, q: Any) -> torch.Tensor:
    """PyTorch's take only float32 and float64."""
    wide = x if x.dtype == torch.float32 else x.double()
    values = function(wide, torch.as_tensor(q, dtype=wide.dtype, device=x.device), -1)
    return values.to(x.dtype) if x.is_floating_point() else values


def _nanquantiles(x: torch.Tensor, q: Any) -> tuple[torch.Tensor, torch.Tensor]:
    return _quantiles(torch.nanquantile, x, q), (~x.isnan()).sum(-1)


def _between(values: torch.Tensor, starts: torch.Tensor, ranks: torch.Tensor) -> torch.Tensor:
    """At fractional ranks, which count from places in row-major order."""
    flat = values.flatten()
    lower, upper = (flat[starts + each.long()].double() for each in (ranks, ranks.ceil()))
    return lower.lerp(upper, ranks.frac()).to(
        values.dtype if values.is_floating_point() else torch.float64
    )


def _rolling_quantile(x: torch.Tensor, window: int, q: float) -> torch.Tensor:
    """With a min_count of 1, and no NaN. The padding sorts last."""
    padded = torch.nn.functional.pad(x, (window - 1, 0), value=x.max().item())
    sizes = torch.arange(1, x.shape[-1] + 1, device=x.device).clamp(max=window)
    starts = window * torch.arange(x.numel(), device=x.device).view(x.shape)
    return _between(padded.unfold(-1, window, 1).sort().values, starts, q * (sizes - 1).double())


def group_quantile(x: torch.Tensor, labels: torch.Tensor, q: Any) -> torch.Tensor:
    """By two sorts, for groups that are not empty and hold no NaN."""
    values, order = x.flatten().sort()
    grouped = values[labels.flatten()[order].argsort(stable=True)]
    sizes = labels.flatten().bincount()
    fractions = torch.as_tensor(q, dtype=torch.float64, device=x.device).unsqueeze(-1)
    return _between(grouped, sizes.cumsum(0) - sizes, fractions * (sizes - 1))


def _nanmedian(x: torch.Tensor) -> torch.Tensor:
    """The mean of the two middles, in a dimension that it keeps."""
    return torch.nanquantile(x, 0.5, -1, keepdim=True, interpolation="midpoint")


def _deviation(x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    floats = (x if x.is_floating_point() else x.double()).masked_fill(~mask, torch.nan)
    wide = floats.dtype if floats.itemsize >= 4 else torch.float32
    distances = (floats - _nanmedian(floats.to(wide)).to(floats.dtype)).abs()
    return _nanmedian(distances.to(wide)).squeeze(-1).to(floats.dtype)


def _clipped_stats(x: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
    kept = x.double().masked_fill(~mask, torch.nan)
    for rounds in range(6):
        mean, median = kept.nanmean(-1, keepdim=True), _nanmedian(kept)
        std = (kept - mean).square().nanmean(-1, keepdim=True).sqrt()
        is_outlier = (kept - median).abs() > 3 * std
        if rounds == 5 or not is_outlier.any():
            break
        kept = kept.masked_fill(is_outlier, torch.nan)
    dtype, counts = x.dtype if x.is_floating_point() else torch.float64, (~kept.isnan()).sum(-1)
    values = (each.squeeze(-1).to(dtype) for each in (mean, median, std))
    return *values, counts, mask.sum(-1) - counts


def _numpy_unique(x: torch.Tensor, dim: None) -> tuple[torch.Tensor, ...]:
    return torch.unique(x), *[x.new_empty(0, dtype=torch.int64)] * 3


def _numpy_histogram(x: torch.Tensor, bins: torch.Tensor, weight: None) -> torch.Tensor:
    """PyTorch's takes only float32 and float64."""
    dtype = x.dtype if x.dtype == torch.float32 else torch.float64
    return torch.histogram(x.to(dtype), bins.to(dtype)).hist.long()


def _scaled_product(x: torch.Tensor, weight: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    """PyTorch's takes only adjacent rows, and no float64."""
    if x.dtype == torch.float64:
        return x @ weight.double().T * scales
    return torch._weight_int8pack_mm(x.contiguous(), weight, scales)


# Those that take a `dim` are given the last.
NEAREST_CALLS: dict[str, Callable[..., Any]] = {
    "_weight_int8pack_mm": _scaled_product,
    "attention_forward": attention_rules.forward,
    "attention_backward": attention_rules.backward,
    "_scaled_dot_product_flash_attention_for_cpu": attention_rules.forward,
    "_scaled_dot_product_flash_attention_for_cpu_backward": attention_rules.backward,
    "group_median": lambda x, labels: group_quantile(x, labels, 0.5),
    "group_quantile": group_quantile,
    "group_quantile.scalar": group_quantile,
    "masked_median": _masked_median,
    "median_abs_deviation": lambda x, dim, mask: _deviation(x, mask),
    "nanmedian_abs_deviation": lambda x, dim, mask: (_deviation(x, mask), mask.sum(-1)),
    "median_filter": lambda x, size, dim: by_unfolding(x, size),
    "rank_filter": lambda x, rank, size, dim: by_unfolding(x, size, rank),
    # PyTorch refuses these three a transposed input.
    "nll_loss2d_backward": lambda dy, x, *rest: torch.ops.aten.nll_loss2d_backward.default(
        dy, x.contiguous(), *rest
    ),
    "native_group_norm": lambda x, *rest: torch.native_group_norm(x.contiguous(), *rest),
    "native_group_norm_backward": lambda dy, x, *rest: (
        torch.ops.aten.native_group_norm_backward.default(dy, x.contiguous(), *rest)
    ),
    "numpy_median": lambda x, dim: _quantiles(torch.quantile, x, 0.5),
    "numpy_nanmedian": lambda x, dim: _nanquantiles(x, 0.5),
    "numpy_quantile": lambda x, q, dim: _quantiles(torch.quantile, x, q),
    "numpy_nanquantile": lambda x, q, dim: _nanquantiles(x, q),
    "numpy_quantile_position": lambda q, count: q.double() * (count - 1),
    "rolling_median": lambda x, window, min_count: _rolling_quantile(x, window, 0.5),
    "rolling_quantile": lambda x, window, q, min_count: _rolling_quantile(x, window, q),
    "sample_logits": by_sorting,
    "sample_logits.Tensor": lambda x, top_p: by_sorting(x, top_p=top_p.unsqueeze(-1)),
    "sigma_clipped_stats": lambda x, dim, mask: _clipped_stats(x, mask),
    "numpy_unique": _numpy_unique,
    "numpy_histogram": _numpy_histogram,
    "sort_values": lambda x: torch.sort(x).values,
}
