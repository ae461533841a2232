"""The C++ form of each operator, for <opweave/opweave.hpp>.

Every operator has a function under its C name. It also joins the overloads of its plain name, with
as many of its defaults as leave every call of that name unambiguous.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from . import c_forms, c_text, defaults
from .c_identifiers import identifier
from .entry_points import EntryPoints, Parameter
from .model import Operator, Registry
from .schema import Argument, Literal, Type

SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_CLASSES = {"Tensor": "Tensor", "Scalar": "Scalar"}
_NUMBERS = ("int", "float", "Scalar")


class Function(NamedTuple):
    name: str
    operator: Operator
    required: int  # how many parameters have no default
    is_built: bool


class Result(NamedTuple):
    type: str
    owner: str  # declares `owned`, which has it from the C result; or nothing
    value: str


def functions(registry: Registry) -> list[Function]:
    """Those of the operators that a slim build leaves out too, so that it has the same calls."""
    operators = sorted((*registry.operators, *registry.left_out), key=lambda op: op.name)
    built = {op.name for op in registry.operators}
    named: dict[str, list[Function]] = defaultdict(list)
    for op in operators:
        name = "_" * op.name.startswith("_") + op.stem
        named[name].append(Function(_identifier(name), op, _required(op), op.name in built))
    for op in operators:
        name = op.schema.base_name
        if any(each.operator is op for each in named[name]):
            continue
        counts = range(_required(op), len(op.schema.arguments) + 1)
        clashes = [n for n in counts for other in named[name] if _clash(op, other, n)]
        if (required := max(clashes, default=counts[0] - 1) + 1) in counts:
            named[name].append(Function(_identifier(name), op, required, op.name in built))
    return [function for group in named.values() for function in group]


def _identifier(name: str) -> str:
    is_taken = name in ("detail", "throw_if_failed") or name[0].isdigit() or name[0].isupper()
    return f"op_{name}" if is_taken else identifier(name)


def _required(op: Operator) -> int:
    arguments = enumerate(op.schema.arguments, 1)
    return max((count for count, argument in arguments if not argument.default), default=0)


def _takes(type_: Type) -> set[str]:
    """The kinds of C++ argument that convert to its parameter."""
    single = "number" if type_.meaning in _NUMBERS else type_.meaning
    if type_.is_list:
        return {f"{single}[]", single} if type_.length else {f"{single}[]"}
    return {single, "bool"} if single == "number" else {single}


def _clash(op: Operator, other: Function, count: int) -> bool:
    theirs = other.operator.schema.arguments
    pairs = zip(op.schema.arguments[:count], theirs, strict=False)
    return other.required <= count <= len(theirs) and all(
        _takes(one.type) & _takes(two.type) for one, two in pairs
    )


def _parameter_type(type_: Type) -> str:
    c_type = c_forms.argument_form(type_).c_type
    if type_.is_list:
        stored = c_forms.argument_type(Type(type_.meaning, type_.alias))
        c_list = "ow_mutable_tensors" if type_.is_written else c_type
        item = _CLASSES.get(type_.meaning, stored)
        rest = [str(type_.length or 0), "true"] if type_.optional else [str(type_.length or "")]
        return f"const detail::List<{', '.join(filter(None, [item, stored, c_list, *rest]))}> &"
    if type_.meaning in _CLASSES:
        return "const Tensor &" if type_.meaning == "Tensor" else "Scalar"
    plain = "detail::Bool" if type_.meaning == "bool" else c_type
    return f"::std::optional<{plain}>" if c_forms.is_pointed_to(type_) else plain


def _literal(meaning: str, value: Literal) -> str:
    if meaning == "Scalar" and isinstance(value, int | float):
        meaning = "bool" if isinstance(value, bool) else type(value).__name__
        if meaning == "int" and value >= 2**63:
            return f"{value}U"
    return defaults.initialiser(Type(meaning), value).partition(".as.")[2].partition(" = ")[2][:-1]


def _default(argument: Argument) -> str:
    assert argument.default
    type_, value = argument.type, argument.default.value
    if value is None:
        is_c_type = c_forms.argument_form(type_).holds_none and type_.meaning not in _CLASSES
        return "{}" if is_c_type else "::std::nullopt"
    if not type_.is_list:
        return _literal(type_.meaning, value)
    items = value if isinstance(value, tuple) else (value,) * (type_.length or 0)
    return f"{{{', '.join(_literal(type_.meaning, item) for item in items)}}}"


def _passed(parameter: Parameter) -> str:
    type_, name = parameter.argument.type, parameter.name
    if c_forms.is_pointed_to(type_):
        return f"{name}.address()" if type_.is_list else f"detail::address({name})"
    if type_.is_list or type_.meaning in _CLASSES:
        return f"{name}.get()"
    return f"{name}.value" if type_.meaning == "bool" else name


def _parameters(entry: EntryPoints, required: int) -> Iterator[str]:
    for index, parameter in enumerate(entry.arguments):
        type_ = _parameter_type(parameter.argument.type)
        declared = type_ + parameter.name if type_[-1] in "&*" else f"{type_} {parameter.name}"
        yield declared if index < required else f"{declared} = {_default(parameter.argument)}"


def _result(parameter: Parameter, owned: str) -> Result:
    type_, name = parameter.argument.type, parameter.name
    if type_.meaning != "Tensor":
        return Result(_CLASSES.get(type_.meaning, parameter.form.c_type), "", name)
    if type_.is_list:
        owner = f"const detail::ListResult {owned}({name});"
        return Result("::std::vector<Tensor>", owner, f"{owned}.items()")
    return Result("Tensor", f"Tensor {owned} = Tensor::adopt({name});", f"::std::move({owned})")


def _call(cname: str, arguments: list[str]) -> str:
    return c_text.wrapped(arguments, f"    ow::throw_if_failed(::{cname}(", "));")


def definition(function: Function) -> Iterator[str]:
    entry = EntryPoints(function.operator)
    results = [_result(each, entry.unique(f"{each.name}_owner")) for each in entry.results]
    types = [result.type for result in results] or ["void"]
    returned = types[0] if len(types) == 1 else f"::std::tuple<{', '.join(types)}>"
    opening = f"inline {returned} {function.name}("
    yield c_text.wrapped(_parameters(entry, function.required), opening, ") {")
    yield from (f"    {c_forms.declare(p.form.c_type, p.name)} = {{}};" for p in entry.results)
    addresses = [f"&{each.name}" for each in entry.results]
    yield _call(function.operator.cname, [*map(_passed, entry.arguments), *addresses])
    if types == ["Tensor"]:
        yield f"    return Tensor::adopt({entry.results[0].name});"
    elif results:
        yield from (f"    {result.owner}" for result in results if result.owner)
        values = ", ".join(result.value for result in results)
        yield f"    return {values if len(results) == 1 else f'{{{values}}}'};"
    yield "}"


def out_definition(op: Operator) -> Iterator[str]:
    """The outputs come first, so that the arguments can keep their defaults."""
    entry = EntryPoints(op)
    outputs = [f"const Tensor &{each.name}" for each in entry.results]
    name = _identifier(f"{'_' * op.name.startswith('_')}{op.stem}_out")
    parameters = [*outputs, *_parameters(entry, _required(op))]
    yield c_text.wrapped(parameters, f"inline void {name}(", ") {")
    yield _call(f"{op.cname}_out", [*map(_passed, (*entry.arguments, *entry.results))])
    yield "}"


def signs(functions: list[Function]) -> Iterator[str]:
    """Arithmetic on tensors, where the registry has the usual operators for it."""
    plain = {(each.name, each.operator.name) for each in functions if each.required <= 2}
    for sign, name in SIGNS.items():
        for overload, other in (("Tensor", "const Tensor &b"), ("Scalar", "Scalar b")):
            if (name, f"{name}.{overload}") in plain:
                head = f"inline Tensor operator{sign}(const Tensor &a, {other})"
                yield f"{head} {{ return {name}(a, b); }}"
            if (f"{name}_", f"{name}_.{overload}") in plain:
                head = f"inline Tensor &operator{sign}=(Tensor &a, {other})"
                yield f"{head} {{ return {name}_(a, b), a; }}"
        if sign in "+*" and (name, f"{name}.Scalar") in plain:
            head = f"inline Tensor operator{sign}(Scalar a, const Tensor &b)"
            yield f"{head} {{ return {name}(b, a); }}"
    if ("neg", "neg") in plain:
        yield "inline Tensor operator-(const Tensor &a) { return neg(a); }"
