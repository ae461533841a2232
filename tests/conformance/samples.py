"""Turns PyTorch's OpInfo samples into calls of ATen overloads.

A sample is written for a Python function such as `torch.nn.functional.pad`. Running it while
watching the dispatcher gives the overload and the arguments that it comes down to, so no operator
needs a mapping of its own.
"""

import contextlib
import functools
import itertools
from dataclasses import dataclass, replace

import opweave
import torch
from opweave_gen import dtypes
from opweave_gen.schema_parser import parse_schema
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo import core as opinfo
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

DTYPES = [getattr(torch, dtype.name) for dtype in dtypes.DTYPES]
SCHEMAS = {name: parse_schema(text) for name, text in opweave.schemas().items()}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict  # by name; with "out" where the sample gives its own outputs

    def map_tensors(self, change):
        return replace(self, arguments=tree_map_only(torch.Tensor, change, self.arguments))

    def get(self, name):
        """An argument, or its default."""
        defaults = {a.name: a.default.value for a in SCHEMAS[self.name].arguments if a.default}
        return (defaults | self.arguments)[name]

    def __str__(self):
        def describe(x):
            shown = f" {x.tolist()}" if x.numel() <= 12 else ""
            return f"<{x.dtype} {list(x.shape)} strides {list(x.stride())}{shown}>"

        return f"{self.name}({self.map_tensors(describe).arguments})"


def aten(name):
    """PyTorch's overload, or None for an operator that is Opweave's own."""
    base, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, base, None), overload or "default", None)


def _inputs(overload):
    return [(a.name, str(a.type)) for a in overload._schema.arguments if not a.is_out]


@functools.cache
def _is_form_of(overload, name):
    """Whether it is our operator, or that with `out=`."""
    theirs = aten(name)
    has_out = any(argument.is_out for argument in overload._schema.arguments)
    return overload is theirs or (
        has_out
        and overload.overloadpacket is getattr(theirs, "overloadpacket", None)
        and _inputs(overload) == _inputs(theirs)
    )


class _Recorder(TorchDispatchMode):
    def __init__(self, name):
        super().__init__()
        self.name, self.calls = name, []

    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if _is_form_of(overload, self.name):
            parameters = overload._schema.arguments
            given = dict(zip((each.name for each in parameters), args, strict=False)) | kwargs
            if outputs := [given.pop(each.name) for each in parameters if each.is_out]:
                given["out"] = outputs
            self.calls.append(copied(Call(self.name, given)))
        else:
            with self:  # a composite may come down to the operator
                results = overload.decompose(*args, **kwargs)
            if results is not NotImplemented:
                return results
        return overload(*args, **kwargs)


def copied(call):
    """The same call on fresh memory, with the same strides and the same sharing."""
    storages = {}

    def copy(x):
        x = x.resolve_conj().resolve_neg()
        storage = x.untyped_storage()
        fresh = storages.setdefault(storage._cdata, storage.clone())
        return torch.empty(0, dtype=x.dtype).set_(fresh, x.storage_offset(), x.shape, x.stride())

    return call.map_tensors(copy)


def _record(name, entry, samples):
    function = entry.inplace_variant if SCHEMAS[name].is_in_place else None
    recorder = _Recorder(name)
    for sample in samples:
        # In inference mode a composite reaches the recorder whole. PyTorch's answer, an error
        # too, is asked for later.
        with torch.inference_mode(), recorder, contextlib.suppress(Exception):
            (function or entry.op)(sample.input, *sample.args, **sample.kwargs)
    return recorder.calls


def _pointwise_samples(entry, dtype, arity):
    """The reference inputs that try values. The rest try layouts, on up to a million elements."""
    kinds = ["small"] if dtype != torch.bool else []
    if dtype.itemsize > 1 and (arity == "binary" or entry.handles_large_floats):
        kinds.append("large")
    takes_extremes = arity == "binary" or entry.handles_complex_extremal_values
    if dtype.is_floating_point or (dtype.is_complex and takes_extremes):
        kinds.append("extremal")
    yield from entry.sample_inputs("cpu", dtype)
    for kind in kinds:
        generate = getattr(opinfo, f"generate_elementwise_{arity}_{kind}_value_tensors")
        yield from generate(entry, device="cpu", dtype=dtype, requires_grad=False)


def _samples(entry, dtype):
    torch.manual_seed(0)
    if isinstance(entry, opinfo.UnaryUfuncInfo | opinfo.BinaryUfuncInfo):
        arity = "unary" if isinstance(entry, opinfo.UnaryUfuncInfo) else "binary"
        return list(_pointwise_samples(entry, dtype, arity))
    if entry.reference_inputs_func:  # these begin with the sample inputs
        return list(entry.reference_inputs("cpu", dtype))
    return list(entry.sample_inputs("cpu", dtype))


def _reaches(name, entry, count=None):
    supported = entry.supported_dtypes("cpu")
    dtype = next((each for each in (torch.float32, *DTYPES) if each in supported), None)
    samples = itertools.islice(entry.sample_inputs("cpu", dtype), count) if dtype else []
    return bool(_record(name, entry, samples))


@functools.cache
def entries(name, borrowed=None):
    """The entries that bear the operator's name; failing those, the first few that call it."""
    if borrowed:
        return [entry for entry in op_db if entry.full_name == borrowed]
    base = SCHEMAS[name].base_name.strip("_")
    named = [
        entry
        for entry in op_db
        if base in (entry.name.rpartition(".")[2].strip("_"), entry.aten_name)
        and not entry.name.startswith("masked.")
        and _reaches(name, entry)
    ]
    return named or list(itertools.islice((each for each in op_db if _reaches(name, each, 4)), 3))


def sample_calls(name, entry, dtype, adapt=None):
    samples = _samples(entry, dtype)
    if adapt:
        return [Call(name, arguments) for arguments in adapt(samples)]
    return _record(name, entry, samples)


def error_calls(name, entry):
    if not entry.error_inputs_func:
        return []
    return _record(name, entry, [error.sample_input for error in entry.error_inputs("cpu")])
