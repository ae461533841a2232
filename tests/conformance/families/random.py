"""Random operators. Their values are not PyTorch's, so each must be one that the call can give."""

import itertools
import math

import torch

from ..differences import Difference, SignatureDifference
from ..replay import _steps, widest
from ..samples import SCHEMAS


def _numbers(x):
    return torch.view_as_real(x).double() if x.is_complex() else x.double()


def _rounded(value, like):
    part = like.real.dtype if like.is_complex() else like.dtype
    return torch.tensor(value, dtype=torch.float64).to(part).item()


def _is_uniform(call, x):
    low, high = map(call.get, ("from", "to")) if call.name == "uniform_" else (0, 1)
    low, high, values = _rounded(low, x), _rounded(high, x), _numbers(x)
    return ((values >= low) & ((values < high) | (values == low))).all()


def _is_normal(call, x):
    mean, std = map(call.get, ("mean", "std")) if call.name == "normal_" else (0, 1)
    return ((_numbers(x) - mean).abs() <= 7 * std + abs(mean) / 8).all()


def _is_exponential(call, x):
    return ((x.double() >= 0) & (x.double() <= 40 / call.get("lambd"))).all()


def _is_within_bounds(call, x):
    given, values = call.arguments, x.double()
    low, high = given.get("low", given.get("from", 0)), given.get("high", given.get("to"))
    is_below = values < (math.inf if high is None else high)
    return ((values >= low) & is_below & (values == values.floor())).all()


def _is_permutation(call, x):
    return x.double().sort().values.tolist() == list(range(call.get("n")))


def _is_bernoulli(call, x):
    p = torch.as_tensor(call.get("self" if call.name == "bernoulli" else "p")).double()
    return (((x.double() == 1) & (p > 0)) | ((x.double() == 0) & (p < 1))).all()


def _is_dropout(call, output, mask):
    p = 0 if call.get("train") is False else call.get("p")
    expected = call.get("input").to(widest(output.dtype)) * mask * (1 / (1 - p) if p < 1 else 0)
    expected, error = _numbers(expected.to(output.dtype)), 2 * torch.finfo(output.dtype).eps
    is_possible = (p > 0 or mask.all()) and (p < 1 or not mask.any())
    return is_possible and _numbers(output).allclose(expected, error, 0, equal_nan=True)


def _is_multinomial(call, picks):
    is_distinct = call.get("replacement") or (picks.sort().values.diff() > 0).all()
    return is_distinct and (call.get("self").double().gather(-1, picks) > 0).all()


def _kept_tokens(self, temperature=1, top_k=0, top_p=1):
    """By the definition, with a little more mass for the sums' rounding."""
    temperature, top_k, top_p = (
        torch.as_tensor(each).double().unsqueeze(-1) for each in (temperature, top_k, top_p)
    )
    logits, order = self.double().sort(descending=True, stable=True)
    first = logits[..., :1]
    if logits.isnan().any() or (first == -math.inf).any():
        raise ValueError("a row cannot be sampled")
    ranks = torch.arange(logits.shape[-1])
    weights = torch.where(logits == first, 1, ((logits - first) / temperature).exp())
    weights = weights * ((ranks < top_k) | (top_k <= 0))
    is_kept = (weights > 0) & (
        weights.cumsum(-1) - weights < (top_p + 1e-5) * weights.sum(-1, True)
    )
    is_kept = (ranks == 0) | (is_kept & (temperature > 0))
    return torch.zeros_like(is_kept).scatter(-1, order, is_kept)


def _is_sampled(call, tokens):
    return _kept_tokens(**call.arguments).gather(-1, tokens.unsqueeze(-1)).all()


_IS_POSSIBLE = {
    **dict.fromkeys(("rand", "rand_like", "uniform_"), _is_uniform),
    **dict.fromkeys(("randn", "randn_like", "normal_"), _is_normal),
    **dict.fromkeys(("randint", "randint_like", "random_"), _is_within_bounds),
    **dict.fromkeys(("bernoulli", "bernoulli_"), _is_bernoulli),
    "exponential_": _is_exponential,
    "randperm": _is_permutation,
    "native_dropout": _is_dropout,
    "multinomial": _is_multinomial,
    "sample_logits": _is_sampled,
}


def _is_another_draw(call, mine, theirs):
    name = SCHEMAS[call.name].base_name
    return all(
        (x.dtype, x.shape) == (y.dtype, y.shape)
        and (not name.endswith("_like") or not x.numel() or _steps(x) == _steps(y))
        for x, y in zip(mine, theirs, strict=True)
    ) and bool(_IS_POSSIBLE[name](call, *mine))


def _lacks_weights(call, mine, theirs):
    positives = (call.get("self").double() > 0).sum(-1)
    return not call.get("replacement") and bool((positives < call.get("num_samples")).any())


def _with(entry, make):
    """Arguments from up to a dozen of an entry's samples."""
    return entry, lambda samples: map(make, samples[:: len(samples) // 12 + 1])


def _sized(sample, **more):
    return {"size": list(sample.input.shape), "dtype": sample.input.dtype, **more}


def _like(sample, **more):
    return {"self": sample.input, **more}


def _chances(x):
    return torch.linspace(0, 1, math.prod(x.shape[-1:])).reshape(x.shape[-1:])


def _samplings(samples):
    settings = itertools.cycle(itertools.product((0.7, 0, 3), (0, 2), (1, 0.6)))
    for sample, (temperature, top_k, top_p) in zip(samples * 3, settings, strict=False):
        if sample.input.ndim > 0 and sample.input.shape[-1] > 0:
            yield {"self": sample.input, "temperature": temperature, "top_k": top_k, "top_p": top_p}


def _samplings_by_row(samples):
    for arguments in _samplings(samples):
        batch = arguments["self"].shape[:-1]
        steps = torch.arange(math.prod(batch)).reshape(batch)
        yield arguments | {
            "temperature": torch.tensor(float(arguments["temperature"])),
            "top_k": steps % 4,
            "top_p": (1 / (1 + steps % 3)).double(),
        }


# No sample passes a generator, and none is of these in-place forms.
ADAPTED = {
    "rand": _with("clone", _sized),
    "rand.generator": _with("clone", lambda s: _sized(s, generator=None)),
    "randn.generator": _with("clone", lambda s: _sized(s, generator=None)),
    "randint.generator": _with("clone", lambda s: _sized(s, high=2, generator=None)),
    "randint.low_generator": _with("clone", lambda s: _sized(s, low=0, high=2, generator=None)),
    "rand_like": _with("clone", _like),  # its own entry calls randn_like
    "rand_like.generator": _with("clone", lambda s: _like(s, generator=None)),
    "randn_like.generator": _with("clone", lambda s: _like(s, generator=None)),
    "randint_like.generator": _with("clone", lambda s: _like(s, high=2, generator=None)),
    "randint_like.low_generator_dtype": _with(
        "clone", lambda s: _like(s, low=0, high=2, generator=None)
    ),
    "randperm": _with("clone", lambda s: {"n": min(s.input.numel(), 9), "dtype": s.input.dtype}),
    "randperm.generator": _with("clone", lambda s: {"n": s.input.numel(), "generator": None}),
    "random_": _with("bernoulli", _like),
    "random_.to": _with("bernoulli", lambda s: _like(s, to=2)),
    "random_.from": _with("bernoulli", lambda s: _like(s, to=2) | {"from": 0}),
    "bernoulli.p": _with("bernoulli", lambda s: _like(s, p=0.3)),
    "bernoulli_.float": _with("bernoulli", lambda s: _like(s, p=0.3)),
    "bernoulli_.Tensor": _with("bernoulli", lambda s: _like(s, p=_chances(s.input).double())),
    "native_dropout": _with(
        "nn.functional.dropout",
        lambda s: {
            "input": s.input,
            "p": s.kwargs.get("p", 0.5),
            "train": s.kwargs.get("training"),
        },
    ),
    "sample_logits": ("softmax", _samplings),
    "sample_logits.Tensor": ("softmax", _samplings_by_row),
}
ORACLES = dict.fromkeys(
    ("sample_logits", "sample_logits.Tensor"),
    lambda **arguments: _kept_tokens(**arguments).byte().argmax(-1),
)
EXACT = {"bernoulli", "bernoulli_", "random_"}  # whole numbers, which keep an integer dtype

DIFFERENCES = [
    Difference(
        "another draw", tuple(_IS_POSSIBLE), "The numbers are not PyTorch's", _is_another_draw
    ),
    Difference(
        "too few weights",
        ("multinomial",),
        "A category of weight 0 is never drawn",
        _lacks_weights,
        raises=(True, False),
    ),
]
SIGNATURE_DIFFERENCES = [
    SignatureDifference(name, "`sample_logits` is Opweave's own", None) for name in ORACLES
]
