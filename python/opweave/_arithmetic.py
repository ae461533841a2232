"""Turns Python's operators on a Tensor into calls of ATen's. The extension calls these."""

import functools
import importlib.util
import re
import sys
from typing import Any

from . import _core
from ._conversions import is_instance
from ._core import Tensor

# An operator's overloads are NAME.Tensor and NAME.Scalar, but for these.
_WITH_TENSOR = {"floor_divide": "floor_divide", "matmul": "matmul", "pow": "pow.Tensor_Tensor"}
_WITH_NUMBER = {"pow": "pow.Tensor_Scalar"}
_COMMUTATIVE = {"add", "mul", "bitwise_and", "bitwise_or", "bitwise_xor"}
_NUMBERS = (int, float, complex)
# The methods under which PyTorch's `+=` and its kin reach `__torch_function__`.
_TORCH_IN_PLACE = re.compile(r"(add|sub|mul|div|floor_divide|remainder|pow)_|__i[a-z]+__")


def unary(name: str, tensor: Tensor) -> object:
    return _call(name, tensor)


def binary(name: str, left: Any, right: Any) -> object:
    """NotImplemented leaves the expression to the other operand, or `==` to identity."""
    tensor, other = (left, right) if isinstance(left, Tensor) else (right, left)
    is_number = isinstance(other, _NUMBERS)
    if type(other) not in _NUMBERS and not isinstance(other, Tensor):
        is_numpy_scalar = is_instance(other, "numpy", "generic")
        if (is_numpy_scalar or is_instance(other, "numpy", "ndarray")) and _numpy_reads(tensor):
            return NotImplemented
        if is_numpy_scalar:
            other = other.item()
            is_number = isinstance(other, _NUMBERS)
        if not is_number and not hasattr(type(other), "__dlpack__"):
            return NotImplemented

    if not is_number:
        return _call(_with_tensor(name), left, right)
    if name == "matmul":
        return NotImplemented
    if tensor is left or name in _COMMUTATIVE:
        return _call(_WITH_NUMBER.get(name) or f"{name}.Scalar", tensor, other)
    if name == "pow":
        return _call("pow.Scalar", other, tensor)
    if name == "remainder":  # the others take a number for a tensor
        other = _as_tensor(other, tensor)
    return _call(_with_tensor(name), other, tensor)


def torch_function(function: Any, _types: object, args: Any = (), kwargs: Any = None) -> object:
    """Lets `torch_tensor += tensor` write in place, where Python would only rebind the name."""
    is_in_place = _TORCH_IN_PLACE.fullmatch(getattr(function, "__name__", ""))
    if is_in_place and len(args) == 2 and not kwargs and is_instance(args[0], "torch", "Tensor"):
        return function(args[0], sys.modules["torch"].from_dlpack(args[1]))
    return NotImplemented


def _call(overload: str, *args: object, **kwargs: object) -> object:
    """Opweave's own, even if an outside registry has taken the name."""
    return _core.call(f"opweave::{overload}", *args, **kwargs)


def _with_tensor(name: str) -> str:
    return _WITH_TENSOR.get(name) or f"{name}.Tensor"


def _numpy_reads(tensor: Tensor) -> bool:
    return tensor.device == "cpu" and _numpy_has(tensor.dtype)


@functools.cache
def _numpy_has(dtype: str) -> bool:
    if hasattr(sys.modules["numpy"], dtype):
        return True
    is_installed = bool(importlib.util.find_spec("ml_dtypes"))
    return is_installed and hasattr(importlib.import_module("ml_dtypes"), dtype)


def _as_tensor(number: complex, partner: Tensor) -> object:
    """A number widens a tensor only to another kind: from bool to integer, or to floating point."""
    dtype = partner.dtype
    if isinstance(number, complex):
        dtype = "complex64"
    elif isinstance(number, float) and ("int" in dtype or dtype == "bool"):
        dtype = "float32"
    elif dtype == "bool" and not isinstance(number, bool):
        dtype = "int64"
    return _call("scalar_tensor", number, dtype=dtype, device=partner.device)
