"""Reads an entry's dtype lists and flags."""

from yaml import Node, ScalarNode

from .diagnostics import unknown
from .document import Document, Fields
from .dtypes import Dtype, DtypeTable
from .model import BACKENDS, Kernel


def flags(table: DtypeTable) -> list[str]:
    return [f"{backend}_{name}" for backend in BACKENDS for name in table.by_name]


def is_flag(key: str) -> bool:
    return key.startswith(tuple(f"{backend}_" for backend in BACKENDS))


def read_dtypes(
    document: Document,
    fields: Fields,
    backend: str,
    kernel: Kernel | None,
    table: DtypeTable,
    inherited: tuple[Dtype, ...] = (),
) -> tuple[Dtype, ...]:
    """The dtypes offered on a backend, each of which the kernel, if known, must serve.

    Where the entry has no list, its flags change `inherited`.
    """
    offered = _listed(document, fields, backend, table)
    kept = set() if backend in fields else set(inherited)
    for dtype, (key, is_on) in _flags(document, fields, backend, table).items():
        if is_on:
            offered[dtype] = key
        else:
            offered.pop(dtype, None)
            kept.discard(dtype)
    if kernel is not None:
        _check_served(document, offered, backend, kernel)
    return tuple(dtype for dtype in table if dtype in offered or dtype in kept)


def _listed(
    document: Document, fields: Fields, backend: str, table: DtypeTable
) -> dict[Dtype, Node]:
    if backend not in fields:
        return {}
    node = fields[backend].value
    is_one_word = isinstance(node, ScalarNode) and str(node.value).isidentifier()
    listed: dict[Dtype, Node] = {}
    for item in [node] if is_one_word else document.items(node, f"'{backend}'"):
        if word := document.word(item, "dtype", table.words):
            listed |= dict.fromkeys(table.words[word], item)
    return listed


def _flags(
    document: Document, fields: Fields, backend: str, table: DtypeTable
) -> dict[Dtype, tuple[Node, bool]]:
    found: dict[Dtype, tuple[Node, bool]] = {}
    for name, (key, value, owner) in fields.items():
        if not name.startswith(f"{backend}_"):
            continue
        word = name.removeprefix(f"{backend}_")
        is_on = document.boolean(value, f"'{name}'")
        if word in table.groups:
            document.error(key, f"a flag names one dtype; list '{word}' under '{backend}'")
        elif word not in table.by_name:
            document.error(key, unknown("dtype", word, table.by_name), len(backend) + 1)
        elif is_on is not None:
            # An entry may override a merged flag, under either name of the dtype.
            earlier, _ = found.get(table.by_name[word], (None, False))
            if earlier is not None and fields[earlier.value].owner is owner:
                document.error(key, f"repeated key: '{name}' is the same as '{earlier.value}'")
            found[table.by_name[word]] = (key, is_on)
    return found


def _check_served(
    document: Document, offered: dict[Dtype, Node], backend: str, kernel: Kernel
) -> None:
    if offered and backend not in kernel.backends:
        node = next(iter(offered.values()))
        document.error(node, f"kernel '{kernel.path}' has no {backend} form")
        return
    refused: dict[Node, list[str]] = {}
    for dtype, node in offered.items():
        if dtype.kind not in kernel.kinds:
            refused.setdefault(node, []).append(dtype.name)
    for node, names in refused.items():
        document.error(
            node,
            f"kernel '{kernel.path}' cannot serve {', '.join(names)}; "
            f"it serves these kinds: {', '.join(kernel.kinds)}",
        )
