"""Narrows a registry to the cells that a slim build asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .diagnostics import unknown
from .dtypes import DTYPES, Dtype
from .model import BACKENDS, Operator, Registry
from .selection_file import DTYPE_WORDS, Cell, read_cells


class SelectionError(Exception):
    """A selection names what the registry lacks, or selects nothing."""


@dataclass(frozen=True)
class Selection:
    """With none of the three, it is the whole registry."""

    ops: Sequence[str] = ()  # a name without an overload stands for all of its overloads
    dtypes: Sequence[str] = ()  # names, aliases and groups
    file: Path | None = None


def select(registry: Registry, selection: Selection) -> Registry:
    """The file's cells, and each selected operator on each of `dtypes`.

    The selected operators are those of `ops` and of the file; with neither, all. Without `dtypes`,
    an operator keeps all of its own, unless it is only the file that names it.
    """
    if not (selection.ops or selection.dtypes or selection.file):
        return registry
    dtypes = _dtypes(selection.dtypes)
    by_word = {word: _operators(registry, word) for word in selection.ops}
    named = {op.name for operators in by_word.values() for op in operators}
    if not (selection.ops or selection.file):
        named = {op.name for op in registry.operators}

    cells = read_cells(selection.file, registry) if selection.file else set()
    selected = named | {cell.operator for cell in cells}
    if selection.file and not selected:
        raise SelectionError(f"{selection.file} lists no cell")
    widened, wanted = (selected, dtypes) if selection.dtypes else (named, set(DTYPES))
    cells |= {Cell(name, d, backend) for name in widened for d in wanted for backend in BACKENDS}

    kept = {op.name: _narrowed(op, cells) for op in registry.operators if op.name in selected}
    for word, operators in by_word.items():
        if selection.dtypes and not any(any(kept[op.name].dtypes.values()) for op in operators):
            raise SelectionError(f"'{word}' takes none of: {', '.join(selection.dtypes)}")
    return replace(
        registry,
        operators=tuple(kept.values()),
        left_out=tuple(op for op in registry.operators if op.name not in selected),
        files=(*registry.files, *filter(None, [selection.file])),
    )


def _dtypes(words: Sequence[str]) -> set[Dtype]:
    for word in words:
        if word not in DTYPE_WORDS:
            raise SelectionError(unknown("dtype", word, DTYPE_WORDS))
    return {dtype for word in words for dtype in DTYPE_WORDS[word]}


def _operators(registry: Registry, word: str) -> list[Operator]:
    if found := [op for op in registry.operators if word in (op.name, op.schema.base_name)]:
        return found
    known = [name for op in registry.operators for name in (op.name, op.schema.base_name)]
    raise SelectionError(unknown("operator", word, known))


def _narrowed(op: Operator, cells: set[Cell]) -> Operator:
    kept, left_out = {}, {}
    for backend, offered in op.dtypes.items():
        kept[backend] = tuple(d for d in offered if Cell(op.name, d, backend) in cells)
        left_out[backend] = tuple(d for d in offered if d not in kept[backend])
    return replace(op, dtypes=kept, left_out=left_out)
