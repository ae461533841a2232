"""The tensors of the `operators` suite. They are seeded and cached: never write into one."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import torch
from cases import Case

Shape = tuple[int, ...]

# From the widest to the narrowest. A row takes the first on which its results are finite.
DOMAINS = ("signed", "positive", "unit", "zero")
_FLOAT_RANGES = {"positive": (1, 10), "unit": (0.05, 0.95), "zero": (0, 0)}
_INTEGER_RANGES = {
    "wide": (-(2**20), 2**20),
    "signed": (-50, 50),
    "positive": (1, 50),
    "unit": (0, 1),
    "zero": (0, 0),
    "exponent": (0, 5),
}
_PATTERNS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "signs": torch.sgn,
    "half zero": lambda x: x * (x.real > 0),
    "some NaN": lambda x: x.masked_fill(x > 1.5, torch.nan) if x.is_floating_point() else x,
    "sorted": lambda x: x.sort().values,
    "one mode": lambda x: x.index_fill(-1, torch.arange(0, x.shape[-1], 4, device=x.device), 1),
}
_GAP = 16  # elements between the columns of a transposed tensor


@dataclass(frozen=True)
class Inputs:
    case: Case
    domain: str

    @property
    def shape(self) -> Shape:
        return self.case.shape

    @property
    def rows(self) -> int:
        return self.shape[0]

    @property
    def columns(self) -> int:
        return self.shape[1]

    @property
    def dtype(self) -> torch.dtype:
        return getattr(torch, self.case.dtype)

    def main(self, shape: Shape | None = None, pattern: str | None = None) -> torch.Tensor:
        """The input that has the row's layout."""
        return self._tensor(shape, pattern, 0, self.case.layout)

    def other(
        self, shape: Shape | None = None, pattern: str | None = None, seed: int = 1
    ) -> torch.Tensor:
        return self._tensor(shape, pattern, seed, "contiguous")

    def mask(self) -> torch.Tensor:
        return _values(self.shape, torch.bool, "unit", 2, "contiguous", self.case.device)

    def indices(self, shape: Shape, bound: int) -> torch.Tensor:
        return _indices(shape, bound, self.case.device)

    def permutations(self, shape: Shape) -> torch.Tensor:
        """Along the last dimension: PyTorch does not say which of two writes wins."""
        return _permutations(shape, self.case.device)

    def _tensor(
        self, shape: Shape | None, pattern: str | None, seed: int, layout: str
    ) -> torch.Tensor:
        # Integers of a narrow range would make ordering easy, and of a wide one overflow `exp`.
        is_wide = self.domain == "signed" and not self.case.entry.kernel.pointwise
        pattern = pattern or ("wide" if is_wide else self.domain)
        return _values(shape or self.shape, self.dtype, pattern, seed, layout, self.case.device)


def copy_of(x: torch.Tensor) -> torch.Tensor:
    """With the same strides, which `clone` does not keep where there are gaps."""
    return x.new_empty_strided(x.shape, x.stride()).copy_(x)


@functools.lru_cache(maxsize=96)
def _values(
    shape: Shape, dtype: torch.dtype, pattern: str, seed: int, layout: str, device: str
) -> torch.Tensor:
    torch.manual_seed(seed)
    if pattern in _PATTERNS:
        x = _PATTERNS[pattern](_random(shape, dtype, "wide", device)).to(dtype)
    else:
        x = _random(shape, dtype, pattern, device).to(dtype)
    if layout == "contiguous" or x.ndim < 2:
        return x
    # Without the gaps, a pointwise operator would treat it as contiguous.
    *batch, rows, columns = shape
    return x.new_zeros((*batch, columns, rows + _GAP))[..., :rows].mT.copy_(x)


def _random(shape: Shape, dtype: torch.dtype, domain: str, device: str) -> torch.Tensor:
    if not (dtype.is_floating_point or dtype.is_complex):
        low, high = _INTEGER_RANGES[domain]
        x = torch.randint(low, high + 1, shape, device=device)
    else:
        x = torch.empty(shape, dtype=torch.promote_types(dtype, torch.float32), device=device)
        x = x.uniform_(*_FLOAT_RANGES[domain]) if domain in _FLOAT_RANGES else x.normal_()
    return x.masked_fill_(x == 0, 1) if domain in ("wide", "signed") else x  # it may be a divisor


@functools.lru_cache(maxsize=4)
def _indices(shape: Shape, bound: int, device: str) -> torch.Tensor:
    torch.manual_seed(3)
    return torch.randint(bound, shape, device=device)


@functools.lru_cache(maxsize=4)
def _permutations(shape: Shape, device: str) -> torch.Tensor:
    torch.manual_seed(4)
    return torch.rand(shape, device=device).argsort()
