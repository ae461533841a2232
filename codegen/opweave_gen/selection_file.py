"""Reads a selection file, as a trace writes it. Users keep these: see docs/building.md."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import aten_names
from .diagnostics import Place, Report, unknown
from .document import MAX_BYTES
from .dtypes import Dtype, DtypeTable
from .model import BACKENDS, Operator, Registry

FORMAT, VERSION = "opweave-selection", "1"


class Cell(NamedTuple):
    operator: str
    dtype: Dtype
    backend: str


class _Word(NamedTuple):
    text: str
    place: Place


def read_cells(path: Path, registry: Registry) -> set[Cell]:
    """Raises all of the file's errors at once."""
    report = Report()
    lines = list(_lines(path, report))
    report.raise_errors()
    if not lines or lines[0][0].text != FORMAT:
        place = lines[0][0].place if lines else Place(str(path))
        report.error(place, f"a selection file starts with the line `{FORMAT} {VERSION}`")
    # Files may be joined end to end, so a heading may come again.
    for first, *rest in (words for words in lines if words[0].text == FORMAT):
        if (version := " ".join(word.text for word in rest)) != VERSION:
            message = f"the format's version is '{version}', but this release reads {VERSION}"
            report.error((rest[0] if rest else first).place, message)
    report.raise_errors()

    operators = {op.name: op for op in registry.operators}
    rows = (words for words in lines if words[0].text != FORMAT)
    cells = {cell for words in rows for cell in _cells(words, operators, registry.dtypes, report)}
    report.raise_errors()
    return cells


def _lines(path: Path, report: Report) -> Iterator[list[_Word]]:
    """The words of each line that has any."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        return report.error(Place(str(path)), f"cannot read the file: {error.strerror}")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return report.error(Place(str(path), line), "the file is not UTF-8; save it as UTF-8")
    if len(text) > MAX_BYTES:
        return report.error(Place(str(path)), f"the file is larger than {MAX_BYTES >> 20} MiB")
    for number, row in enumerate(text.split("\n"), 1):
        start = Place(str(path), number, text=row)
        matches = re.finditer(r"[^\s\ufeff]+", row.partition("#")[0])
        if words := [_Word(m[0], replace(start, column=m.start() + 1)) for m in matches]:
            yield words


def _cells(
    words: list[_Word], operators: Mapping[str, Operator], table: DtypeTable, report: Report
) -> list[Cell]:
    if len(words) != 3:
        place = words[3 if len(words) > 3 else 0].place
        report.error(place, "a line is an operator, a dtype and a backend, as `sort int8 cpu`")
        return []
    words = [words[0]._replace(text=aten_names.resolve(words[0].text, operators)), *words[1:]]
    columns = zip(
        words, ("operator", "dtype", "backend"), (operators, table.words, BACKENDS), strict=True
    )
    strays = [(word, what, known) for word, what, known in columns if word.text not in known]
    for word, what, known in strays:
        report.error(word.place, unknown(what, word.text, known))
    if strays:
        return []
    name, dtype, backend = (word.text for word in words)
    offered = [d for d in table.words[dtype] if d in operators[name].dtypes[backend]]
    if not offered:
        report.error(words[1].place, f"the registry does not list {dtype} for {name} on {backend}")
    return [Cell(name, each, backend) for each in offered]
