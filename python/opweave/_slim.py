"""Makes a call to what a slim build leaves out say how to get it back."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn

from . import _core
from .errors import ArgumentTypeError, UnsupportedError

_Function = Callable[..., Any]

_LEFT_OUT: dict[str, list[str]] = {}  # overloads, under their function's name
for _overload in _core.left_out():
    _LEFT_OUT.setdefault(_overload.partition(".")[0], []).append(_overload)


def with_remedies(functions: dict[str, _Function]) -> dict[str, _Function]:
    """Only a function that lacks some of its overloads is wrapped."""
    return functions | {
        name: _with_remedy(name, functions[name]) for name in _LEFT_OUT if name in functions
    }


def missing_function(name: str) -> _Function:
    """The package's `__getattr__`. An error raised here would be lost in `from opweave import`."""
    if name not in _LEFT_OUT:
        raise AttributeError(f"module 'opweave' has no attribute '{name}'")

    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise UnsupportedError(f"{name}: this slim build leaves it out: {_remedy(name)}")

    return refuse


def _with_remedy(name: str, function: _Function) -> _Function:
    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        try:
            return function(*args, **kwargs)
        except ArgumentTypeError as error:
            overloads = ", ".join(f"'{overload}'" for overload in _LEFT_OUT[name])
            note = f"This slim build leaves out {overloads}: for every overload, {_remedy(name)}"
            raise ArgumentTypeError(f"{error}\n{note}") from None

    return call


def _remedy(name: str) -> str:
    return f"add {name} to -Dops, and rebuild"
