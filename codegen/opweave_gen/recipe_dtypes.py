"""Follows one dtype of a composite through its calls, to find the cells that they may need.

Only a shape rule knows the dtype of its result, and only the caller that of a second tensor. So
each value has a set of likely dtypes. A call is wrong if its callee offers none of them, and a slim
build takes all that it does offer.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .dtypes import BY_NAME, Dtype
from .model import Operator
from .recipe import NONE, Attribute, Chosen, Constant, Given, Items, Recipe, Step, Value
from .schema import Symbol

_Dtypes = frozenset[Dtype]
_CATEGORIES = {"bool": 0, "unsigned": 1, "signed": 1, "float": 2, "complex": 3}
_BOOL, _INT64, _FLOAT32, _FLOAT64 = (BY_NAME[n] for n in ("bool", "int64", "float32", "float64"))
_OF_NUMBERS = {"bool": _BOOL, "int": _INT64, "float": _FLOAT32}


class Need(NamedTuple):
    """A callee, and the dtypes of which the call needs one."""

    callee: Operator
    dtypes: _Dtypes
    offset: int

    def could_be_met(self) -> bool:
        """By the callee's kernel, whatever the registry lists."""
        return not self.dtypes or any(each.kind in self.callee.kernel.kinds for each in self.dtypes)


def needs(op: Operator, recipe: Recipe, cell: Dtype) -> Iterator[Need]:
    flow = _Flow(op, recipe, cell)
    for step in recipe.steps:
        yield Need(step.callee, flow.follow(step), step.offset)
    if recipe.copy and flow.is_widened:
        yield from (Need(recipe.copy, frozenset([dtype]), 0) for dtype in (cell, _FLOAT32))
    if recipe.copy and op.has_out:
        yield from (Need(recipe.copy, flow.dtypes(value), 0) for value in recipe.block.values)


def _is_exact(dtype: Dtype) -> bool:
    return dtype.kind not in ("float", "complex")


def _real(dtype: Dtype) -> Dtype:
    if dtype.kind != "complex":
        return dtype
    return BY_NAME.get(f"float{dtype.size * 4}", _FLOAT32)


def _promoted(first: _Dtypes, second: _Dtypes, is_number: bool) -> _Dtypes:
    """A number decides only where it is of a higher category."""
    found = set()
    for one in first:
        for other in second:
            order = _CATEGORIES[one.kind] - _CATEGORIES[other.kind]
            found |= {one} if order > 0 or (order == 0 and is_number) else {other}
            found |= {one} if order == 0 else set()
    return frozenset(found)


class _Flow:
    def __init__(self, op: Operator, recipe: Recipe, cell: Dtype) -> None:
        arguments = op.schema.arguments
        tensors = [each for each in arguments if each.type.meaning == "Tensor"]
        is_tensor = op.dispatch in tensors or not tensors  # a dtype that is None leaves it to one
        self._dispatched = arguments.index(op.dispatch if is_tensor else tensors[0])
        self.is_widened = recipe.widens and cell.is_narrow_float
        self._cell = _FLOAT32 if self.is_widened else cell
        self._named = frozenset([cell])  # by a dtype argument, which turns the widening off
        self._made: dict[int, _Dtypes] = {}
        self._chosen: dict[Chosen, _Dtypes] = {}

    def dtypes(self, value: Value) -> _Dtypes:
        match value:
            case Constant(value=Symbol(name)) if name in BY_NAME:
                return frozenset([BY_NAME[name]])
            case Constant(value=bool() | int() | float() as number):
                return frozenset([_OF_NUMBERS[type(number).__name__]])
            case Constant():
                return frozenset()
            case Attribute(name="dtype"):
                return self.dtypes(value.tensor)
            case Items():
                return self._all(value.items)
            case Chosen():
                if value not in self._chosen:
                    self._chosen[value] = self._all(value.alternatives)
                return self._chosen[value]
            case _ if value.type.meaning in _OF_NUMBERS:
                return frozenset([_OF_NUMBERS[value.type.meaning]])
            case Given() if value.type.meaning == "ScalarType":
                return self._named
            case Given() if value.index == self._dispatched:
                return frozenset([self._cell])
            case Given() | Attribute():
                # It may be a mask or an index, or bring a float to integers.
                floats = [_FLOAT32] if _is_exact(self._cell) else []
                return frozenset([self._cell, _BOOL, _INT64, *floats])
        return self._made[value.slot]

    def _all(self, values: Iterable[Value]) -> _Dtypes:
        return frozenset(dtype for value in values for dtype in self.dtypes(value))

    def follow(self, step: Step) -> _Dtypes:
        """The call's likely cells. It also notes what the call gives."""
        cells = self._cells(step)
        offered = {dtype for listed in step.callee.dtypes.values() for dtype in listed}
        for made in step.results:
            self._made[made.slot] = self._results(step, made.index, (cells & offered) or cells)
        return cells

    def _cells(self, step: Step) -> _Dtypes:
        bound, callee = step.bound, step.callee
        given = {name: value for name, value in bound.items() if value.type is not NONE}
        dispatched = bound[callee.dispatch]
        named: _Dtypes = frozenset()
        if callee.dispatch.type.meaning == "ScalarType":
            named = self.dtypes(dispatched)
            if named and (isinstance(dispatched, Constant) or not dispatched.type.optional):
                return named
        operands = [value for each, value in given.items() if each.name in callee.kernel.promotes]
        operands.sort(key=lambda value: value.type.meaning != "Tensor")
        if not operands:
            tensors = [value for each, value in given.items() if each.type.meaning == "Tensor"]
            operands = [dispatched] if dispatched in tensors else tensors[:1]
        found = self.dtypes(operands[0]) if operands else frozenset([_FLOAT32])
        for value in operands[1:]:
            promoted = _promoted(found, self.dtypes(value), value.type.meaning != "Tensor")
            found = promoted | (found if value.type.optional or not promoted else frozenset())
        return found | named

    def _results(self, step: Step, index: int, cells: _Dtypes) -> _Dtypes:
        result, mapped = step.callee.schema.results[index], step.callee.kernel.mapped
        named = [v for v in step.arguments if v.type.meaning == "ScalarType" and self.dtypes(v)]
        if named and (isinstance(named[0], Constant) or not named[0].type.optional):
            return self.dtypes(named[0]) if index == 0 else self.dtypes(named[0]) | {_INT64}
        if result.type.alias:
            return cells
        if mapped and mapped.first.result == "bool":
            return frozenset([_BOOL])
        if mapped:
            found = (_FLOAT32 if mapped.first.makes_float(d.kind) else d for d in cells)
            return frozenset(map(_real, found) if mapped.first.result == "real" else found)
        if result.name == "indices":
            return frozenset([_INT64])
        floats = [_FLOAT32, _FLOAT64] if any(map(_is_exact, cells)) else []
        return cells | self._all(named) | {_BOOL, _INT64, *map(_real, cells), *floats}
