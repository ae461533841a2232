"""Tensor operators with PyTorch's names and results, on any DLPack tensor.

Each operator is a function here, such as `opweave.median`; `opweave.schemas()` lists them all.
"""

import typing as _typing

from . import _core, _operators, _slim, cuda, errors
from ._core import (
    Generator,
    Tensor,
    call,
    default_generator,
    from_dlpack,
    infer,
    isa,
    max_threads,
    set_max_threads,
    supports,
    trim_scratch,
)
from ._distinct import unique
from ._generators import manual_seed, use_generator
from ._operators import *  # noqa: F403
from ._registry import load, schemas
from ._specs import TensorSpec
from .errors import Error

# A second interpreter is given a copy of the extension, whose own check then does not run.
_core.check_interpreter()

__version__ = _core.version
__all__ = [
    "Error",
    "Generator",
    "Tensor",
    "TensorSpec",
    "call",
    "cuda",
    "default_generator",
    "errors",
    "from_dlpack",
    "infer",
    "isa",
    "load",
    "manual_seed",
    "max_threads",
    "schemas",
    "set_max_threads",
    "supports",
    "trim_scratch",
    "unique",
    "use_generator",
]
__all__ += _operators.__all__

if not _typing.TYPE_CHECKING:  # a type checker would take any name for an operator
    __getattr__ = _slim.missing_function
