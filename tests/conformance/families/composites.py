"""Composites, and the _foreach_ operators. test_foreach.py checks what those write in place."""

from dataclasses import replace

import torch

from ..differences import Difference, with_in_place
from ..replay import ours, same_values
from ..samples import SCHEMAS
from .reduce import _has_the_same_bits_unsigned, _is_rounded_from_wider


def _lists_for(schema):
    """Small positive whole numbers in the samples' shapes, on which every function is defined."""

    def adapt(samples):
        samples = samples[:3]
        dtype = samples[0].input.dtype
        lists = [[torch.randint(1, 4, s.input.shape).to(dtype) for s in samples] for _ in range(3)]
        values = {
            "Scalar": 2,
            "Scalar[]": [1 + i % 3 for i in range(len(samples))],
            "Tensor": torch.tensor(2).to(dtype),
        }
        arguments = {
            each.name: values[str(each.type)] if str(each.type) in values else lists.pop()
            for each in schema.arguments
            if not each.keyword_only
        }
        if "scalars" in arguments and torch.is_tensor(arguments["scalars"]):
            arguments["scalars"] = torch.tensor(values["Scalar[]"])
        yield arguments

    return adapt


def _windows(samples):
    for sample in samples:
        dim, size, step = sample.args
        if size:
            windows = sample.input.unfold(dim, size, step).contiguous()
            sizes = list(sample.input.shape)
            yield {"grad_in": windows, "input_sizes": sizes, "dim": dim, "size": size, "step": step}


def _is_as_with_adjacent_scalars(call, mine, _):
    scalars = call.arguments.get("scalars")
    if not torch.is_tensor(scalars) or scalars.is_contiguous():
        return False
    packed = ours(replace(call, arguments=call.arguments | {"scalars": scalars.contiguous()}))
    return all(x is y or same_values(x, y) for x, y in zip(mine, packed, strict=True))


def _has_the_same_real_parts(call, mine, expected):
    """PyTorch takes no complex numbers on the CPU, so these samples are its real ones."""
    (result,) = mine
    real = result.real
    return result.is_complex() and same_values(real, expected[0].to(real.dtype), exact=False)


ADAPTED = {
    **{name: ("mm", _lists_for(s)) for name, s in SCHEMAS.items() if name.startswith("_foreach_")},
    "unfold_backward": ("unfold", _windows),
    "detach": ("t", lambda samples: ({"self": each.input} for each in samples)),
    "_unsafe_view": (
        "view",
        lambda samples: ({"self": s.input, "size": s.args[0]} for s in samples[::8]),
    ),
}

EXACT = {"detach", "_unsafe_view", "unfold", "zeros", "ones", "zeros_like", "ones_like", "zero_"}
UNSET = {"empty_like"}

DIFFERENCES = [
    Difference(
        "strided scalars",
        with_in_place("_foreach_addcmul", "_foreach_addcdiv"),
        "A tensor of scalars may have any stride.",
        _is_as_with_adjacent_scalars,
        raises=(False, True),
    ),
    Difference(
        "complex nansum and nanmean",
        ("nansum", "nanmean"),
        "A complex element is NaN if either part is.",
        _has_the_same_real_parts,
    ),
    Difference(
        "nansum of uint64",
        ("nansum",),
        "uint64 stays uint64, where PyTorch gives int64.",
        _has_the_same_bits_unsigned,
    ),
    Difference(
        "composites round narrow floats once",
        ("log_softmax", "layer_norm", "unfold_backward", "nanmean"),
        "at the end, so it can be closer to the exact answer than PyTorch's.",
        _is_rounded_from_wider,
    ),
]
