"""Each overload takes a share of its function's samples: the engine under them all is one."""

import functools
import itertools
import zlib

import torch

from ..samples import SCHEMAS

_BINARY = {
    *("add", "sub", "mul", "div", "floor_divide", "fmod", "remainder", "pow", "maximum", "minimum"),
    *("eq", "ne", "lt", "le", "gt", "ge", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("logical_and", "logical_or", "logical_xor"),
}
_SCALARS = (2, 0.5, -3, True, 300, -1.1, 0, 1 + 2j)
_PARTNERS = (torch.int64, torch.float32, torch.uint8, torch.float64, torch.bool, torch.bfloat16)
_STAND_INS = (torch.int16, torch.float32, torch.complex64)  # these may be about to be recast


def _turns(name, dtype, items, count):
    """A few of the items, and others for the next overload or dtype."""
    first = zlib.crc32(f"{name} {dtype}".encode())
    return [items[(first + i) % len(items)] for i in range(min(count, len(items)))]


def _operands(name, samples):
    first, second = (each.type.meaning for each in SCHEMAS[name].arguments[:2])
    pairs = [(s.input, s.args[0]) for s in samples if torch.is_tensor(s.args[0])]
    dtype = pairs[0][0].dtype
    of_values = [(x, y) for x, y in pairs[-3:] if x.shape == y.shape and x.ndim == 1]
    if first != second:
        x = max((x for x, _ in pairs), key=torch.numel).flatten()
        scalars = [2, *_turns(name, dtype, _SCALARS, 2)]
        return [(x, n) if first == "Tensor" else (n, x) for n in scalars]
    shaped = _turns(name, dtype, pairs[: len(pairs) - len(of_values)], 2)
    if dtype not in _STAND_INS:
        (partner,) = _turns(name, dtype, _PARTNERS, 1)
        shaped[0] = (shaped[0][0], torch.randint(1, 9, shaped[0][1].shape).to(partner))
    return shaped + (of_values[:1] if SCHEMAS[name].is_in_place else of_values)


def _binary(name, samples):
    first, second, *rest = (argument.name for argument in SCHEMAS[name].arguments)
    options = {"alpha": (1, 2), "rounding_mode": ("floor", "trunc", None)}
    for turn, (x, y) in enumerate(_operands(name, samples)):
        yield {first: x, second: y} | {key: options[key][turn % len(options[key])] for key in rest}


def _clamps(samples):
    x = samples[0].input
    for low, high in ((1, 5), (None, 2.5), (-5, None), (4, 2), (0, 300), (300, None), (None, None)):
        yield {"self": x, "min": low, "max": high}


def _clamps_by_tensors(samples):
    for sample in itertools.islice(samples, 0, 12, 2):
        bounds = dict(zip(("min", "max"), sample.args, strict=False)) | sample.kwargs
        if all(bound is None or torch.is_tensor(bound) for bound in bounds.values()):
            yield {"self": sample.input, **bounds}


_ENTRIES = {"div": "div.no_rounding_mode"}

ADAPTED = {
    name: (_ENTRIES.get(base, base), functools.partial(_binary, name))
    for name, schema in SCHEMAS.items()
    if (base := schema.base_name.removesuffix("_")) in _BINARY
} | {"clamp": ("clamp", _clamps), "clamp.Tensor": ("clamp", _clamps_by_tensors)}
