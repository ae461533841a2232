"""What the generated tests need to know of an operator."""

import zlib
from itertools import zip_longest
from typing import NamedTuple

from . import c_forms
from .dtypes import Dtype
from .model import Operator
from .schema import Argument, Type


def sample_type(type_: Type, is_outside: bool) -> str:
    """As in the public interface, but a tensor is the tests' own array."""
    if type_.meaning != "Tensor":
        return c_forms.argument_type(type_)
    array = "ow_array" if is_outside else "array"
    if not type_.is_list:
        return f"{array} *"
    return f"const {array}s *" if type_.optional else f"{array}s"


def typed_argument(argument: Argument, value: str) -> str:
    """The C form of the tagged `value`, in which None is all zeros."""
    payload = f"{value}.as.{c_forms.argument_form(argument.type).member}"
    if c_forms.is_pointed_to(argument.type):
        return f"{value}.type == OW_TYPE_NONE ? NULL : &{payload}"
    if argument.type.is_list and argument.type.is_written:
        return f"(ow_mutable_tensors){{(ow_tensor *const *){payload}.data, {payload}.size}}"
    return payload


class ForeachInput(NamedTuple):
    own: Argument  # of the pointwise operator
    place: int | None  # among its function's inputs; None for the string that chooses a function
    form: str  # a foreach_input of tests/reference/foreach.h
    member: str  # of foreach_args


def foreach_inputs(operator: Operator) -> list[ForeachInput]:
    """How a _foreach_ form takes each argument of its pointwise operator."""
    assert operator.each and operator.each.kernel.mapped
    names = operator.each.kernel.mapped.first.inputs
    inputs = []
    for own, given in zip_longest(operator.each.schema.arguments, operator.schema.arguments):
        index = names.index(own.name) if own.name in names else None
        type_ = (given or own).type
        if index is None:
            form, member = "", "shared.word"
        elif type_.is_list:
            kind = type_.meaning
            form, member = f"{kind.upper()}_LIST", f"{kind.lower()}_lists[{index}]"
        elif type_.meaning == "Tensor":
            form = "SHARED_TENSOR" if own.type.meaning == "Tensor" else "SCALARS_IN_TENSOR"
            member = f"shared.tensors[{index}]"
        else:
            form = "SHARED_SCALAR"
            member = f"shared.scalars[{index}]" + ".as" * (type_.meaning != "Scalar")
        inputs.append(ForeachInput(own, index, form if given else "BY_DEFAULT", member))
    return inputs


def light_dtypes(operator: Operator, backend: str) -> list[Dtype]:
    """One for each kernel function and element size. Operators take turns within each group."""
    groups: dict[tuple[str, int], list[Dtype]] = {}
    for dtype in operator.dtypes[backend]:
        groups.setdefault((operator.kernel.symbol(dtype, backend), dtype.size), []).append(dtype)
    turn = zlib.crc32(operator.name.encode())
    return [group[turn % len(group)] for group in groups.values()]
