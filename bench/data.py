"""The inputs: seeded, and the same memory for every library."""

import functools
from collections.abc import Callable

import torch

PATTERNS = ("sorted", "reversed", "constant", "few-valued", "narrow", "periodic")
_FEW = 5
_PERIOD = 256


@functools.lru_cache(maxsize=1)
def make(shape: tuple[int, ...], dtype: str, pattern: str, dim: int, device: str) -> torch.Tensor:
    """A pattern runs along `dim`. Random data is normal for floats, and uniform for integers."""
    torch.manual_seed(0)
    return _PATTERNS[pattern](shape, getattr(torch, dtype), dim).contiguous().to(device)


def _random(shape: tuple[int, ...], dtype: torch.dtype, dim: int = 0) -> torch.Tensor:
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=torch.promote_types(dtype, torch.float32)).to(dtype)
    if dtype == torch.bool:
        return torch.rand(shape) < 0.5
    return torch.randint(torch.iinfo(dtype).min, torch.iinfo(dtype).max, shape).to(dtype)


def _sorted(shape: tuple[int, ...], dtype: torch.dtype, dim: int) -> torch.Tensor:
    return _random(shape, dtype).sort(dim).values


def _narrow(shape: tuple[int, ...], dtype: torch.dtype, dim: int) -> torch.Tensor:
    centre = 1000 if dtype.is_floating_point or dtype.itemsize > 1 else 100
    return (centre + torch.randn(shape)).to(dtype)


def _periodic(shape: tuple[int, ...], dtype: torch.dtype, dim: int) -> torch.Tensor:
    period = max(2, min(_PERIOD, shape[dim] // 4))
    sizes = [1] * len(shape)
    sizes[dim] = -1
    return (torch.arange(shape[dim]) % period).to(dtype).view(sizes).expand(shape)


_PATTERNS: dict[str, Callable[[tuple[int, ...], torch.dtype, int], torch.Tensor]] = {
    "random": _random,
    "sorted": _sorted,
    "reversed": lambda shape, dtype, dim: _sorted(shape, dtype, dim).flip(dim),
    "constant": lambda shape, dtype, dim: torch.full(shape, 7, dtype=dtype),
    "few-valued": lambda shape, dtype, dim: torch.randint(_FEW, shape).to(dtype),
    "narrow": _narrow,
    "periodic": _periodic,
}
