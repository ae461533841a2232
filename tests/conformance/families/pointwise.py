"""Each overload takes a share of its function's samples: the engine under them all is one."""

import functools
import itertools
import math
import operator
import zlib

import torch

from ..differences import Difference, with_in_place
from ..replay import same_values, widest
from ..replay import theirs as ask_pytorch
from ..samples import SCHEMAS

_BINARY = {
    *("add", "sub", "mul", "div", "floor_divide", "fmod", "remainder", "pow", "maximum", "minimum"),
    *("eq", "ne", "lt", "le", "gt", "ge", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("logical_and", "logical_or", "logical_xor"),
}
_TAKE_NUMBERS = {"add", "sub", "mul", "div"}  # where their schemas have tensors
_SCALARS = (2, 0.5, -3, True, 300, -1.1, 0, 1 + 2j)
_MISFITS = (300, -3)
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
        x = x[:: len(x) // 300 + 1]
        scalars = [2, *(_MISFITS if dtype == torch.uint8 else _turns(name, dtype, _SCALARS, 2))]
        return [(x, n) if first == "Tensor" else (n, x) for n in scalars]
    shaped = _turns(name, dtype, pairs[: len(pairs) - len(of_values)], 2)
    if dtype not in _STAND_INS:
        (partner,) = _turns(name, dtype, _PARTNERS, 1)
        shaped[0] = (shaped[0][0], torch.randint(1, 9, shaped[0][1].shape).to(partner))
    if SCHEMAS[name].base_name in _TAKE_NUMBERS:
        x = pairs[1][0]
        shaped += [(x, 2.5), (3, x)]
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
        dtypes = {getattr(each, "dtype", None) for each in bounds.values() if each is not None}
        is_mixable = sample.input.dtype not in _STAND_INS and None not in dtypes
        if dtypes == {sample.input.dtype} or is_mixable:
            yield {"self": sample.input, **bounds}


def _choices(samples):
    """The shipped registry offers no complex32."""
    for sample in samples:
        arguments = dict(
            zip(("self", "condition", "other"), (sample.input, *sample.args), strict=True)
        )
        if all(torch.is_tensor(x) and x.dtype != torch.complex32 for x in arguments.values()):
            yield arguments


def _activation(name, samples):
    """Their OpInfo entries have no in-place variant, or one that asks for it by a keyword."""
    names = [argument.name for argument in SCHEMAS[name].arguments]
    for sample in samples:
        yield dict(zip(names, (sample.input, *sample.args), strict=False)) | sample.kwargs


_ENTRIES = {"div": "div.no_rounding_mode"}

ADAPTED = {
    name: (_ENTRIES.get(base, base), functools.partial(_binary, name))
    for name, schema in SCHEMAS.items()
    if (base := schema.base_name.removesuffix("_")) in _BINARY
} | {
    "clamp": ("clamp", _clamps),
    "clamp.Tensor": ("clamp", _clamps_by_tensors),
    "clamp_": ("clamp", _clamps),
    "clamp_.Tensor": ("clamp", _clamps_by_tensors),
    "atan2_": ("atan2", functools.partial(_binary, "atan2_")),
    "where.self": ("where", _choices),
}
ADAPTED |= {
    f"{name}_": (f"nn.functional.{name}", functools.partial(_activation, f"{name}_"))
    for name in ("hardtanh", "leaky_relu", "elu", "gelu")
}


def _base(call):
    return SCHEMAS[call.name].base_name.removesuffix("_")


def _inputs(call):
    return [call.get(argument.name) for argument in SCHEMAS[call.name].arguments]


def _computed_in(dtype, call):
    """PyTorch's answer with every tensor in that dtype."""
    outcome, _ = ask_pytorch(call.map_tensors(lambda x: x.to(dtype)))
    return outcome[0]


def _is_close(mine, expected):
    """Of each element, to within the last places of its dtype."""
    wide, wanted = (x.to(mine.dtype).to(torch.complex128) for x in (mine, expected))
    size = torch.view_as_real(wanted).nan_to_num(0, 0, 0).abs().amax(-1, keepdim=True)
    allowed = max(torch.finfo(mine.dtype).eps, 1e-7) * size  # torch.testing's, for doubles
    a, b = torch.view_as_real(wide), torch.view_as_real(wanted)
    return (((a - b).abs() <= allowed) | (a == b) | (a.isnan() & b.isnan())).all(-1)


def _is_rounded_once(call, mine, theirs):
    (result,) = mine
    if result.dtype != theirs[0].dtype:
        return False
    if result.dtype == torch.complex64:
        return bool(_is_close(result, _computed_in(torch.complex128, call)).all())
    is_narrow = result.is_floating_point() and result.itemsize < 4
    return is_narrow and same_values(result, _computed_in(torch.float32, call).to(result.dtype))


def _takes_complex64(call, mine, theirs):
    tensor = next(filter(torch.is_tensor, _inputs(call)))
    is_half = not isinstance(theirs, Exception) and theirs[0].dtype == torch.complex32
    if not is_half and "Complex" not in str(theirs):
        return False
    wide = _computed_in(torch.complex128, call)
    if wide.dtype == torch.bool:
        return same_values(mine[0], _computed_in(torch.complex64, call))
    is_right = _is_close(mine[0], wide) | _is_close(mine[0], _by_definition(call, wide))
    return tensor.itemsize <= 2 and mine[0].dtype == torch.complex64 and bool(is_right.all())


def _scaled(z, factor):
    by_parts = torch.complex(z.real * factor.real, z.imag * factor.real)
    return torch.where(factor.imag == 0, by_parts, z * factor)


def _by_definition(call, wide):
    x, *others = (
        torch.as_tensor(each, dtype=torch.complex128)
        for each in _inputs(call)[:3]
        if not isinstance(each, str | None)
    )
    if _base(call) in ("add", "sub"):
        term = _scaled(*others) if _base(call) == "add" else -_scaled(*others)
        return torch.complex(x.real + term.real, x.imag + term.imag)
    if _base(call) == "pow":
        return _scaled(x.log(), others[0]).exp().where(others[0] != 1, x)
    if _base(call) in ("div", "reciprocal"):
        dividend, divisor = (x, others[0]) if others else (torch.ones_like(x), x)
        over_zero = _scaled(dividend, (1 / divisor.real).to(x.dtype))
        return wide.where(~(dividend.isfinite() & divisor.isinf()), 0).where(
            divisor != 0, over_zero
        )
    return wide


def _keeps_complex_infinities(call, mine, _):
    if not mine[0].is_complex():
        return False
    wide = _computed_in(torch.complex128, call)
    return bool((_is_close(mine[0], wide) | _is_close(mine[0], _by_definition(call, wide))).all())


def _is_the_tensor_power(call, mine, _):
    x, exponent = _inputs(call)
    if not isinstance(exponent, float) or abs(exponent) != 0.5 or not x.is_floating_point():
        return False
    return bool(_is_close(mine[0], x.double() ** torch.full(x.shape, exponent).double()).all())


def _has_misfit(call, *_):
    operands = _inputs(call)[:2]
    (tensor,) = filter(torch.is_tensor, operands)
    (scalar,) = itertools.filterfalse(torch.is_tensor, operands)
    limits = torch.iinfo(tensor.dtype)
    return not limits.min <= scalar <= limits.max


def _compares_exactly(call, mine, _):
    x, other = _inputs(call)
    if widest(x.dtype) != torch.int64 or not isinstance(other, int):
        return False
    return mine[0].tolist() == [getattr(operator, _base(call))(n, other) for n in x.tolist()]


def _holds_truths(call, mine, truths):
    dtype = call.get("self").dtype if SCHEMAS[call.name].is_in_place else torch.bool
    return same_values(mine[0], truths.to(dtype))


def _compares_rounded(call, mine, _):
    x, other = _inputs(call)
    if not x.is_floating_point() or x.itemsize > 1 or not isinstance(other, int | float):
        return False
    rounded = torch.tensor(float(other)).to(x.dtype).item()
    return _holds_truths(call, mine, getattr(operator, _base(call))(x.double(), rounded))


def _ignores_idle_bounds(call, mine, _):
    x, low, high = _inputs(call)
    if widest(x.dtype) != torch.int64 or torch.is_tensor(low) or torch.is_tensor(high):
        return False
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    expected = [min(max(n, low), high) for n in x.flatten().tolist()]
    return mine[0].dtype == x.dtype and mine[0].flatten().tolist() == expected


def _divides_as_numbers(call, mine, _):
    is_bool = mine[0].dtype == torch.bool
    return is_bool and same_values(mine[0], _computed_in(torch.int64, call).bool())


def _mixes_uint64(call, *_):
    dtypes = {x.dtype for x in _inputs(call) if torch.is_tensor(x)}
    return torch.uint64 in dtypes and any(d.is_signed and widest(d) == torch.int64 for d in dtypes)


_ARITHMETIC = ("add", "sub", "mul", "div", "floor_divide", "fmod", "remainder", "pow", "reciprocal")
_ARITHMETIC = with_in_place(*_ARITHMETIC)
_COMPARISONS = with_in_place("eq", "ne", "lt", "le", "gt", "ge")
_ONLY_OURS, _ONLY_THEIRS = (True, False), (False, True)
_COMPLEX32 = "Where PyTorch would give complex32, the result is complex64."
_IDLE_BOUND = "An integer bound that can never bind changes nothing"

DIFFERENCES = [
    Difference(
        "bool quotients",
        with_in_place("div"),
        "Division and powers take it as 0 or 1.",
        _divides_as_numbers,
        _ONLY_THEIRS,
    ),
    Difference(
        "rounded once",
        _ARITHMETIC,
        "Narrow floats are computed in float32, and complex64 in complex128, and rounded once.",
        _is_rounded_once,
    ),
    Difference("no complex32", _ARITHMETIC, _COMPLEX32, _takes_complex64),
    Difference(
        "no complex32 holes", _ARITHMETIC + _COMPARISONS, _COMPLEX32, _takes_complex64, _ONLY_THEIRS
    ),
    Difference(
        "complex infinities",
        _ARITHMETIC,
        "Complex infinities follow C's Annex G, and a real factor scales each part alone.",
        _keeps_complex_infinities,
    ),
    Difference(
        "half powers",
        with_in_place("pow"),
        "A power is the same whether its exponent is a scalar or a tensor",
        _is_the_tensor_power,
    ),
    Difference(
        "scalars that do not fit",
        _ARITHMETIC,
        "An integer that the dtype does not hold is an error",
        lambda call, *_: "Scalar" in call.name and _has_misfit(call),
        _ONLY_OURS,
    ),
    Difference(
        "exact comparisons",
        _COMPARISONS,
        "Integers compare exactly, whatever their dtypes",
        _compares_exactly,
    ),
    Difference(
        "comparisons with 8-bit floats",
        _COMPARISONS,
        "A float is first rounded to the dtype",
        _compares_rounded,
    ),
    Difference("idle bounds", with_in_place("clamp"), _IDLE_BOUND, _ignores_idle_bounds),
    Difference(
        "idle bounds that PyTorch refuses",
        with_in_place("clamp", "hardtanh"),
        _IDLE_BOUND,
        _ignores_idle_bounds,
        _ONLY_THEIRS,
    ),
    Difference(
        "uint64 with a signed dtype",
        ("where",),
        "uint64 with a signed dtype is an error",
        _mixes_uint64,
        _ONLY_OURS,
    ),
]
