"""The default generator, and putting another in its place."""

import contextlib
from collections.abc import Iterator
from typing import SupportsIndex

from . import _core
from ._core import Generator


def manual_seed(seed: SupportsIndex) -> Generator:
    """Seeds the default generator, and gives it."""
    return _core.default_generator.manual_seed(seed)


@contextlib.contextmanager
def use_generator(generator: Generator) -> Iterator[Generator]:
    """In the block, this thread draws from `generator` wherever it would from the default one."""
    previous = _core.override_generator(generator)
    try:
        yield generator
    finally:
        _core.override_generator(previous)
