"""The Python form of each schema type and operator, for the package's stub."""

import itertools
import keyword
from collections import defaultdict
from collections.abc import Iterator

from .model import Operator, Registry, has_out_form
from .schema import Argument, Schema, Symbol, Type
from .schema_parser import Problem

_ARGUMENTS = {
    "Tensor": "TensorLike",
    "Scalar": "Number",
    "bool": "_b.bool",
    "int": "SupportsIndex",
    "float": "SupportsFloat",
    "str": "_b.str",
    "ScalarType": "DtypeLike",
    "Device": "DeviceLike",
    "Generator": "Generator",
}
_RESULTS = {
    "Tensor": "Tensor",
    "Scalar": "_b.complex",
    "bool": "_b.bool",
    "int": "_b.int",
    "float": "_b.float",
    "ScalarType": "_b.str",
    "Device": "_b.str",
}


def name_clashes(schema: Schema) -> Iterator[Problem]:
    """Names that differ in the schema, but not once they are fit for Python."""
    for items, names in (
        (schema.arguments, map(_parameter_name, schema.arguments)),
        (schema.results, map(_field_name, itertools.count(), schema.results)),
    ):
        owners: dict[str, Argument] = {}
        for item, name in zip(items, names, strict=True):
            if owners.setdefault(name, item).name != item.name:
                yield Problem(item.offset, f"this and an earlier one are both '{name}' in Python")
    for argument in schema.arguments:
        if argument.name == "out" and has_out_form(schema):
            yield Problem(argument.name_offset, "'out' is the keyword for the caller's outputs")


def functions(registry: Registry) -> dict[str, list[Operator]]:
    """The overloads of each function, in the order in which a call tries them."""
    groups = defaultdict(list)
    for operator in sorted(registry.operators, key=lambda operator: operator.name):
        if not _is_reserved(operator.schema.function_name):
            groups[operator.schema.function_name].append(operator)
    return groups


def parameters(operator: Operator) -> Iterator[str]:
    arguments = operator.schema.arguments
    positional = [argument for argument in arguments if not argument.keyword_only]
    # Nothing can be passed under a reserved word, and Python has no default before a required one.
    reserved = [argument for argument in positional if _is_reserved(argument.name)]
    for place, argument in enumerate(positional):
        yield _parameter(argument, all(later.default for later in positional[place:]))
        if reserved and argument is reserved[-1]:
            yield "/"
    keywords = [_parameter(each, bool(each.default)) for each in arguments if each.keyword_only]
    if operator.has_out:
        outputs = "TensorLike" if len(operator.schema.results) == 1 else "Sequence[TensorLike]"
        keywords.append(f"out: {outputs} | None = None")
    yield from ["*", *keywords] if keywords else []


def fields(operator: Operator) -> dict[str, str]:
    """Those of its named tuple, which the package names in the same way."""
    named = {}
    for place, result in enumerate(operator.schema.results):
        item = _RESULTS[result.type.meaning]
        named[_field_name(place, result)] = f"_b.list[{item}]" if result.type.is_list else item
    return named


def result_type(operator: Operator) -> str:
    types = list(fields(operator).values()) or ["None"]
    return types[0] if len(types) == 1 else f"_{operator.stem}_results"


def _is_reserved(name: str) -> bool:
    return keyword.iskeyword(name) or name == "__debug__"


def _parameter_name(argument: Argument) -> str:
    return argument.name + "_" * _is_reserved(argument.name)


def _field_name(place: int, result: Argument) -> str:
    is_fit = result.name[:1].isalpha() and not _is_reserved(result.name)
    return result.name if is_fit else f"result{place}"


def _parameter(argument: Argument, has_default: bool) -> str:
    name = _parameter_name(argument)
    return f"{name}: {_annotation(argument.type)}" + has_default * f" = {_default(argument)}"


def _annotation(type_: Type) -> str:
    text = item = _ARGUMENTS.get(type_.meaning, "_b.object")
    if type_.is_list:
        text = f"Sequence[{item}{' | None' * type_.optional_items}]"
    if type_.length and type_.meaning in ("bool", "int", "float"):
        text += f" | {item}"
    return text + " | None" * type_.optional


def _default(argument: Argument) -> str:
    value = argument.default.value if argument.default else None
    return "..." if isinstance(value, Symbol | tuple) else repr(value)
