"""Runs one call on both libraries, and compares the outcomes: a list of results, or an error."""

import importlib
import math
import re
from dataclasses import dataclass, replace

import opweave
import torch
from torch import is_tensor
from torch.utils._pytree import tree_leaves, tree_map_only

from .samples import SCHEMAS, Call, aten, copied

# These move or select elements, so values must be equal. The rest get torch.testing's tolerance.
_EXACT = {
    *("view", "permute", "reshape", "resize_", "resize_as_", "clone", "copy_", "_to_copy"),
    *("pad", "constant_pad_nd", "kthvalue", "median", "nanmedian", "masked_median"),
    *("sort", "sort_values", "topk", "mode"),
}
_DTYPE_REFUSAL = re.compile("not implemented for|must be either float|[Uu]nsupported|not support")
_NOT_DATA = {"q", "logsumexp"}  # tensors that keep their dtype when a sample is recast


def dtype_name(dtype):
    return str(dtype).removeprefix("torch.")


def widest(dtype):
    if dtype.is_complex:
        return torch.complex128
    return torch.float64 if dtype.is_floating_point else torch.int64


@dataclass(frozen=True)
class Hole:
    """A dtype that PyTorch lacks for an operator, and one that it has, whose samples stand in."""

    dtype: torch.dtype
    stand_in: torch.dtype

    @classmethod
    def bridge(cls, dtype, supported):
        # No index is int16, so every tensor of that dtype in a sample holds data.
        choices = {torch.int64: [torch.int16], torch.complex128: [torch.complex64]}
        usable = [*choices.get(widest(dtype), []), torch.float32]
        return cls(dtype, next(each for each in usable if each in supported))

    def recast(self, call, before, change):
        def each(x):
            return change(x) if x.dtype == before else x

        arguments = {
            name: value if name in _NOT_DATA else tree_map_only(torch.Tensor, each, value)
            for name, value in call.arguments.items()
        }
        return replace(call, arguments=arguments)

    def narrow(self, call):
        """Never reversing an order, since a sample may have to stay sorted."""

        def change(x):
            if self.dtype == torch.bool:
                return x > 0
            return (x if self.dtype.is_signed else (x + 9).clamp(min=0)).to(self.dtype)

        return self.recast(call, self.stand_in, change)

    def expect(self, call, oracle):
        """The answer in the widest dtype. The stand-in's tells which results take the input's."""
        wide = widest(self.stand_in)
        typed = oracle(self.recast(call, self.dtype, lambda x: x.to(self.stand_in)))
        widened = self.recast(call, self.dtype, lambda x: x.to(wide))
        kept = {n: v.to(wide) for n, v in call.arguments.items() if n in _NOT_DATA and is_tensor(v)}
        exact = oracle(replace(widened, arguments=widened.arguments | kept))
        computes_fractions = widest(self.dtype) != wide and not is_exact(call)
        dtype = wide if computes_fractions else self.dtype
        pairs = zip(exact, typed, strict=True)
        return [x.to(dtype) if is_tensor(y) and y.dtype == self.stand_in else x for x, y in pairs]


def _families():
    """Not imported at the top, since the families import this module."""
    return importlib.import_module(".families", __package__)


def is_exact(call):
    return SCHEMAS[call.name].base_name in _EXACT | _families().EXACT


def variants(call):
    """The call as it is, in two other layouts, and with special values."""
    yield call
    yield call.map_tensors(_every_other)
    if any(is_tensor(x) and x.ndim > 1 for x in call.arguments.values()):
        yield call.map_tensors(_column_major)
    x = call.arguments.get("self")
    if is_tensor(x) and x.is_floating_point():
        specials = torch.tensor([math.nan, -math.nan, math.inf, -math.inf, 0.0, -0.0])
        picks = specials[torch.randint(len(specials), x.shape)].double()
        sprinkled = torch.where(torch.rand(x.shape) < 0.3, picks, x.double()).to(x.dtype)
        yield replace(call, arguments=call.arguments | {"self": sprinkled})


def _every_other(x):
    return torch.zeros([*x.shape, 2], dtype=x.dtype)[..., 1].copy_(x)


def _column_major(x):
    backward = list(reversed(range(x.ndim)))
    return x.permute(backward).contiguous().permute(backward)


def _oracle(call):
    arguments = dict(copied(call).arguments)
    if oracle := _families().ORACLES.get(call.name):
        return tree_leaves(oracle(**arguments))
    function = aten(call.name)
    if outputs := arguments.pop("out", None):
        function = function.overloadpacket
        arguments |= _named_outputs(function, outputs)
    return tree_leaves(function(**arguments))


def _named_outputs(packet, outputs):
    schemas = (getattr(packet, overload)._schema for overload in packet.overloads())
    names = ([each.name for each in schema.arguments if each.is_out] for schema in schemas)
    return dict(zip(next(filter(None, names)), outputs, strict=True))


def theirs(call, hole=None):
    """PyTorch's outcome, and whether it had to come through a wider dtype."""
    outcome = _attempt(lambda: _oracle(call))
    if hole and isinstance(outcome, Exception) and _DTYPE_REFUSAL.search(str(outcome)):
        return _attempt(lambda: hole.expect(call, _oracle)), True
    return outcome, False


def _attempt(run):
    try:
        return run()
    except (RuntimeError, IndexError, ValueError, TypeError) as error:
        return error


def ours(call):
    """By the function that picks the overload, where the call has outputs, and else by name."""
    schema = SCHEMAS[call.name]
    given = copied(call).arguments
    arguments = {each.name: given[each.name] for each in schema.arguments if each.name in given}
    for name in (each.name for each in schema.arguments if each.type.is_written):
        x = arguments[name]
        if is_tensor(x) and x.is_contiguous():
            arguments[name] = opweave.clone(x)  # only Opweave's own storage can grow
    opweave.manual_seed(0)  # so that a random operator writes to outputs what it returns
    try:
        if "out" in given:
            results = getattr(opweave, schema.base_name)(**arguments, out=given["out"])
        else:
            results = opweave.call(call.name, **arguments)
    except opweave.Error as error:
        return error
    return tree_leaves(tree_map_only(opweave.Tensor, torch.from_dlpack, results))


def with_outputs(call, results):
    """The same call into spaced outputs, or None for an operator that takes none."""
    types = {str(result.type) for result in SCHEMAS[call.name].results}
    if "out" in call.arguments or types != {"Tensor"}:
        return None
    outputs = tree_map_only(torch.Tensor, lambda x: _every_other(torch.ones_like(x)), results)
    return Call(call.name, call.arguments | {"out": outputs})


def same_values(mine, expected, exact=True):
    if mine.dtype != expected.dtype or mine.shape != expected.shape:
        return False
    wide, wanted = mine.to(widest(mine.dtype)), expected.to(widest(mine.dtype))
    if bool(((wide == wanted) | (wide.isnan() & wanted.isnan())).all()):
        return True
    if exact or mine.itemsize == 1:  # torch.testing has no tolerance for 8-bit floats
        return False
    try:
        torch.testing.assert_close(mine, expected, equal_nan=True)
    except AssertionError:
        return False
    return True


def _steps(x):
    return [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]


def disagreement(call, mine, expected, compares_strides=True):
    """None, or what differs."""
    if isinstance(mine, Exception) or isinstance(expected, Exception):
        both = isinstance(mine, Exception) and isinstance(expected, Exception)
        return None if both else "only one raises"
    if len(mine) != len(expected):
        return "the number of results"
    schema = SCHEMAS[call.name]
    promises_strides = any(result.type.alias for result in schema.results) or any(
        argument.name in ("memory_format", "stride") for argument in schema.arguments
    )
    for place, (x, y) in enumerate(zip(mine, expected, strict=True)):
        if x is None or y is None:
            if x is not y:
                return f"whether result {place} is left out"
            continue
        if schema.base_name in _families().UNSET:
            if (x.dtype, x.shape) != (y.dtype, y.shape):
                return f"the dtype or shape of result {place}"
        elif not same_values(torch.as_tensor(x), torch.as_tensor(y), is_exact(call)):
            return f"result {place}"
        if compares_strides and promises_strides and x.numel() and _steps(x) != _steps(y):
            return f"the strides of result {place}: {x.stride()}, not {y.stride()}"
    return None
