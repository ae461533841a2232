"""The methods of Tensor that need not be fast."""

import importlib
import math
from collections.abc import Iterator
from typing import Any

from . import _core
from ._core import Tensor
from .errors import ArgumentTypeError, ExchangeError

_OPENING = "opweave.Tensor("
_LINE_WIDTH = 100
_DIGITS = 6


def describe(tensor: Tensor, shown: Any) -> str:
    """`shown` is as from tolist, with an Ellipsis where elements are left out."""
    texts = _texts(shown)
    width = max(map(len, _leaves(texts)), default=0)
    parts = [_lay_out(texts, width, len(_OPENING))]
    if sum(1 for _ in _leaves(texts)) != math.prod(tensor.shape) or 0 in tensor.shape:
        parts.append(f"shape={tensor.shape}")
    parts.append(f"dtype={tensor.dtype!r}")
    if tensor.device != "cpu":
        parts.append(f"device={tensor.device!r}")
    return f"{_OPENING}{', '.join(parts)})"


def format_tensor(tensor: Tensor, spec: str) -> str:
    """As in PyTorch, a 0-d tensor is formatted as its number."""
    if tensor.ndim == 0:
        return format(tensor.item(), spec)
    if spec:
        raise ArgumentTypeError(
            f"the format {spec!r} needs a 0-d tensor, not one of shape {tensor.shape}"
        )
    return repr(tensor)


def reduce(tensor: Tensor) -> tuple[object, ...]:
    return _core.from_bytes, (_core.to_bytes(tensor), tensor.dtype, tensor.shape, tensor.device)


def to_numpy(tensor: Tensor, dtype: object, copy: bool | None) -> object:
    """NumPy asks this where the buffer protocol fails: on a card, and for the dtypes it lacks."""
    if tensor.device != "cpu":
        raise ExchangeError(
            f"NumPy cannot read a tensor on {tensor.device}; "
            "use opweave._to_copy(tensor, device='cpu')"
        )
    numpy = importlib.import_module("numpy")
    if hasattr(numpy, tensor.dtype):
        array = numpy.asarray(memoryview(tensor))  # type: ignore[arg-type, unused-ignore]
    else:
        try:
            narrow = numpy.dtype(getattr(importlib.import_module("ml_dtypes"), tensor.dtype))
        except ImportError as error:
            raise ExchangeError(f"NumPy needs ml_dtypes for {tensor.dtype}") from error
        except (AttributeError, TypeError) as error:
            raise ExchangeError(f"neither NumPy nor ml_dtypes has {tensor.dtype}") from error
        array = numpy.asarray(_core.view_bits(tensor)).view(narrow)
    options = {} if copy is None else {"copy": copy}
    return (numpy.array if options else numpy.asarray)(array, dtype, **options)


def _texts(shown: Any) -> Any:
    if isinstance(shown, list):
        return [_texts(item) for item in shown]
    if isinstance(shown, float | complex):
        real, imag = _rounded(shown.real), _rounded(shown.imag)
        shown = complex(real, imag) if isinstance(shown, complex) else real
    return shown if shown is ... else repr(shown).strip("()")


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")


def _leaves(texts: Any) -> Iterator[str]:
    if isinstance(texts, str):
        yield texts
    elif isinstance(texts, list):
        for item in texts:
            yield from _leaves(item)


def _lay_out(texts: Any, width: int, column: int) -> str:
    if not isinstance(texts, list):
        return "..." if texts is ... else str(texts).rjust(width)
    items = [_lay_out(item, width, column + 1) for item in texts]
    margin = "\n" + " " * (column + 1)
    if texts and isinstance(texts[0], list):
        gap = "\n" if isinstance(texts[0][0], list) else ""
        return "[" + f",{gap}{margin}".join(items) + "]"
    per_line = max(1, (_LINE_WIDTH - column) // (width + 2))
    lines = (", ".join(items[at : at + per_line]) for at in range(0, len(items), per_line))
    return "[" + f",{margin}".join(lines) + "]"
