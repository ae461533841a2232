"""Makes the operators' functions, with their docstrings and named tuples, from the library."""

import functools
import keyword
import os
import textwrap
import threading
from collections import defaultdict, namedtuple
from collections.abc import Callable, Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from . import _core


class _Overload(NamedTuple):
    name: str
    schema: str
    doc: str
    has_out: bool
    result_names: tuple[str, ...]


_loading = threading.Lock()
_loaded: dict[int, SimpleNamespace] = {}  # under each registry's address


def load(path: str | os.PathLike[str]) -> SimpleNamespace:
    """Registers the library of an outside registry, and gives its functions as attributes.

    Its operators also join `call`, `supports` and `schemas`, where they hide any built-in ones of
    the same names. The functions of `opweave` never change. To load one again is harmless.
    """
    with _loading:
        known = len(_core.operators())
        registry = _core.register(os.fsencode(Path(path).absolute()))
        if registry not in _loaded:
            _loaded[registry] = SimpleNamespace(**_define_functions(_core.operators()[known:]))
        return _loaded[registry]


def schemas() -> dict[str, str]:
    """The schema of each overload in this build, under its full name."""
    return {name: schema for name, schema, *_ in _core.operators()}


def built_in_functions() -> dict[str, Callable[..., Any]]:
    return _define_functions(_core.built_in_operators, namespace="opweave::")


def _define_functions(
    operators: Iterable[Iterable[Any]], namespace: str = ""
) -> dict[str, Callable[..., Any]]:
    groups = defaultdict(list)
    for overload in map(_Overload._make, operators):
        groups[overload.name.rpartition("::")[2].partition(".")[0]].append(overload)
    return {
        name: _core.define(
            name,
            "\n\n".join(map(_docstring, overloads)),
            tuple(
                (namespace + each.name, _result_class(name, each.result_names))
                for each in overloads
            ),
        )
        for name, overloads in groups.items()
    }


def _docstring(overload: _Overload) -> str:
    text = overload.doc
    if overload.has_out:
        outputs = "a tensor" if len(overload.result_names) == 1 else "a tuple of tensors"
        text += f" `out=` takes {outputs} to write into."
    return "\n    ".join([overload.schema, *textwrap.wrap(text.strip(), 76)])


@functools.cache
def _result_class(name: str, result_names: tuple[str, ...]) -> Any:
    if len(result_names) < 2:
        return tuple
    fields = [
        field if field[:1].isalpha() and not keyword.iskeyword(field) else f"result{place}"
        for place, field in enumerate(result_names)
    ]

    def reduce(self: tuple[object, ...]) -> tuple[object, ...]:
        """Pickle would look the class up by its name, and find the function."""
        return _results, (name, result_names, *self)

    members = {"__slots__": (), "__module__": "opweave", "__reduce__": reduce}
    return type(name, (namedtuple(name, fields),), members)


def _results(name: str, result_names: tuple[str, ...], *results: object) -> object:
    return _result_class(name, result_names)(*results)
