"""Makes a registry of the operators that PyTorch's or ExecuTorch's list of functions names.

Each is bound by a copy of the shipped entry, so no operator or kernel is named here.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml import Node

from . import aten_names
from .diagnostics import Report
from .document import Document, Fields
from .model import Operator, Registry
from .registry import read_registry
from .registry_file import SHIPPED, read_file
from .schema import Argument, Schema
from .schema_parser import SchemaError, parse_schema
from .selection import Selection, select

_DERIVING_KEYS = ("inplace", "foreach")  # which add forms that may not have been asked for


class Imported(NamedTuple):
    registry: str
    report: list[str]


class _Function(NamedTuple):
    """An entry of the list. ExecuTorch's `op` has a name, and no signature."""

    line: int
    name: str
    signature: str | None
    generated: Sequence[str]  # the forms that PyTorch's `autogen` derives from it


class _UnboundError(Exception):
    """Opweave has no such operator. The message says why."""


def import_functions(path: Path) -> Imported:
    functions = _read_functions(path)
    shipped = read_registry(SHIPPED)
    binder = _Binder(shipped.operators)
    report = []
    for function in functions:
        try:
            binder.bind(function.name, function.signature)
        except _UnboundError as error:
            report.append(f"{path}:{function.line}: left out {function.name}: {error}")
        for name in function.generated:
            binder.bind_if_known(name)
    left_out = len(report)
    report.append(f"{path}: bound {len(functions) - left_out} of {len(functions)} entries")
    heading = f"# Written by `opweave-gen import`, from {path.name!r}.\n\n"
    entries = "\n".join(_entries(shipped, binder.notes)) if binder.notes else "[]\n"
    return Imported(heading + entries, report)


def _read_functions(path: Path) -> list[_Function]:
    report = Report()
    document = Document(path, report)
    entries = document.items(document.root, "a file of functions") if document.root else []
    functions = [function for entry in entries if (function := _function(document, entry))]
    report.raise_errors()
    return functions


def _function(document: Document, entry: Node) -> _Function | None:
    fields = document.fields(entry, "an entry")
    keys = [key for key in ("func", "op") if key in fields]
    if len(keys) != 1:
        if isinstance(entry, yaml.MappingNode):
            document.error(entry, "an entry must have one of the keys 'func' and 'op'")
        return None
    node = fields[keys[0]].value
    text = document.text(node, f"'{keys[0]}'") or ""
    name = "".join(text.partition("(")[0].split())
    signature = text if "(" in text else None
    return _Function(document.place(node).line, name, signature, _generated(document, fields))


def _generated(document: Document, fields: Fields) -> list[str]:
    names = document.text(fields["autogen"].value, "'autogen'") if "autogen" in fields else None
    return (names or "").replace(",", " ").split()


class _Binder:
    def __init__(self, operators: Sequence[Operator]) -> None:
        self.notes: dict[str, set[str]] = {}  # under each operator that is bound
        self._by_name = {operator.name: operator for operator in operators}
        self._overloads = defaultdict(list)
        for operator in operators:
            self._overloads[operator.schema.base_name].append(operator)

    def bind_if_known(self, name: str) -> None:
        if (name := aten_names.resolve(name, self._by_name)) in self._by_name:
            self.notes.setdefault(name, set())

    def bind(self, name: str, signature: str | None) -> None:
        name = name.removeprefix("aten::")
        if "::" in name:
            raise _UnboundError("it is not ATen's, so it needs a kernel in a registry of your own")
        operator = self._by_name.get(aten_names.resolve(name, self._by_name))
        if operator is None:
            raise _UnboundError(self._why_missing(name.partition(".")[0]))
        notes = set(_differences(_parse(signature), operator.schema)) if signature else set()
        if name not in (operator.name, f"{operator.name}.default") and not operator.has_out:
            notes.add(f"It stands for {name}, but makes its own results.")
        self.notes.setdefault(operator.name, set()).update(notes)

    def _why_missing(self, base_name: str) -> str:
        if others := self._overloads.get(base_name):
            names = ", ".join(other.name for other in others)
            return f"Opweave has no kernel for this overload, only for {names}"
        if (view := base_name.removesuffix("_copy")) in self._overloads:
            return f"Opweave has no kernel that copies it, only the view {view}"
        return "Opweave has no kernel for it"


def _parse(signature: str) -> Schema:
    try:
        return parse_schema(signature)
    except SchemaError as error:
        raise _UnboundError(f"its signature cannot be read: {error}") from None


def _differences(theirs: Schema, ours: Schema) -> Iterator[str]:
    """Either may have more arguments, if a caller need not give them."""
    given = [each for each in theirs.arguments if not (each.keyword_only and each.type.is_written)]
    # Here `out` is the keyword for the caller's outputs, so an input of that name has another.
    given = [replace(each, name="output") if each.name == "out" else each for each in given]
    outputs = len(theirs.arguments) - len(given)
    their_names, our_names = ({each.name for each in side} for side in (given, ours.arguments))
    lacked = [each for each in given if each.name not in our_names]
    added = [each for each in ours.arguments if each.name not in their_names]
    shared = zip(
        (each for each in given if each not in lacked),
        (each for each in ours.arguments if each not in added),
        strict=True,
    )
    if (
        not all(each.default for each in (*lacked, *added))
        or not all(_serves(own, wanted) for wanted, own in shared)
        or (not outputs and _result_types(theirs) != _result_types(ours))
    ):
        raise _UnboundError(f"Opweave's has another signature: {ours}")
    if lacked:
        yield f"It does not take {', '.join(each.name for each in lacked)}."


def _serves(own: Argument, wanted: Argument) -> bool:
    """A Scalar holds any number, and an optional argument any value of its type."""
    ours, theirs = own.type.plain, wanted.type.plain
    holds_number = ours.base == "Scalar" and theirs.base in ("bool", "int", "float")
    return (
        own.name == wanted.name
        and (ours.base == theirs.base or holds_number)
        and (ours.is_list, ours.is_written) == (theirs.is_list, theirs.is_written)
        and ours.optional >= theirs.optional
    )


def _result_types(schema: Schema) -> list[tuple[str, bool]]:
    return [(result.type.meaning, result.type.is_list) for result in schema.results]


def _entries(shipped: Registry, notes: Mapping[str, set[str]]) -> Iterator[str]:
    """Those of the bound operators and of all that they need, in the shipped order."""
    exact_names = [name if "." in name else f"{name}.default" for name in notes]
    wanted = defaultdict(list)
    for operator in select(shipped, Selection(exact_names)).operators:
        wanted[operator.derived_from or operator.name].append(operator.name)
    for node in read_file(SHIPPED, Report()).entries:
        entry: dict[str, Any] = yaml.SafeLoader("").construct_object(node, deep=True)
        name = entry["func"].partition("(")[0].strip()
        if name not in wanted:
            continue
        if wanted[name] == [name]:
            entry = {key: value for key, value in entry.items() if key not in _DERIVING_KEYS}
        comments = sorted(note for each in wanted[name] for note in notes.get(each, ()))
        text = yaml.safe_dump(
            [entry], sort_keys=False, default_flow_style=None, width=sys.maxsize, allow_unicode=True
        )
        yield "".join(f"# {comment}\n" for comment in comments) + text
