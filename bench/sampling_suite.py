"""The rows of the `sampling` suite: sample_logits beside the same steps in PyTorch.

The two draw different tokens, so Opweave's are checked against the set that PyTorch keeps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import opweave
import torch
from measure import DisagreementError, as_tensors
from peers import Calls
from workloads import Workload

_BAR = 5
_VOCABULARY = 128_256
_TEMPERATURE = 0.8
# The spread of the logits. At top-p 0.9, flat ones keep most tokens, and peaked ones a few dozen.
_SPREADS = {"flat": 0.5, "peaked": 4.0}


def _kept(
    x: torch.Tensor, temperature: Any, top_k: int, top_p: Any, selects: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """The probabilities from the greatest down, with 0 for those that are cut, and their tokens."""
    logits, tokens = x.topk(top_k) if selects else x.sort(descending=True, stable=True)
    chances = (logits[..., : top_k or None] / temperature).softmax(-1, dtype=torch.float32)
    return chances.masked_fill_(chances.cumsum(-1) - chances >= top_p, 0), tokens


def by_sorting(
    x: torch.Tensor, temperature: Any = 1, top_k: int = 0, top_p: Any = 1, selects: bool = False
) -> torch.Tensor:
    chances, tokens = _kept(x, temperature, top_k, top_p, selects)
    return tokens.gather(-1, torch.multinomial(chances, 1)).squeeze(-1)


@dataclass(frozen=True)
class _Sampler:
    top_k: int = 0
    top_p: float = 1
    selects: bool = False  # PyTorch takes a topk, and not a sort

    def __str__(self) -> str:
        cuts = [f"k={self.top_k}"] * (self.top_k > 0) + [f"p={self.top_p}"] * (self.top_p < 1)
        return (" ".join(cuts) or "uncut") + ", beside topk" * self.selects

    def on_pytorch(self, x: torch.Tensor) -> torch.Tensor:
        if self.top_k or self.top_p < 1:
            return by_sorting(x, _TEMPERATURE, self.top_k, self.top_p, self.selects)
        return torch.multinomial((x / _TEMPERATURE).softmax(-1, dtype=torch.float32), 1).squeeze(-1)

    def check(self, x: torch.Tensor, tokens: torch.Tensor) -> None:
        """On a few rows, and with a little more mass, since the sums round differently."""
        x, tokens = x[:4].float(), tokens[:4, None]
        chances, ranked = _kept(x, _TEMPERATURE, self.top_k, self.top_p + 1e-3)
        last = ranked.gather(-1, (chances > 0).sum(-1, keepdim=True) - 1)
        if (x.gather(-1, tokens) < x.gather(-1, last)).any():
            raise DisagreementError(f"sample_logits {self} draws a token that PyTorch cuts")


def _calls(sampler: _Sampler, spread: float, x: torch.Tensor) -> Calls:
    x.copy_(spread * torch.randn(x.shape, generator=torch.Generator().manual_seed(0)))
    settings = _TEMPERATURE, sampler.top_k, sampler.top_p
    ours = partial(opweave.call, "sample_logits", opweave.from_dlpack(x), *settings)
    sampler.check(x, *as_tensors(ours()))
    return Calls(ours, {"PyTorch": partial(sampler.on_pytorch, x)}, tolerance=math.inf)


def _rows(batch: int, sampler: _Sampler, bar: float) -> Iterator[Workload]:
    for name, spread in _SPREADS.items():
        title = f"sample_logits [{batch}, {_VOCABULARY}] {name}, {sampler}"
        calls = partial(_calls, sampler, spread)
        yield from Workload("sample_logits", title, (batch, _VOCABULARY), calls).on_hot(bar)


def rows() -> Iterator[Workload]:
    yield from _rows(64, _Sampler(top_p=0.9), _BAR)
    yield from _rows(64, _Sampler(50, 0.9), _BAR)
    yield from _rows(64, _Sampler(50, 0.9, selects=True), 1)
    yield from _rows(64, _Sampler(), 1)
    yield from _rows(1, _Sampler(top_p=0.9), 1)
