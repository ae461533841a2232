"""What a version 2 registry does to the one that it extends."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from yaml import Node

from . import aten_names, cells
from .diagnostics import unknown
from .document import Document, Fields
from .dtypes import Dtype
from .model import BACKENDS, Kernel
from .registry_file import SHIPPED_NAME, RegistryFile
from .schema import Schema

_ByBackend = Mapping[str, tuple[Dtype, ...]]


class Amendable(Protocol):
    @property
    def schema(self) -> Schema: ...
    @property
    def dtypes(self) -> _ByBackend: ...
    @property
    def kernel(self) -> Kernel | None: ...
    @property
    def derived_from(self) -> str | None: ...


_Entry = TypeVar("_Entry", bound=Amendable)


def inherited(base: Iterable[_Entry], own: Iterable[Amendable]) -> list[_Entry]:
    """A whole entry replaces its namesake, so a release that adds the name breaks no registry."""
    names = {entry.schema.name for entry in own}
    return [entry for entry in base if not names & {entry.schema.name, entry.derived_from}]


def amended_dtypes(
    file: RegistryFile, entries: Sequence[Amendable], keys: Collection[str]
) -> dict[str, _ByBackend]:
    """The dtypes of each entry, after the file's names alone. `keys` are a whole entry's."""
    document = file.document
    dtypes = {entry.schema.name: entry.dtypes for entry in entries}
    lines: dict[str, int] = {}
    for fields in file.amendments:
        _check_keys(file, fields, keys)
        func = fields["func"].value
        name = _name_in(fields)
        if name in lines:
            document.error(func, f"repeated operator '{name}' (first on line {lines[name]})")
        lines.setdefault(name, document.place(func).line)
        named = _named(name, entries)
        if not named:
            document.error(func, _unknown_name(file, name, entries))
            _amend(file, fields, dict.fromkeys(BACKENDS, ()), None)  # for its other errors
        for entry in entries:
            own_name, kernel = entry.schema.name, entry.kernel
            if own_name in named:
                dtypes[own_name] = _amend(file, fields, dtypes[own_name], kernel)
            elif entry.derived_from in named:
                asked = _amend(file, fields, dtypes[own_name], None)
                dtypes[own_name] = _served(asked, kernel) if kernel else asked
    return dtypes


def places(file: RegistryFile, entries: Sequence[Amendable]) -> dict[str, tuple[Document, Node]]:
    """Where a name alone last changes each entry."""
    return {
        name: (file.document, fields["func"].value)
        for fields in file.amendments
        for name in _named(_name_in(fields), entries)
    }


def _name_in(fields: Fields) -> str:
    return aten_names.without_namespace(str(fields["func"].value.value).strip())


def _named(name: str, entries: Sequence[Amendable]) -> set[str]:
    """One operator; or every overload, for `name.*` and for a name that only overloads have."""
    schemas = [entry.schema for entry in entries]
    names = {schema.name for schema in schemas}
    exact = names & {aten_names.resolve(name, names)}
    return exact or {s.name for s in schemas if s.base_name == name.removesuffix(".*")}


def _unknown_name(file: RegistryFile, name: str, entries: Sequence[Amendable]) -> str:
    if file.base is None:
        return (
            f"'{name}' is a name alone, which changes an entry that exists; "
            f"add 'extends: {SHIPPED_NAME}', or write its signature and its kernel"
        )
    return unknown("operator", name, (entry.schema.name for entry in entries))


def _check_keys(file: RegistryFile, fields: Fields, keys: Collection[str]) -> None:
    for name, field in fields.items():
        if name in ("func", *BACKENDS) or cells.is_flag(name):
            continue
        message = f"a name alone changes only dtypes; to set '{name}', write the whole signature"
        known = [*BACKENDS, *cells.flags(file.dtypes)]
        file.document.error(field.key, message if name in keys else unknown("key", name, known))


def _amend(
    file: RegistryFile, fields: Fields, dtypes: _ByBackend, kernel: Kernel | None
) -> _ByBackend:
    return {
        name: cells.read_dtypes(file.document, fields, name, kernel, file.dtypes, dtypes[name])
        for name in BACKENDS
    }


def _served(dtypes: _ByBackend, kernel: Kernel) -> _ByBackend:
    return {name: tuple(d for d in dtypes[name] if d.kind in kernel.kinds) for name in BACKENDS}
