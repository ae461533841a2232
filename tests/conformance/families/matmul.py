from dataclasses import replace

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


def _is_within_its_bound(call, mine, _):
    """Of the answer in double. Where terms cancel, two orders of one sum differ by more than
    torch.testing allows."""
    (result,) = mine
    if result.dtype not in (torch.float32, torch.complex64):
        return False
    wide = call.map_tensors(lambda x: x.to(torch.promote_types(x.dtype, torch.float64)))
    sizes = {name: abs(x) for name, x in wide.arguments.items() if x is not None and name != "out"}
    ((exact,), _), ((magnitude,), _) = theirs(wide), theirs(replace(wide, arguments=sizes))
    inner = next(sizes[name] for name in ("mat1", "input", "self") if name in sizes).shape[-1]
    epsilons = (inner + 3) / 2 * (2 if result.is_complex() else 1)
    bound = epsilons * torch.finfo(torch.float32).eps * magnitude
    return result.shape == exact.shape and bool(((result - exact).abs() <= bound).all())


def _batches(samples):
    for sample in samples:
        yield {"self": sample.input, "mat2": sample.args[0]}


def _bytes(samples):
    for sample in samples:
        yield {"self": sample.input, "mat2": torch.randint(-128, 128, sample.args[0].shape).char()}


def _scaled_bytes(samples):
    """PyTorch's kernel takes a depth of whole vectors."""
    for sample in samples:
        x = sample.input.repeat(1, 16)
        weight = torch.randint(-128, 128, (sample.args[0].shape[1], x.shape[1])).char()
        yield {"self": x, "mat2": weight, "scales": (torch.rand(len(weight)) / 256).to(x.dtype)}


def _scaled_product(self, mat2, scales):
    """PyTorch's kernel takes only contiguous tensors, of three dtypes."""
    if self.dtype == torch.float64:
        return self @ mat2.double().T * scales
    wide = (
        x.clone(memory_format=torch.contiguous_format) for x in (self.float(), mat2, scales.float())
    )
    return torch._weight_int8pack_mm(*wide).to(self.dtype)


def _integer_product(self, mat2):
    """PyTorch's takes only bytes."""
    if self.itemsize == 1:
        return torch._int_mm(self, mat2)
    wide = {torch.uint32: torch.int64, torch.int64: torch.int64, torch.uint64: torch.uint64}
    return (self.long() @ mat2.long()).to(wide.get(self.dtype, torch.int32))


# The other entry that bears bmm's name has only large outer products, and no integers.
ADAPTED = {
    "bmm": ("bmm", _batches),
    "_int_mm": ("mm", _bytes),
    "_weight_int8pack_mm": ("mm", _scaled_bytes),
}

ORACLES = {"_int_mm": _integer_product, "_weight_int8pack_mm": _scaled_product}

DIFFERENCES = [
    Difference(
        "products round once",
        ("addmm", "linear"),
        "Narrow floats are multiplied, summed, scaled and added in `float32`, and rounded once.",
        _rounds_once,
    ),
    Difference(
        "sums in another order",
        ("mm", "bmm", "addmm", "matmul", "linear"),
        "With an inner size of n, an entry is within about (n + 3) / 2 epsilons",
        _is_within_its_bound,
    ),
]
