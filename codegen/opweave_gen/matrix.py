"""The support table, and its holes."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .dtypes import Dtype
from .model import BACKENDS, Operator, Registry

_ByBackend = Mapping[str, Sequence[Dtype]]

_HOLE, _UNSERVED, _OFF = "hole", "-", "off"
_LEGEND = (
    f"{_HOLE}: the kernel could serve it, and the registry does not list it. "
    f"{_UNSERVED}: the kernel cannot serve it."
)
_SHORT = {"uint": "u", "int": "i", "bfloat": "bf", "float8_": "", "float": "f", "complex": "c"}


@dataclass(frozen=True)
class Row:
    name: str
    listed: _ByBackend
    holes: _ByBackend  # what one more line in the registry could add
    drift: _ByBackend  # what this backend lists, and another does not
    opt_ins: Sequence[Dtype]  # what a line could add too, though no operator is meant to have it

    @classmethod
    def of(cls, op: Operator) -> "Row":
        holes, drift = {}, {}
        for backend in BACKENDS:
            listed = op.dtypes[backend]
            servable = op.kernel.dtypes if backend in op.kernel.backends else ()
            holes[backend] = [dtype for dtype in servable if not (dtype in listed or dtype.opt_in)]
            drift[backend] = [d for d in listed if any(d not in op.dtypes[b] for b in BACKENDS)]
        return cls(op.name, op.dtypes, holes, drift, [d for d in op.kernel.dtypes if d.opt_in])

    @property
    def is_whole(self) -> bool:
        return not any([*self.holes.values(), *self.drift.values()])

    def mark(self, dtype: Dtype) -> str:
        listing = [backend for backend in BACKENDS if dtype in self.listed[backend]]
        if listing:
            return "both" if len(listing) > 1 else listing[0]
        if dtype in self.opt_ins:
            return _OFF
        return _HOLE if any(dtype in holes for holes in self.holes.values()) else _UNSERVED

    def findings(self) -> Iterator[str]:
        for words, found in (("not listed on", self.holes), ("listed only on", self.drift)):
            for backend in BACKENDS:
                if found[backend]:
                    yield f"{words} {backend}: {', '.join(_names(found[backend]))}"


def rows(registry: Registry) -> list[Row]:
    return [Row.of(op) for op in registry.operators]


def _legend(dtypes: Sequence[Dtype]) -> list[str]:
    has_opt_in = any(dtype.opt_in for dtype in dtypes)
    return [_LEGEND + f" {_OFF}: an opt-in dtype that a flag could add." * has_opt_in]


def as_terminal(table: Sequence[Row], dtypes: Sequence[Dtype]) -> str:
    grid = [["", *map(_short_name, dtypes)]]
    grid += [[row.name, *map(row.mark, dtypes)] for row in table]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = [" ".join(map(str.ljust, cells, widths)).rstrip() for cells in grid]
    findings = [f"{row.name}: {finding}" for row in table for finding in row.findings()]
    return _paragraphs(lines, _legend(dtypes), findings, [_summary(table)])


def as_markdown(table: Sequence[Row], dtypes: Sequence[Dtype]) -> str:
    grid = [["Operator", *_names(dtypes)], ["---"] * (1 + len(dtypes))]
    grid += [[f"`{row.name}`", *map(row.mark, dtypes)] for row in table]
    lines = [f"| {' | '.join(cells)} |" for cells in grid]
    findings = [f"- `{row.name}`: {finding}" for row in table for finding in row.findings()]
    return _paragraphs(lines, _legend(dtypes), findings, [_summary(table)])


def as_json(table: Sequence[Row], dtypes: Sequence[Dtype]) -> str:
    def named(found: _ByBackend) -> dict[str, list[str]]:
        return {backend: _names(found[backend]) for backend in BACKENDS}

    operators = {
        row.name: {
            "listed": named(row.listed),
            "holes": named(row.holes),
            "drift": named(row.drift),
        }
        for row in table
    }
    return json.dumps({"dtypes": _names(dtypes), "operators": operators}, indent=2)


FORMATS: Mapping[str, Callable[[Sequence[Row], Sequence[Dtype]], str]] = {
    "terminal": as_terminal,
    "markdown": as_markdown,
    "json": as_json,
}


def _names(dtypes: Iterable[Dtype]) -> list[str]:
    return [dtype.name for dtype in dtypes]


def _short_name(dtype: Dtype) -> str:
    for word, short in _SHORT.items():
        if dtype.name.startswith(word):
            return short + dtype.name.removeprefix(word)
    return dtype.name


def _summary(table: Sequence[Row]) -> str:
    def count(sets: Iterable[_ByBackend]) -> int:
        return sum(len(dtypes) for by_backend in sets for dtypes in by_backend.values())

    return (
        f"Operators: {len(table)}. Cells: {count(row.listed for row in table)}. "
        f"Holes: {count(row.holes for row in table)}. "
        f"On one backend only: {count(row.drift for row in table)}."
    )


def _paragraphs(*parts: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
