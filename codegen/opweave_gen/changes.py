"""What differs between two registries, for those who call their operators."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from yaml import Node

from . import amendments, cells, defaults, foreach, in_place
from .c_names import default_cname, given_cname
from .diagnostics import Report
from .document import Fields
from .dtypes import Dtype, DtypeTable
from .model import BACKENDS, OWN_PREFIX, Kernel
from .registry import KEYS, read_kernels
from .registry_file import RegistryFile, read_file
from .schema import Argument, Schema
from .signatures import read_signature


class Entry(NamedTuple):
    schema: Schema
    cname: str
    dtypes: Mapping[str, tuple[Dtype, ...]]
    kernel: Kernel | None = None  # of a derived form, whose dtypes depend on it
    derived_from: str | None = None


class Change(NamedTuple):
    is_break: bool
    operator: str
    text: str

    def __str__(self) -> str:
        return f"{'break' if self.is_break else 'ok':5} {self.operator}: {self.text}"


def read_entries(
    file: RegistryFile, prefix: str, kernels: Mapping[str, Kernel]
) -> dict[str, Entry]:
    """Reads only what callers see: an old file may name kernels and keys that are gone."""
    document = file.document
    entries: dict[str, Entry] = {}
    for node in file.entries:
        fields = document.fields(node, "an entry")
        if "func" not in fields:
            document.error(node, "the entry has no 'func'")
        for place, entry in _declared(file, fields, prefix, kernels):
            if entry.schema.name in entries:
                document.error(place, f"repeated operator '{entry.schema.name}'")
            entries[entry.schema.name] = entry
    if file.base:
        base = read_entries(file.base, prefix, kernels).values()
        entries |= {e.schema.name: e for e in amendments.inherited(base, entries.values())}
    dtypes = amendments.amended_dtypes(file, [*entries.values()], KEYS)
    return {name: entry._replace(dtypes=dtypes[name]) for name, entry in entries.items()}


def _declared(
    file: RegistryFile, fields: Fields, prefix: str, kernels: Mapping[str, Kernel]
) -> Iterator[tuple[Node, Entry]]:
    """An entry and its derived forms, each with the node that declares it."""
    document = file.document
    dtypes = {
        name: cells.read_dtypes(document, fields, name, None, file.dtypes) for name in BACKENDS
    }
    schema = read_signature(document, fields["func"].value)[0] if "func" in fields else None
    if schema is None:
        return
    given = document.text(fields["cname"].value, "'cname'") if "cname" in fields else None
    cname = given_cname(given, prefix) if given else None
    yield fields["func"].value, Entry(schema, cname or default_cname(schema, prefix), dtypes)

    kernel = kernels.get(str(fields["kernel"].value.value)) if "kernel" in fields else None
    mapped = kernel.mapped if kernel else None
    kept = in_place.derive_dtypes(dtypes, mapped) if mapped else dtypes
    own = replace(kernel, kinds=in_place.served_kinds(mapped)) if kernel and mapped else None
    for node, each in foreach.read_schemas(document, fields, schema):
        yield node, Entry(each, default_cname(each, prefix), dtypes, None, schema.name)
        if written := foreach.in_place_schema(each):
            yield node, Entry(written, default_cname(written, prefix), kept, own, schema.name)

    if not (name := in_place.read_name(document, fields, schema)):
        return
    key = fields[in_place.KEY].key
    try:
        derived = in_place.derive_schema(
            schema, name, mapped.first.operands[0] if mapped else "self"
        )
    except in_place.UnderivableError as error:
        document.error(key, f"'{schema.name}' can have no in-place form: {error}")
        return
    yield key, Entry(derived, in_place.derive_cname(derived, cname, prefix), kept, own, schema.name)


def compare(old_path: Path, new_path: Path, prefix: str = OWN_PREFIX) -> list[Change]:
    # Only an in-place form's dtypes depend on its kernel. The old file may be a pipe from git.
    kernels = read_kernels(new_path, Report(), prefix).kernels
    report = Report()
    files = [read_file(path, report, prefix) for path in (old_path, new_path)]
    old, new = (read_entries(file, prefix, kernels) for file in files)
    report.raise_errors()
    changes = list(_row_changes(files[0].dtypes, files[1].dtypes))
    for name in sorted(old | new):
        if name not in new:
            changes.append(Change(True, name, f"removed, with {_outline(old[name])}"))
        elif name not in old:
            changes.append(Change(False, name, f"added, with {_outline(new[name])}"))
        else:
            changes += _entry_changes(name, old[name], new[name])
    return changes


def _row_changes(old: DtypeTable, new: DtypeTable) -> Iterator[Change]:
    def meaning(dtype: Dtype) -> tuple[object, ...]:
        return dtype.value, dtype.format, dtype.saturates, dtype.parts and dtype.parts.name

    for name in sorted(old.by_name | new.by_name):
        before, after = old.by_name.get(name), new.by_name.get(name)
        if not (before and after):
            yield Change(not after, name, f"dtype {'added' if after else 'removed'}")
        elif meaning(before) != meaning(after):
            yield Change(True, name, "the dtype's enum value or its format changed")
        elif before.dlpack != after.dlpack:
            yield Change(before.dlpack is not None, name, "the dtype's DLPack code changed")


def _outline(entry: Entry) -> str:
    counts = " and ".join(f"{len(entry.dtypes[backend])} {backend}" for backend in BACKENDS)
    return f"{entry.cname} and its {counts} cells"


def _entry_changes(name: str, old: Entry, new: Entry) -> Iterator[Change]:
    if str(old.schema) != str(new.schema):
        text = f"signature changed\n        was {old.schema}\n        now {new.schema}"
        yield Change(not _serves_callers_of(new.schema, old.schema), name, text)
    if old.cname != new.cname:
        yield Change(True, name, f"C name changed from {old.cname} to {new.cname}")
    for backend in BACKENDS:
        before, after = ([dtype.name for dtype in each.dtypes[backend]] for each in (old, new))
        if lost := [dtype for dtype in before if dtype not in after]:
            yield Change(True, name, f"lost on {backend}: {', '.join(lost)}")
        if gained := [dtype for dtype in after if dtype not in before]:
            yield Change(False, name, f"gained on {backend}: {', '.join(gained)}")


def _serves_callers_of(new: Schema, old: Schema) -> bool:
    """Even an argument with a default cannot be added, since C has none."""

    def forms(items: tuple[Argument, ...]) -> list[object]:
        return [(item.name, item.type.plain) for item in items]

    return (
        forms(new.results) == forms(old.results)
        and forms(new.arguments) == forms(old.arguments)
        and all(map(_accepts_uses_of, new.arguments, old.arguments))
    )


def _accepts_uses_of(new: Argument, old: Argument) -> bool:
    return (
        (old.keyword_only or not new.keyword_only)
        and old.type.length in (None, new.type.length)
        and _default(old) in (None, _default(new))
    )


def _default(argument: Argument) -> str | None:
    """As it is compiled, so that two spellings of one value are equal."""
    default = argument.default
    return defaults.initialiser(argument.type, default.value) if default else None
