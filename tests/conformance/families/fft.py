import math

import torch

from ..differences import Difference
from ..replay import theirs

_OPERATORS = ("_fft_r2c", "_fft_c2r", "_fft_c2c")


def _r2c(self, **arguments):
    """PyTorch's takes only float32 and float64."""
    return torch._fft_r2c(self if self.dtype == torch.float64 else self.float(), **arguments)


def _spoils_only_its_own_transform(call, mine, _):
    """Every transform of finite numbers is within its bound of the answer in double."""
    (result,) = mine
    x, dim = call.get("self"), call.get("dim")
    wide = call.map_tensors(
        lambda each: each.to(torch.complex128 if each.is_complex() else torch.float64)
    )
    (exact,), _ = theirs(wide)
    if result.shape != exact.shape:
        return False
    is_finite = wide.get("self").isfinite().all(dim, keepdim=True)
    points = math.prod(max(x.shape[d], exact.shape[d]) for d in dim)
    norms = torch.linalg.vector_norm(exact, dim=dim, keepdim=True)
    bound = (2 + math.log2(points)) * torch.finfo(result.dtype).eps * norms
    is_spoiled = ~result.isfinite().all(dim, keepdim=True)
    return bool(torch.where(is_finite, (result - exact).abs() <= bound, is_spoiled).all())


def _transforms(samples):
    for sample in samples:
        dim = sample.kwargs.get("dim")
        dims = range(sample.input.ndim) if dim is None else [dim] if isinstance(dim, int) else dim
        yield {
            "self": sample.input,
            "dim": [d % sample.input.ndim for d in dims],
            "normalization": {"ortho": 1, "forward": 2}.get(sample.kwargs.get("norm"), 0),
        }


def _both_ways(flag):
    return lambda samples: (
        each | {flag: value} for each in _transforms(samples) for value in (True, False)
    )


def _even_and_odd(samples):
    for each in _transforms(samples):
        coefficients = each["self"].shape[each["dim"][-1]]
        for length in range(max(2 * coefficients - 2, 1), 2 * coefficients):
            yield each | {"last_dim_size": length}


# No entry bears their names, and a search of all the entries for one that calls them is slow.
ADAPTED = {
    "_fft_r2c": ("fft.rfftn", _both_ways("onesided")),
    "_fft_c2r": ("fft.irfftn", _even_and_odd),
    "_fft_c2c": ("fft.fftn", _both_ways("forward")),
}
ORACLES = {"_fft_r2c": _r2c}

DIFFERENCES = [
    Difference(
        "transforms in another order",
        _OPERATORS,
        "A NaN or an infinity spoils its own transform and no other",
        _spoils_only_its_own_transform,
    ),
]
