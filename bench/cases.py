"""The rows of the `operators` suite: each entry of ops.yaml, on a few dtypes, sizes and layouts."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opweave_gen.model import Operator
from opweave_gen.registry import read_registry

REGISTRY = Path(__file__).resolve().parent.parent / "ops.yaml"
DTYPES = ("float32", "bfloat16", "float64", "int32")
# A small call runs on one thread of a CPU, and leaves most of a card idle.
_SHAPES = {
    "cpu": {"small": (64, 100), "large": (1024, 1000)},
    "cuda": {"small": (256, 1000), "large": (4096, 4096)},
}
_MATRIX_SIDES = {"cpu": {"small": 48, "large": 512}, "cuda": {"small": 256, "large": 2048}}


@dataclass(frozen=True)
class Case:
    entry: Operator
    dtype: str
    size: str
    layout: str  # of the main input; the other tensors are contiguous
    device: str

    @property
    def operator(self) -> str:
        return self.entry.name

    @property
    def label(self) -> str:
        return f"{self.operator} {self.size} {self.layout} {self.dtype}"

    @property
    def backend(self) -> str:
        return self.device.partition(":")[0]

    @property
    def shape(self) -> tuple[int, int]:
        if self.entry.kernel.path.startswith("matmul/"):
            side = _MATRIX_SIDES[self.backend][self.size]
            return side, side
        return _SHAPES[self.backend][self.size]


def takes_tensors(entry: Operator) -> bool:
    return any(argument.type.meaning == "Tensor" for argument in entry.schema.arguments)


@functools.cache
def _entries(registry: Path) -> tuple[Operator, ...]:
    return read_registry(registry).operators


def cases(device: str, registry: Path = REGISTRY) -> Iterator[Case]:
    """An operator that has none of the usual dtypes runs on its first."""
    backend = device.partition(":")[0]
    for entry in _entries(registry):
        offered = [dtype.name for dtype in entry.dtypes[backend]]
        usual = ("int8",) if entry.name == "_int_mm" else DTYPES  # which is made for bytes
        dtypes = [dtype for dtype in usual if dtype in offered] or offered[:1]
        layouts = ("contiguous", "transposed") if takes_tensors(entry) else ("contiguous",)
        for dtype, size, layout in itertools.product(dtypes, _SHAPES[backend], layouts):
            yield Case(entry, dtype, size, layout, device)
