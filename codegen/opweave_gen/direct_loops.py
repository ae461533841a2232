"""Which of the CPU's loops a pointwise function has, beyond the one on its compute type."""

from collections.abc import Iterator
from dataclasses import dataclass

from .dtypes import BY_NAME, Dtype
from .functions import Function

_BYTES = ("uint8", "bool")  # masks and images, for which every quick function has loops
_NARROW_INTEGERS = ("int8", "int16")
_FLOATS = ("float16", "bfloat16", "float32", "float64")
_WIDE_INTEGERS = ("int32", "int64")
_COMPLEX = ("complex64", "complex128")


@dataclass(frozen=True)
class Loop:
    name: str
    arrays: tuple[str, ...]  # its other inputs are single values


@dataclass(frozen=True)
class DirectLoops:
    """An owk_direct_loops."""

    dtype: Dtype
    result: Dtype
    on_arrays: Loop | None
    on_first_array: Loop | None
    on_second_array: Loop | None

    @property
    def loops(self) -> tuple[Loop | None, ...]:
        return self.on_arrays, self.on_first_array, self.on_second_array

    @property
    def is_always_built(self) -> bool:
        return self.dtype.name in _BYTES


def _dtypes(function: Function) -> Iterator[Dtype]:
    names = [] if function.slow else ["uint8"] if function.for_bool else [*_BYTES]
    if function.direct:
        names += [*_NARROW_INTEGERS, *_WIDE_INTEGERS, *_FLOATS]
    if function.direct_complex:
        names += _COMPLEX
    return (BY_NAME[name] for name in names if BY_NAME[name].kind in function.kinds)


def _loops_to_numbers(function: Function, compute: Dtype) -> Iterator[DirectLoops]:
    """A comparison in place gives ones and zeros of its operands' dtype."""
    for dtype in _dtypes(function):
        if dtype.name in (*_WIDE_INTEGERS, *_FLOATS) and function.compute(dtype) == compute:
            stem = f"{function.name}_to_{dtype.name}"
            on_arrays = Loop(f"{stem}_loop", function.operands)
            on_first = Loop(f"{stem}_first_loop", function.operands[:1])
            yield DirectLoops(dtype, dtype, on_arrays, on_first, None)


def direct_loops(function: Function, compute: Dtype) -> Iterator[DirectLoops]:
    """For the dtypes of one compute type. The engine takes the first that suit a call."""
    operands, gives_bool = function.operands, function.result == "bool"
    if function.scalars == "compare":
        yield from _loops_to_numbers(function, compute)
    if function.by_value and compute.kind == "complex":
        for dtype in (BY_NAME[name] for name in _COMPLEX):
            on_arrays = Loop(f"{function.name}_loop", operands) if dtype == compute else None
            on_first = Loop(f"{function.name}_{dtype.name}_first_loop", operands[:1])
            yield DirectLoops(dtype, dtype, on_arrays, on_first, None)
    for dtype in _dtypes(function):
        is_narrow, is_integer = dtype != compute, dtype.kind not in ("float", "complex")
        if function.compute(dtype) != compute or function.makes_float(dtype.kind):
            continue
        if is_narrow and not is_integer and gives_bool:
            continue
        stem = f"{function.name}_{dtype.name}"
        # Repeating a narrow integer costs little, and few calls repeat the first operand.
        broadcasts = len(operands) > 1 and not function.seldom_broadcasts
        takes_values = broadcasts and not (is_narrow and is_integer)
        takes_first = broadcasts and len(operands) == 2 and not is_integer and not gives_bool
        yield DirectLoops(
            dtype,
            BY_NAME["bool"] if gives_bool else dtype,
            Loop(f"{stem if is_narrow else function.name}_loop", function.arrays),
            Loop(f"{stem}_first_loop", operands[:1]) if takes_values else None,
            Loop(f"{stem}_second_loop", operands[1:]) if takes_first else None,
        )
