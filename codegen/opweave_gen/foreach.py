"""An entry's `foreach` key, and the operators on lists of tensors that it derives."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from yaml import Node, ScalarNode, SequenceNode

from . import in_place
from .c_names import default_cname
from .diagnostics import unknown
from .document import Document, Fields
from .model import OWN_PREFIX, Family, Operator
from .schema import Argument, Schema, Type
from .schema_parser import Problem
from .signatures import read_signature

KEY = "foreach"
FAMILY = Family(KEY, Path(KEY), KEY, "nothing", {}, ())
WORDS = ("List", "Tensor", "Scalar", "ScalarList")
_TENSORS = Type("Tensor", is_list=True)
_SCALARS = Type("Scalar", is_list=True)


def read_schemas(document: Document, fields: Fields, schema: Schema) -> list[tuple[Node, Schema]]:
    """The signatures that an entry asks for, each with the node that does."""
    if KEY not in fields:
        return []
    key, node, _ = fields[KEY]
    if document.is_boolean(node):
        asked = [(key, _usual(schema, ""))] if document.flag(fields, KEY) else []
    elif isinstance(node, SequenceNode):
        asked = [(item, _overload(document, item, schema)) for item in node.value]
    else:
        document.error(node, f"'{KEY}' must be true, or a list such as [List, Tensor]")
        return []
    sound = []
    for item, derived in asked:
        problems = list(_mismatches(derived, schema)) if derived else []
        for offset, message in problems:
            text = str(item.value)  # which lacks the start of the signature
            skipped = len(_base_name(schema)) + (not text.startswith("("))
            document.error(item, message, max(offset - skipped, 0) if "(" in text else None)
        if derived and not problems:
            sound.append((item, derived))
    return sound


def _base_name(schema: Schema) -> str:
    return f"_foreach_{schema.base_name}"


def _overload(document: Document, node: Node, schema: Schema) -> Schema | None:
    text = document.text(node, "an overload")
    if text is None:
        return None
    if "(" in text:
        whole = ScalarNode(node.tag, f"{text} -> Tensor[]", node.start_mark, node.end_mark)
        name = _base_name(schema) + "." * (not text.startswith("("))
        derived, is_sound = read_signature(document, whole, name)
        return derived if is_sound else None
    if text not in WORDS:
        document.error(node, unknown("overload", text, WORDS))
        return None
    if not (derived := _usual(schema, text)):
        kind = "a Scalar argument" if text.startswith("Scalar") else "a second Tensor argument"
        document.error(node, f"the overload '{text}' needs {kind}")
    return derived


def _usual(schema: Schema, word: str) -> Schema | None:
    """Every tensor becomes a list, but for the last one of `Tensor`."""
    tensors = [each for each in schema.arguments if str(each.type) == "Tensor"]
    scalars = [each for each in schema.arguments if str(each.type) == "Scalar"]
    if (word == "Tensor" and len(tensors) < 2) or (word.startswith("Scalar") and not scalars):
        return None
    listed = tensors[:-1] if word == "Tensor" else tensors
    arguments = [replace(a, type=_TENSORS) if a in listed else a for a in schema.arguments]
    if word.startswith("Scalar"):
        last = Argument(Type("Scalar"), "scalar")
        arguments[arguments.index(scalars[0]) :] = [
            last if word == "Scalar" else Argument(_SCALARS, "scalars")
        ]
    return Schema(_base_name(schema), word, tuple(arguments), (Argument(_TENSORS, ""),))


def _mismatches(derived: Schema, schema: Schema) -> Iterator[Problem]:
    """Its arguments stand for the entry's in their order, whatever their names."""
    for index, argument in enumerate(derived.arguments):
        if index == len(schema.arguments):
            yield Problem(argument.offset, f"'{schema.name}' has only {index} arguments")
            return
        own = schema.arguments[index]
        forms = {"Tensor": ["Tensor[]"], "Scalar": ["Scalar[]", "Tensor"]}.get(str(own.type), [])
        if str(argument.type.plain) not in (forms := [str(own.type.plain), *forms]):
            wanted = " or ".join(f"'{form}'" for form in forms)
            yield Problem(argument.offset, f"this stands for '{own}', so it must be {wanted}")
    for own in schema.arguments[len(derived.arguments) :]:
        if not own.default:
            yield Problem(0, f"'{derived.name}' has nothing for '{own}'")
    if all(argument.type != _TENSORS for argument in derived.arguments):
        yield Problem(0, f"'{derived.name}' has no 'Tensor[]' argument")


def in_place_schema(schema: Schema) -> Schema | None:
    first, *rest = schema.arguments
    if first.type != _TENSORS:
        return None
    written = replace(first, type=replace(_TENSORS, alias="a!"))
    return Schema(f"{schema.base_name}_", schema.overload, (written, *rest), ())


def refusal(operator: Operator) -> str | None:
    """Why the entry can have no forms on lists."""
    if operator.prefix != OWN_PREFIX:
        return "only Opweave's own pointwise functions have those"
    if operator.kernel.mapped is None:
        return "it has no pointwise function for a kernel"
    if not operator.has_out:
        return "it works in place; put the key on the entry that does not"
    return None


def derive(operator: Operator, schema: Schema) -> Iterator[Operator]:
    """The operator with that signature, and its in-place form if it can have one."""
    mapped = operator.kernel.mapped
    assert mapped
    doc = f"`{operator.name}` of the lists' items in turn, each with its own dtype and device."
    yield _operator(operator, schema, operator.kernel.kinds, doc)
    written = in_place_schema(schema)
    if written and operator.schema.arguments[0].name == mapped.first.operands[0]:
        doc += f" It overwrites those of {written.arguments[0].name}, once all have been checked."
        yield _operator(operator, written, in_place.served_kinds(mapped), doc)


def _operator(entry: Operator, schema: Schema, kinds: tuple[str, ...], doc: str) -> Operator:
    cname = default_cname(schema, entry.prefix)
    signature = replace(schema, base_name=cname.partition("_")[2], overload="")
    kernel = replace(entry.kernel, family=FAMILY, signature=signature, kinds=kinds, promotes=())
    return replace(
        entry,
        schema=schema,
        cname=cname,
        doc=doc,
        kernel=replace(kernel, mapped=None, takes_numbers=False),
        dispatch=next(each for each in schema.arguments if each.type.is_list),
        dtypes={name: tuple(d for d in ds if d.kind in kinds) for name, ds in entry.dtypes.items()},
        derived_from=entry.name,
        each=entry,
    )
