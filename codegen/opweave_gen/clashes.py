"""Warns of an outside operator that has a built-in one's name, and so will hide it."""

import functools
from collections.abc import Iterator
from pathlib import Path

from .diagnostics import Report
from .model import Registry
from .registry import read_registry
from .registry_file import SHIPPED, read_file


@functools.cache
def _built_in_names() -> frozenset[str]:
    return frozenset(operator.name for operator in read_registry(SHIPPED).operators)


def warnings(path: Path, registry: Registry) -> Iterator[str]:
    clashing = [op for op in registry.operators if op.name in _built_in_names()]
    if not clashing:
        return
    file = read_file(path, Report(), registry.prefix)
    funcs = (file.document.fields(entry, "an entry")["func"].value for entry in file.entries)
    nodes = {"".join(f.value.partition("(")[0].split()).removeprefix("aten::"): f for f in funcs}
    for op in clashing:
        node = nodes.get(op.derived_from or op.name)
        place = file.document.place(node) if node else None  # a pipe cannot be read again
        yield (
            f"{path}{f':{place.line}:{place.column}' if place else ''}: warning: "
            f"Opweave has '{op.name}' too, and a call by name will reach yours; "
            f"to keep both, name it '{registry.prefix}::{op.name}'"
        )
