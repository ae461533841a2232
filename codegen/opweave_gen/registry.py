"""Reads ops.yaml into the model, or raises all of its errors at once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from yaml import MappingNode, Node

from . import amendments, cells, composites, foreach, in_place
from .c_names import default_cname, given_cname, taken_names
from .diagnostics import Place, Report, unknown
from .document import Fields
from .families import Catalogue, read_catalogue
from .functions import is_in_place
from .model import BACKENDS, OWN_PREFIX, Kernel, Operator, Registry, has_out_form
from .registry_file import BUILT_IN_ROOT, SHIPPED, RegistryFile, read_file
from .schema import Argument, Schema
from .schema_parser import Problem
from .signatures import read_signature

_DERIVING_KEYS = (in_place.KEY, foreach.KEY)
KEYS = ("func", "doc", "kernel", composites.KEY, "cname", "dispatch", *_DERIVING_KEYS, *BACKENDS)
_BUILT_IN_KERNELS = (BUILT_IN_ROOT / "kernels",)


def read_kernels(registry: Path, report: Report, prefix: str = OWN_PREFIX) -> Catalogue:
    """Kernels are looked for in `kernels/` beside the file, then among the built-in ones.

    An outside registry has only its own, so that no later built-in one can take their names.
    """
    if prefix != OWN_PREFIX:
        return read_catalogue([registry.parent / "kernels"], report, is_outside=True)
    return read_catalogue([registry.parent / "kernels", *_BUILT_IN_KERNELS], report)


def read_registry(
    path: Path, prefix: str = OWN_PREFIX, kernels_beside: Path | None = None
) -> Registry:
    report = Report()
    file = read_file(path, report, prefix)
    catalogue = read_kernels(kernels_beside or path, report, prefix)
    if file.base:
        _check_none_is_hidden(catalogue, report)
    operators = _read_operators(file, catalogue, prefix)
    report.raise_errors()
    files = (*file.paths, *catalogue.files)
    registry = Registry(
        operators, catalogue.families, catalogue.kernels, files, prefix=prefix, dtypes=file.dtypes
    )
    return composites.link(registry, lambda: read_registry(SHIPPED).operators)


def _read_operators(file: RegistryFile, catalogue: Catalogue, prefix: str) -> tuple[Operator, ...]:
    reader = _EntryReader(file, catalogue, prefix)
    operators = [operator for entry in file.entries for operator in reader.read(entry)]
    if file.base:
        inherited = amendments.inherited(_read_operators(file.base, catalogue, prefix), operators)
        reader.check_c_names_beside(inherited)
        operators = [*inherited, *operators]
    dtypes = amendments.amended_dtypes(file, operators, KEYS)
    places = amendments.places(file, operators)
    return tuple(composites.amended(op, dtypes[op.name], places.get(op.name)) for op in operators)


def _check_none_is_hidden(catalogue: Catalogue, report: Report) -> None:
    """A family beside the file takes the place of a built-in namesake, whose kernels are needed."""
    if all(path.resolve().is_relative_to(_BUILT_IN_KERNELS[0]) for path in catalogue.files):
        return
    for path, kernel in read_catalogue(_BUILT_IN_KERNELS, Report()).kernels.items():
        name = kernel.family.name
        if path not in catalogue.kernels and path not in catalogue.broken:
            catalogue.broken.add(path)
            if family := catalogue.families.get(name):
                message = f"this hides the built-in family '{name}'; give its folder another name"
                report.error(Place(str(family.folder / "kernels.yaml")), message)


class _EntryReader:
    def __init__(self, file: RegistryFile, catalogue: Catalogue, prefix: str) -> None:
        self._document = file.document
        self._table = file.dtypes
        self._catalogue = catalogue
        self._prefix = prefix
        self._lines: dict[str, int] = {}  # of the operators so far
        self._owners = dict.fromkeys(taken_names(prefix), "the runtime")  # of the C names so far
        self._claims: dict[str, Node] = {}  # where each of them was taken

    def check_c_names_beside(self, inherited: Iterable[Operator]) -> None:
        for other in inherited:
            taken = [name for name in _c_names(other.cname, other.schema) if name in self._claims]
            if taken:
                self._document.error(self._claims[taken[0]], _taken(taken[0], f"'{other.name}'"))

    def read(self, entry: Node) -> Iterator[Operator]:
        """The entry's operator, and then the in-place and _foreach_ forms that it asks for."""
        document = self._document
        fields = document.fields(entry, "an entry")
        self._check_keys(entry, fields)
        func = fields["func"].value if "func" in fields else None
        schema, is_sound = read_signature(document, func) if func else (None, False)
        kernel = self._kernel(fields)
        if kernel and kernel.mapped and schema:
            kernel = replace(kernel, kinds=kernel.mapped.kinds(is_in_place(schema)))
        dtypes = {
            name: cells.read_dtypes(document, fields, name, kernel, self._table)
            for name in BACKENDS
        }
        doc = document.text(fields["doc"].value, "'doc'") if "doc" in fields else None
        draft = (
            composites.read_draft(document, fields, dtypes) if composites.KEY in fields else None
        )
        if func is None or schema is None or self._is_repeated(schema, func):
            return
        cname = self._cname(fields, schema)
        in_place_name = in_place.read_name(document, fields, schema)
        if not is_sound:
            return
        dispatch = self._dispatch(fields, schema)
        if draft:
            stem = cname.removeprefix(f"{self._prefix}_")
            kernel = replace(composites.stand_in(schema, stem), table=self._table)
        if kernel is None or dispatch is None:
            return
        mismatches = list(_mismatches(schema, kernel))
        for offset, message in mismatches:
            document.error(func, message, offset)
        operator = Operator(
            schema, cname, (doc or "").strip(), kernel, dispatch, dtypes, {}, self._prefix
        )
        operator = replace(operator, draft=draft)
        yield operator
        if in_place_name and not mismatches:
            yield from self._in_place_form(fields, operator, in_place_name)
        if not mismatches:
            yield from self._foreach_forms(fields, operator)

    def _foreach_forms(self, fields: Fields, operator: Operator) -> Iterator[Operator]:
        if foreach.KEY in fields and (reason := foreach.refusal(operator)):
            message = f"'{operator.name}' can have no _foreach_ form: {reason}"
            self._document.error(fields[foreach.KEY].key, message)
            return
        for node, schema in foreach.read_schemas(self._document, fields, operator.schema):
            for derived in foreach.derive(operator, schema):
                if self._is_repeated(derived.schema, node):
                    break
                self._claim(derived.cname, derived.schema, node)
                yield derived

    def _in_place_form(self, fields: Fields, operator: Operator, name: str) -> Iterator[Operator]:
        key = fields[in_place.KEY].key
        try:
            derived = in_place.derive(operator, name, operator.cname if "cname" in fields else None)
        except in_place.UnderivableError as error:
            self._document.error(key, f"'{operator.name}' can have no in-place form: {error}")
            return
        if not self._is_repeated(derived.schema, key):
            self._claim(derived.cname, derived.schema, key)
            yield derived

    def _check_keys(self, entry: Node, fields: Fields) -> None:
        strays = [name for name in fields if name not in KEYS and not cells.is_flag(name)]
        messages = [unknown("key", name, [*KEYS, *cells.flags(self._table)]) for name in strays]
        for name, message in zip(strays, messages, strict=True):
            self._document.error(fields[name].key, message)
        for required in ("func",) if composites.KEY in fields else ("func", "kernel"):
            is_misspelt = any(message.endswith(f"'{required}'?") for message in messages)
            if required not in fields and not is_misspelt and isinstance(entry, MappingNode):
                self._document.error(entry, f"the entry has no '{required}'")

    def _kernel(self, fields: Fields) -> Kernel | None:
        if "kernel" not in fields:
            return None
        known = [*self._catalogue.kernels, *self._catalogue.broken]
        node = fields["kernel"].value
        if self._prefix != OWN_PREFIX and str(node.value) not in known and _is_built_in(node):
            message = "an outside registry cannot name a built-in kernel; call its operator instead"
            self._document.error(node, message)
            return None
        path = self._document.word(node, "kernel", known)
        kernel = self._catalogue.kernels.get(path or "")
        return replace(kernel, table=self._table) if kernel else None

    def _is_repeated(self, schema: Schema, node: Node) -> bool:
        if first := self._lines.get(schema.name):
            message = f"repeated operator '{schema.name}' (first on line {first})"
            self._document.error(node, message)
            return True
        self._lines[schema.name] = self._document.place(node).line
        return False

    def _cname(self, fields: Fields, schema: Schema) -> str:
        node, cname = fields["func"].value, default_cname(schema, self._prefix)
        if "cname" in fields:
            node = fields["cname"].value
            given = self._document.text(node, "'cname'") or cname
            cname = given_cname(given, self._prefix)
            if not re.fullmatch(f"{self._prefix}_[a-z0-9_]+", cname):
                message = f"cname '{given}' must be lower-case letters, digits and underscores"
                self._document.error(node, message)
        elif not cname.removeprefix(self._prefix).strip("_"):
            self._document.error(node, f"'{schema.name}' has no name in C; set a 'cname'")
        self._claim(cname, schema, node)
        return cname

    def _claim(self, cname: str, schema: Schema, node: Node) -> None:
        for name in _c_names(cname, schema):
            if name in self._owners:
                self._document.error(node, _taken(name, self._owners[name]))
                break
            self._owners[name] = f"'{schema.name}'"
            self._claims[name] = node

    def _dispatch(self, fields: Fields, schema: Schema) -> Argument | None:
        arguments = schema.arguments
        tensors = [a for a in arguments if a.type.meaning == "Tensor" and not a.type.optional]
        choices = tensors + [a for a in arguments if a.type.meaning == "ScalarType"]
        if "dispatch" in fields:
            by_name = {argument.name: argument for argument in choices}
            node = fields["dispatch"].value
            return by_name.get(self._document.word(node, "tensor or dtype argument", by_name) or "")
        if not choices:
            message = f"'{schema.name}' has no Tensor or ScalarType argument to take a dtype from"
            self._document.error(fields["func"].value, message)
        return choices[0] if choices else None


def _c_names(cname: str, schema: Schema) -> list[str]:
    return [cname, f"{cname}_out"] if has_out_form(schema) else [cname]


def _taken(cname: str, owner: str) -> str:
    return f"C name '{cname}' is taken by {owner}; set another 'cname'"


def _is_built_in(kernel: Node) -> bool:
    return str(kernel.value) in read_catalogue(_BUILT_IN_KERNELS, Report()).kernels


def _mismatches(schema: Schema, kernel: Kernel) -> Iterator[Problem]:
    """An operator's arguments are its kernel's, by name; their order and defaults are its own."""
    subject = f"kernel '{kernel.path}'"
    if kernel.mapped:
        yield from kernel.mapped.mismatches(schema, subject)
        return
    missing = {argument.name: argument for argument in kernel.signature.arguments}
    strays = [argument for argument in schema.arguments if argument.name not in missing]
    for argument in schema.arguments:
        wanted = missing.pop(argument.name, None)
        if wanted and wanted.type.plain != argument.type.plain:
            yield Problem(argument.offset, f"{subject} takes '{wanted}', not '{argument.type}'")
    for argument in strays:
        yield Problem(
            argument.name_offset, f"{subject}: {unknown('argument', argument.name, missing)}"
        )
    if missing and not strays:
        yield Problem(0, f"{subject} also takes '{', '.join(map(str, missing.values()))}'")
    results = [result.type.plain for result in kernel.signature.results]
    if results != [result.type.plain for result in schema.results]:
        offset = schema.results[0].offset if schema.results else 0
        yield Problem(offset, f"{subject} returns ({', '.join(map(str, results))})")
