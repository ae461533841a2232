"""What differs between two registries, for those who call their operators."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from . import cells, defaults
from .c_names import default_cname, given_cname
from .diagnostics import Report
from .document import Document
from .dtypes import Dtype
from .model import BACKENDS, OWN_PREFIX
from .schema import Argument, Schema
from .signatures import read_signature


class Entry(NamedTuple):
    schema: Schema
    cname: str
    dtypes: Mapping[str, tuple[Dtype, ...]]


class Change(NamedTuple):
    is_break: bool
    operator: str
    text: str

    def __str__(self) -> str:
        return f"{'break' if self.is_break else 'ok':5} {self.operator}: {self.text}"


def read_entries(path: Path, report: Report, prefix: str) -> dict[str, Entry]:
    """Reads only what callers see: an old file may name kernels and keys that are gone."""
    document = Document(path, report)
    entries: dict[str, Entry] = {}
    for node in document.items(document.root, "the registry") if document.root else []:
        fields = document.fields(node, "an entry")
        dtypes = {name: cells.read_dtypes(document, fields, name, None) for name in BACKENDS}
        if "func" not in fields:
            document.error(node, "the entry has no 'func'")
            continue
        schema, _ = read_signature(document, fields["func"].value)
        if schema is None:
            continue
        if schema.name in entries:
            document.error(fields["func"].value, f"repeated operator '{schema.name}'")
        given = document.text(fields["cname"].value, "'cname'") if "cname" in fields else None
        cname = given_cname(given, prefix) if given else default_cname(schema, prefix)
        entries[schema.name] = Entry(schema, cname, dtypes)
    return entries


def compare(old_path: Path, new_path: Path, prefix: str = OWN_PREFIX) -> list[Change]:
    report = Report()
    old, new = read_entries(old_path, report, prefix), read_entries(new_path, report, prefix)
    report.raise_errors()
    changes = []
    for name in sorted(old | new):
        if name not in new:
            changes.append(Change(True, name, f"removed, with {_outline(old[name])}"))
        elif name not in old:
            changes.append(Change(False, name, f"added, with {_outline(new[name])}"))
        else:
            changes += _entry_changes(name, old[name], new[name])
    return changes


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
        before, after = old.dtypes[backend], new.dtypes[backend]
        if lost := [dtype.name for dtype in before if dtype not in after]:
            yield Change(True, name, f"lost on {backend}: {', '.join(lost)}")
        if gained := [dtype.name for dtype in after if dtype not in before]:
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
