"""Narrows a registry to the cells that a slim build asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import aten_names
from .composites import called_cells
from .diagnostics import unknown
from .dtypes import Dtype, DtypeTable
from .model import BACKENDS, Operator, Registry
from .selection_file import Cell, read_cells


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
    dtypes = _dtypes(selection.dtypes, registry.dtypes)
    by_word = {word: _operators(registry, word) for word in selection.ops}
    named = {op.name for operators in by_word.values() for op in operators}
    if not (selection.ops or selection.file):
        named = {op.name for op in registry.operators}

    cells = read_cells(selection.file, registry) if selection.file else set()
    selected = named | {cell.operator for cell in cells}
    if selection.file and not selected:
        raise SelectionError(f"{selection.file} lists no cell")
    named, selected = _with_callees(registry, named), _with_callees(registry, selected)
    widened, wanted = (selected, dtypes) if selection.dtypes else (named, set(registry.dtypes))
    cells |= {Cell(name, d, backend) for name in widened for d in wanted for backend in BACKENDS}
    _add_called_cells(registry, cells)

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


def _with_callees(registry: Registry, names: set[str]) -> set[str]:
    found, waiting = set(), [op for op in registry.operators if op.name in names]
    while waiting:
        if (op := waiting.pop()).name not in found:
            found.add(op.name)
            waiting += [callee for callee in op.callees if callee.prefix == op.prefix]
    return found


def _add_called_cells(registry: Registry, cells: set[Cell]) -> None:
    callers = {op.name: op for op in registry.operators if op.callees}
    waiting = list(cells)
    while waiting:
        name, dtype, backend = waiting.pop()
        if name in callers and dtype in callers[name].dtypes[backend]:
            called = {Cell(*each, backend) for each in called_cells(callers[name], dtype)}
            waiting += called - cells
            cells |= called


def _dtypes(words: Sequence[str], table: DtypeTable) -> set[Dtype]:
    for word in words:
        if word not in table.words:
            raise SelectionError(unknown("dtype", word, table.words))
    return {dtype for word in words for dtype in table.words[word]}


def _operators(registry: Registry, word: str) -> list[Operator]:
    bare = aten_names.without_namespace(word)
    if overloads := [op for op in registry.operators if op.schema.base_name == bare]:
        return overloads
    by_name = {op.name: op for op in registry.operators}
    if (name := aten_names.resolve(word, by_name)) in by_name:
        return [by_name[name]]
    known = [*by_name, *(op.schema.base_name for op in registry.operators)]
    raise SelectionError(unknown("operator", name, known))


def _narrowed(op: Operator, cells: set[Cell]) -> Operator:
    kept, left_out = {}, {}
    for backend, offered in op.dtypes.items():
        kept[backend] = tuple(d for d in offered if Cell(op.name, d, backend) in cells)
        left_out[backend] = tuple(d for d in offered if d not in kept[backend])
    return replace(op, dtypes=kept, left_out=left_out)
