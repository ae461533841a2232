import itertools
import math

import torch

from ..differences import Difference, SignatureDifference
from ..replay import widest
from ..samples import DTYPES


def _saturated(number, limits):
    if math.isnan(number):
        return 0
    return int(min(max(number, limits.min), limits.max))


def _casts_saturate(call, mine, theirs):
    (result,) = mine
    source = call.get("src" if call.name == "copy_" else "self")
    if result.dtype != theirs[0].dtype or widest(result.dtype) != torch.int64:
        return False
    if widest(source.dtype) == torch.int64 or result.dtype == torch.bool:
        return False
    numbers = source.to(widest(source.dtype)).real.expand(theirs[0].shape).flatten().tolist()
    limits = torch.iinfo(result.dtype)
    return result.flatten().tolist() == [_saturated(number, limits) for number in numbers]


def _views_as_dtypes(samples):
    for sample, dtype in zip(samples, itertools.cycle(DTYPES), strict=False):
        yield {"self": sample.input, "dtype": dtype}


def _casts(samples):
    for sample, dtype in zip(samples, itertools.cycle(DTYPES), strict=False):
        yield {"self": sample.input, "dtype": dtype, **sample.kwargs}


def _copies(samples):
    pairs = [(s.input, s.args[0]) for s in samples if s.input.numel() < 10_000]
    pairs = [pair for pair in pairs if torch.is_tensor(pair[1])][:: max(1, len(pairs) // 40)]
    for (target, source), dtype in zip(pairs, itertools.cycle(DTYPES), strict=False):
        yield {"self": target.contiguous(), "src": source}
        yield {"self": target.contiguous(), "src": torch.randint(9, source.shape).to(dtype)}


ADAPTED = {
    "view.dtype": ("clone", _views_as_dtypes),
    "_to_copy": ("clone", _casts),
    "copy_": ("eq", _copies),
}

DIFFERENCES = [
    Difference(
        "saturating casts",
        ("_to_copy", "copy_"),
        "A float becomes an integer by truncating and saturating, and NaN becomes 0.",
        _casts_saturate,
    ),
]

_OMITTED = "Signatures leave out `layout`, `pin_memory` and `non_blocking`"

SIGNATURE_DIFFERENCES = [
    SignatureDifference("layout", _OMITTED, " Layout? layout=None,"),
    SignatureDifference("pin_memory", _OMITTED, ", bool? pin_memory=None"),
    SignatureDifference("non_blocking", _OMITTED, ", bool non_blocking=False"),
    SignatureDifference("pad", "`value` is a `Scalar?`", "float? value=None", "Scalar? value=None"),
]
