import torch

from ..differences import Difference
from ..replay import same_values, theirs


def _rounds_once(call, mine, _):
    """PyTorch's own result in float64 is all but exact, and float32's is within a rounding of it."""
    (result,) = mine
    if not result.is_floating_point() or result.itemsize > 2:
        return False
    answers = [theirs(call.map_tensors(widen))[0][0] for widen in (_to_float64, _to_float32)]
    return any(same_values(result, each.to(result.dtype), exact=False) for each in answers)


def _to_float64(x):
    return x.to(torch.float64)


def _to_float32(x):
    return x.to(torch.float32)


def _batches(samples):
    for sample in samples:
        yield {"self": sample.input, "mat2": sample.args[0]}


# The other entry that bears its name has only large outer products, and no integers.
ADAPTED = {"bmm": ("bmm", _batches)}

DIFFERENCES = [
    Difference(
        "products round once",
        ("addmm", "linear"),
        "Narrow floats are multiplied, summed, scaled and added in `float32`, and rounded once.",
        _rounds_once,
    ),
]
