"""Checks a default against its type, and spells it as an `ow_value` initialiser."""

import math

from . import c_forms, c_text
from .diagnostics import unknown
from .dtypes import BY_NAME
from .schema import Literal, Symbol, Type

_ATEN_DTYPES = {"long": "int64", "int": "int32", "short": "int16"}
_SYMBOLS = {
    "int": {"Mean": "1", "Sum": "2"},  # ATen's loss reductions
    "ScalarType": {name: dtype.enum for name, dtype in BY_NAME.items()}
    | {name: BY_NAME[meant].enum for name, meant in _ATEN_DTYPES.items()},
    "Layout": {"strided": "OW_LAYOUT_STRIDED"},
    "MemoryFormat": {
        "contiguous_format": "OW_MEMORY_FORMAT_CONTIGUOUS",
        "preserve_format": "OW_MEMORY_FORMAT_PRESERVE",
        "channels_last": "OW_MEMORY_FORMAT_CHANNELS_LAST",
        "channels_last_3d": "OW_MEMORY_FORMAT_CHANNELS_LAST_3D",
    },
}
_ITEM_TYPES = {"str": "char *const"}


class MisfitError(Exception):
    """A default that is no value of its type. The message, if any, says more."""


def initialiser(type_: Type, value: Literal) -> str:
    if value is None:
        if not type_.optional:
            raise MisfitError(f"write '{type_}?' to allow None")
        return "{.type = OW_TYPE_NONE}"
    form = c_forms.argument_form(type_)
    spelled = _list(type_, value) if type_.is_list else _item(type_.meaning, value)
    return f"{{.type = {form.enum}, .as.{form.member} = {spelled}}}"


def constant(meaning: str, symbol: Symbol) -> str:
    """A bare word's spelling in C."""
    return _item(meaning, symbol)


def _list(type_: Type, value: Literal) -> str:
    if not isinstance(value, tuple):
        if type_.length is None:
            raise MisfitError
        value = (value,) * type_.length
    if not value:
        return "{NULL, 0}"
    items = ", ".join(_item(type_.meaning, item) for item in value)
    item_type = _ITEM_TYPES.get(type_.meaning) or c_forms.argument_type(Type(type_.meaning))
    return f"{{(const {item_type}[]){{{items}}}, {len(value)}}}"


def _item(meaning: str, value: Literal) -> str:
    match meaning, value:
        case "bool", bool():
            return str(value).lower()
        case "int", int(number) if not isinstance(value, bool):
            return _integer(number)
        case "float", int(number) | float(number):
            return _real(number)
        case "Scalar", int(number) | float(number):
            return _scalar(number)
        case "str", str(text) if "\0" not in text:
            return c_text.string(text)
        case _, Symbol(name) if meaning in _SYMBOLS:
            if name not in _SYMBOLS[meaning]:
                raise MisfitError(unknown("value", name, _SYMBOLS[meaning]))
            return _SYMBOLS[meaning][name]
        case _, Symbol(name) if name.title() in ("True", "False", "None"):
            raise MisfitError(f"did you mean '{name.title()}'?")
    raise MisfitError


def _scalar(number: float) -> str:
    if isinstance(number, bool):
        kind, member, spelled = "BOOL", "boolean", str(number).lower()
    elif isinstance(number, float):
        kind, member, spelled = "FLOAT", "real", _real(number)
    elif 2**63 <= number < 2**64:
        kind, member, spelled = "UINT", "unsigned_integer", f"{number}U"
    else:
        kind, member, spelled = "INT", "integer", _integer(number)
    return f"{{.kind = OW_SCALAR_{kind}, .as.{member} = {spelled}}}"


def _integer(number: int) -> str:
    if not -(2**63) <= number < 2**63:
        raise MisfitError("it needs more than 64 bits")
    return "INT64_MIN" if number == -(2**63) else str(number)


def _real(number: float) -> str:
    real = float(str(number + 0) if isinstance(number, int) else number)
    if not math.isfinite(real):
        raise MisfitError("it is too large for a double")
    return repr(real)
