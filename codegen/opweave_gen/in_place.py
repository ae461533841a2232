"""An entry's `inplace` key, and the operator that it derives."""

import re
from collections.abc import Mapping
from dataclasses import replace

from yaml import ScalarNode

from .c_names import default_cname
from .document import Document, Fields
from .dtypes import Dtype
from .functions import Pointwise, is_in_place
from .model import Operator
from .schema import Argument, Schema, Type

KEY = "inplace"
NAME_PATTERN = r"[A-Za-z_][A-Za-z0-9_]*_(\.[A-Za-z_][A-Za-z0-9_]*)?"
_WRITTEN = Type("Tensor", alias="a!")
_ByBackend = Mapping[str, tuple[Dtype, ...]]


class UnderivableError(Exception):
    """The entry can have no in-place form. The message says why."""


def read_name(document: Document, fields: Fields, schema: Schema) -> str | None:
    """The name of the form that an entry asks for, if it asks for one."""
    if KEY not in fields:
        return None
    _, node, owner = fields[KEY]
    usual = replace(schema, base_name=f"{schema.base_name}_").name
    if document.is_boolean(node):
        return usual if document.flag(fields, KEY) else None
    if not isinstance(node, ScalarNode) or not re.fullmatch(NAME_PATTERN, node.value):
        message = f"'{KEY}' must be true or false, without quotes, or a name such as '{usual}'"
        document.error(node, message)
        return None
    # A name belongs to the signature beside it, and not to one that merges that entry.
    beside = document.fields(owner, "an entry").get("func", fields["func"])
    return schema.namespace + str(node.value) if beside.value is fields["func"].value else usual


def derive_schema(schema: Schema, name: str, target: str) -> Schema:
    """The same arguments, of which `target` is written and returned."""
    if is_in_place(schema):
        raise UnderivableError("it works in place already")
    if not any(each.name == target and str(each.type) == "Tensor" for each in schema.arguments):
        raise UnderivableError(f"its first operand, '{target}', is no tensor to write to")
    base_name, _, overload = name.partition(".")
    arguments = (replace(a, type=_WRITTEN) if a.name == target else a for a in schema.arguments)
    return Schema(base_name, overload, tuple(arguments), (Argument(_WRITTEN, ""),))


def derive_cname(derived: Schema, given_cname: str | None, prefix: str) -> str:
    return f"{given_cname}_" if given_cname else default_cname(derived, prefix)


def served_kinds(mapped: Pointwise) -> tuple[str, ...]:
    """Those that hold their own result. PyTorch also refuses a real one in a complex tensor."""
    refused = "complex" if mapped.first.result == "real" else None
    return tuple(kind for kind in mapped.kinds(in_place=True) if kind != refused)


def derive_dtypes(listed: _ByBackend, mapped: Pointwise) -> _ByBackend:
    kinds = served_kinds(mapped)
    return {backend: tuple(d for d in listed[backend] if d.kind in kinds) for backend in listed}


def derive(operator: Operator, name: str, given_cname: str | None) -> Operator:
    kernel = operator.kernel
    if operator.draft:
        raise UnderivableError(f"it is a composite; write an entry for '{name}'")
    if kernel.mapped is None:
        raise UnderivableError(
            f"kernel '{kernel.path}' is no pointwise function; "
            f"write an entry for '{name}', with a kernel that takes a 'Tensor(a!)'"
        )
    target = kernel.mapped.first.operands[0]
    schema = derive_schema(operator.schema, name, target)
    kinds = served_kinds(kernel.mapped)
    dtypes = derive_dtypes(operator.dtypes, kernel.mapped)
    if any(operator.dtypes.values()) and not any(dtypes.values()):
        raise UnderivableError(
            f"none of its dtypes can hold its result; these kinds can: {', '.join(kinds)}"
        )
    return replace(
        operator,
        schema=schema,
        cname=derive_cname(schema, given_cname, operator.prefix),
        doc=f"{operator.doc} {_what_it_writes(kernel.mapped)}".strip(),
        kernel=replace(kernel, kinds=kinds),
        dispatch=next(each for each in schema.arguments if each.name == operator.dispatch.name),
        dtypes=dtypes,
        derived_from=operator.name,
    )


def _what_it_writes(mapped: Pointwise) -> str:
    start = f"It overwrites {mapped.first.operands[0]}"
    lost = set(mapped.kinds(in_place=False)) - set(served_kinds(mapped))
    if lost:
        return (
            f"{start}, which cannot be {'complex' if 'complex' in lost else 'an integer or bool'}."
        )
    return f"{start} with 0 or 1." if mapped.first.result == "bool" else f"{start}."
