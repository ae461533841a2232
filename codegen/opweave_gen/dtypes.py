"""The table of dtypes, and the words by which a registry names its rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import yaml

from .float_formats import FloatFormat

TABLE_PATH = Path(__file__).with_name("dtypes.yaml")
KINDS = ("bool", "unsigned", "signed", "float", "complex")
FORMAT_KEYS = tuple(field.name for field in fields(FloatFormat))
USER_VALUES = range(48, 64)  # a set of dtypes is 64 bits in C
_GROUP_KINDS = {
    "all": KINDS,
    "ints": ("signed", "unsigned"),
    "floats": ("float",),
    "complex": ("complex",),
}


@dataclass(frozen=True, eq=False)
class Dtype:
    name: str
    value: int
    kind: str
    size: int
    dlpack: int | None = None
    alias: str | None = None
    opt_in: bool = False
    format: FloatFormat | None = None
    saturates: bool = False
    parts: "Dtype | None" = None

    @property
    def enum(self) -> str:
        return f"OW_{self.name.upper()}"

    @property
    def bit(self) -> int:
        """Its place in a set of dtypes."""
        return 1 << self.value

    @property
    def compute(self) -> str:
        """The type that arithmetic is done in, which holds each of its values exactly."""
        if self.kind in ("float", "complex"):
            return "complex128" if self.parts else "float64" if self.size == 8 else "float32"
        if self.size == 8:
            return self.name
        return "int64" if (self.kind, self.size) == ("unsigned", 4) else "int32"

    @property
    def is_narrow_float(self) -> bool:
        return self.kind == "float" and self.compute != self.name

    @property
    def is_standard(self) -> bool:
        """Whether every operator is meant to have it. Only those may get kernels of their own."""
        return not self.opt_in and self.value not in USER_VALUES

    @property
    def stem(self) -> str:
        """For names in C, where a user's word could be anything."""
        if self.value in USER_VALUES:
            return f"own_{self.name}"
        return "boolean" if self.name == "bool" else self.name

    def holders(self, dtypes: Iterable["Dtype"]) -> list["Dtype"]:
        """Of a float: the wider ones that have each of its values, which it may promote to."""
        wider = (each for each in dtypes if each.size > self.size)
        return [
            each for each in wider if each.format and self.format and each.format.holds(self.format)
        ]


class DtypeTable:
    """The rows of one registry, in order of value."""

    def __init__(self, rows: Iterable[Dtype]) -> None:
        self._rows = tuple(sorted(rows, key=lambda dtype: dtype.value))
        self.by_name = {name: d for d in self._rows for name in (d.name, d.alias) if name}
        self.groups = {
            word: tuple(dtype for dtype in self.of_kinds(kinds) if not dtype.opt_in)
            for word, kinds in _GROUP_KINDS.items()
        }
        self.words = {name: (dtype,) for name, dtype in self.by_name.items()} | self.groups

    def __iter__(self) -> Iterator[Dtype]:
        return iter(self._rows)

    def of_kinds(self, kinds: Collection[str]) -> tuple[Dtype, ...]:
        return tuple(dtype for dtype in self._rows if dtype.kind in kinds)


def _built_in_rows() -> Iterable[Dtype]:
    rows: dict[str, Dtype] = {}
    row: dict[str, Any]
    for row in yaml.load(TABLE_PATH.read_bytes(), yaml.CSafeLoader):
        if "parts" in row:
            parts = rows[row["parts"]]
            row |= {"kind": "complex", "size": 2 * parts.size, "parts": parts}
        elif "kind" not in row:
            form = FloatFormat(**{key: row.pop(key) for key in FORMAT_KEYS})
            row |= {"kind": "float", "size": form.bits // 8, "format": form}
        rows[row["name"]] = Dtype(**row)
    return rows.values()


BUILT_IN = DtypeTable(_built_in_rows())
BY_NAME = BUILT_IN.by_name
DTYPES = BUILT_IN.groups["all"]  # those of the shipped registry
COMPUTE_TYPES = tuple(dict.fromkeys(dtype.compute for dtype in DTYPES))
