"""Narrows a registry to the operators that a slim build asks for."""

from collections.abc import Sequence
from dataclasses import replace

from .diagnostics import unknown
from .model import Registry


class SelectionError(Exception):
    """A selection names what the registry lacks."""


def select(registry: Registry, names: Sequence[str]) -> Registry:
    """A name without an overload selects all of its overloads."""
    if not names:
        return registry
    names_of = [(op, {op.name, op.name.partition(".")[0]}) for op in registry.operators]
    known = {name for _, its_names in names_of for name in its_names}
    for name in names:
        if name not in known:
            raise SelectionError(unknown("operator", name, known))
    return replace(registry, operators=tuple(op for op, its in names_of if its & set(names)))
