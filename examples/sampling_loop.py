"""Samples tokens from a small language model, on PyTorch and then with one line more.

The model has random weights and a vocabulary of a real one's size, so nothing is downloaded. Its
loop is ordinary PyTorch, and spends most of its time in the sort of nucleus sampling. A third run
replaces that step with Opweave's own operator, which has no sort and draws other tokens.
"""

import argparse
import sys
import time
from collections.abc import Callable

import opweave.torch
import torch
from torch import Tensor, nn

WIDTH = 32
Sampler = Callable[[Tensor, int, float], Tensor]


def nucleus(logits: Tensor, k: int, p: float) -> Tensor:
    """Draws from the fewest of the k likeliest tokens that have a mass of p. A k of 0 keeps all."""
    logits, tokens = logits.topk(k) if k else logits.sort(descending=True, stable=True)
    weights = logits.softmax(-1)
    mass = weights.cumsum(-1)
    kept = (mass - weights < p).sum(-1, keepdim=True)
    draw = torch.rand(len(mass), 1) * mass.gather(-1, kept - 1)
    return tokens.gather(-1, torch.searchsorted(mass, draw)).squeeze(-1)


def fused(logits: Tensor, k: int, p: float) -> Tensor:
    return torch.from_dlpack(opweave.call("sample_logits", logits, top_k=k, top_p=p))


@torch.inference_mode()  # type: ignore[untyped-decorator]
def generate(model: nn.ModuleList, sample: Sampler, options: argparse.Namespace) -> Tensor:
    embed, recur, unembed = model
    torch.manual_seed(0)
    token, state, text = torch.arange(options.batch), None, []
    for _ in range(options.tokens):
        state = recur(embed(token), state)
        token = sample(unembed(state) / options.temperature, options.top_k, options.top_p)
        text.append(token)
    return torch.stack(text, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vocabulary", type=int, default=128_256)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--tokens", type=int, default=16)
    parser.add_argument("--temperature", type=float, default=0.1)
    parser.add_argument("--top-k", type=int, default=0)
    parser.add_argument("--top-p", type=float, default=0.9)
    options = parser.parse_args()

    torch.manual_seed(0)
    size = options.vocabulary
    model = nn.ModuleList(
        [nn.Embedding(size, WIDTH), nn.GRUCell(WIDTH, WIDTH), nn.Linear(WIDTH, size)]
    )

    def run(name: str, sample: Sampler = nucleus) -> Tensor:
        started = time.perf_counter()
        text = generate(model, sample, options)
        rate = options.batch * options.tokens / (time.perf_counter() - started)
        print(f"{name}, {rate:.0f} tokens a second:", *text[0].tolist())
        return text

    theirs = run("PyTorch")
    opweave.torch.enable()  # the one line
    ours = run("Opweave")
    print("Opweave ran", dict(opweave.torch.served()))
    if not torch.equal(ours, theirs):
        sys.exit("The tokens differ.")
    print("The tokens are the same.")
    opweave.manual_seed(0)
    run("sample_logits", fused)


if __name__ == "__main__":
    main()
