"""Reads an entry's dtype lists and flags."""

from yaml import Node, ScalarNode

from .diagnostics import unknown
from .document import Document, Fields
from .dtypes import BY_NAME, DTYPES, GROUPS, Dtype
from .model import BACKENDS, Kernel

FLAGS = tuple(f"{backend}_{name}" for backend in BACKENDS for name in BY_NAME)


def is_flag(key: str) -> bool:
    return key.startswith(tuple(f"{backend}_" for backend in BACKENDS))


def read_dtypes(
    document: Document, fields: Fields, backend: str, kernel: Kernel | None
) -> tuple[Dtype, ...]:
    """The dtypes offered on a backend, each of which the kernel, if known, must serve."""
    offered = _listed(document, fields, backend)
    for dtype, (key, is_on) in _flags(document, fields, backend).items():
        if is_on:
            offered[dtype] = key
        else:
            offered.pop(dtype, None)
    if kernel is not None:
        _check_served(document, offered, backend, kernel)
    return tuple(dtype for dtype in DTYPES if dtype in offered)


def _listed(document: Document, fields: Fields, backend: str) -> dict[Dtype, Node]:
    if backend not in fields:
        return {}
    node = fields[backend].value
    is_one_word = isinstance(node, ScalarNode) and str(node.value).isidentifier()
    listed: dict[Dtype, Node] = {}
    for item in [node] if is_one_word else document.items(node, f"'{backend}'"):
        if word := document.word(item, "dtype", [*BY_NAME, *GROUPS]):
            listed |= dict.fromkeys(GROUPS.get(word) or [BY_NAME[word]], item)
    return listed


def _flags(document: Document, fields: Fields, backend: str) -> dict[Dtype, tuple[Node, bool]]:
    flags: dict[Dtype, tuple[Node, bool]] = {}
    for name, (key, value, owner) in fields.items():
        if not name.startswith(f"{backend}_"):
            continue
        word = name.removeprefix(f"{backend}_")
        is_on = document.boolean(value, f"'{name}'")
        if word in GROUPS:
            document.error(key, f"a flag names one dtype; list '{word}' under '{backend}'")
        elif word not in BY_NAME:
            document.error(key, unknown("dtype", word, BY_NAME), len(backend) + 1)
        elif is_on is not None:
            # An entry may override a merged flag, under either name of the dtype.
            earlier, _ = flags.get(BY_NAME[word], (None, False))
            if earlier is not None and fields[earlier.value].owner is owner:
                document.error(key, f"repeated key: '{name}' is the same as '{earlier.value}'")
            flags[BY_NAME[word]] = (key, is_on)
    return flags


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
