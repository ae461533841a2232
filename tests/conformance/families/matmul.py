import torch

from ..differences import Difference
from ..replay import same_values, theirs


def _rounds_once(call, mine, _):
    """As PyTorch's answer on wide inputs does, when it is narrowed."""
    (result,) = mine
    if not result.is_floating_point() or result.itemsize > 2:
        return False
    (wide,), _ = theirs(call.map_tensors(torch.Tensor.float))
    return same_values(result, wide.to(result.dtype), exact=False)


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
