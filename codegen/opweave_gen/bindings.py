"""A registry's signatures as JSON, for those who write bindings. The format is public."""

import json

from . import c_forms, defaults
from .entry_points import EntryPoints, Parameter
from .model import BACKENDS, Operator, Registry
from .schema import Literal, Symbol, Type

VERSION = 1

_Object = dict[str, object]


def render(registry: Registry) -> str:
    dtypes = [
        {"name": d.name, "c_name": d.enum, "value": d.value, "kind": d.kind, "size": d.size}
        for d in registry.dtypes
    ]
    operators = [_operator(operator) for operator in registry.operators]
    return json.dumps({"version": VERSION, "dtypes": dtypes, "operators": operators}, indent=2)


def _operator(operator: Operator) -> _Object:
    entry = EntryPoints(operator)
    return {
        "name": operator.name,
        "schema": str(operator.schema),
        "doc": operator.doc,
        "c_name": operator.cname,
        "c_out_name": f"{operator.cname}_out" if operator.has_out else None,
        "arguments": [_argument(parameter) for parameter in entry.arguments],
        "results": [_parameter(parameter, parameter.form.c_type) for parameter in entry.results],
        "dtypes": {name: [dtype.name for dtype in operator.dtypes[name]] for name in BACKENDS},
    }


def _parameter(parameter: Parameter, c_type: str) -> _Object:
    type_ = parameter.argument.type
    return {
        "name": parameter.argument.name,
        "type": str(type_),
        "c_name": parameter.name,
        "c_type": c_type,
        "value_type": parameter.form.enum,
        "is_written": type_.is_written,
    }


def _argument(parameter: Parameter) -> _Object:
    argument, type_ = parameter.argument, parameter.argument.type
    described = _parameter(parameter, c_forms.argument_type(type_)) | {
        "is_optional": type_.optional,
        "is_keyword_only": argument.keyword_only,
        "length": type_.length,
    }
    if argument.default:
        described["default"] = _value(type_, argument.default.value)
    return described


def _value(type_: Type, value: Literal) -> object:
    if value is None:
        return None
    if type_.is_list:
        items = value if isinstance(value, tuple) else (value,) * (type_.length or 1)
        return [_value(Type(type_.base), item) for item in items]
    if isinstance(value, Symbol):
        constant = defaults.constant(type_.meaning, value)
        return int(constant) if type_.meaning == "int" else constant
    return float(value) if type_.meaning == "float" and isinstance(value, int) else value
