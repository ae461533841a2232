"""OPWEAVE_TRACE, as a user's programs meet it."""

import os
import subprocess
from pathlib import Path

import pytest
from opweave_gen.registry import read_registry
from opweave_gen.selection import Selection, select

HEADING = "opweave-selection 1\n"
DTYPES = ["bool", "int8", "float16", "bfloat16"]


def test_threads_forks_and_runs_write_each_cell_once(installed, tmp_path):
    installed.compile(Path(__file__).with_name("crowd.c"), tmp_path / "crowd", "-pthread")
    environment = os.environ | {"OPWEAVE_TRACE": "cells.txt"}
    runs = [subprocess.Popen(tmp_path / "crowd", cwd=tmp_path, env=environment) for _ in range(4)]
    assert [run.wait(timeout=120) for run in runs] == [0] * 4

    heading, *lines = (tmp_path / "cells.txt").read_text().splitlines(keepends=True)
    used = {"view": DTYPES, "median": DTYPES, "nanmedian": ["int8"]}
    assert heading == HEADING
    assert sorted(lines) == sorted(f"{op} {dtype} cpu\n" for op in used for dtype in used[op])

    selected = select(read_registry(installed.registry), Selection(file=tmp_path / "cells.txt"))
    assert {op.name: [d.name for d in op.dtypes["cpu"]] for op in selected.operators} == used


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("", f"{HEADING}median int8 cpu\n"),
        (f"{HEADING}nanmedian int8 cpu", "\nmedian int8 cpu\n"),
        (f"{HEADING}# median int8 cpu\n", "median int8 cpu\n"),
        ("\ufeffopweave-selection 1\r\nmedian int8 cpu # kept\r\n", ""),
    ],
)
def test_it_adds_to_a_file_that_was_edited(try_cell, tmp_path, before, added):
    trace = tmp_path / "cells.txt"
    trace.write_bytes(before.encode())
    assert try_cell("median", "int8", OPWEAVE_TRACE=trace) == "OW_OK"
    assert trace.read_bytes().decode() == before + added


@pytest.mark.parametrize("text", ["my notes\n", "opweave-selection 12\n"])
def test_it_leaves_any_other_file_alone(try_cell, tmp_path, text):
    notes = tmp_path / "notes.txt"
    notes.write_text(text)
    assert f"'{notes}' holds something other" in try_cell("median", "int8", OPWEAVE_TRACE=notes)
    assert notes.read_text() == text


@pytest.mark.parametrize(
    ("name", "reason"), [("absent/cells.txt", "No such file or directory"), ("", "Is a directory")]
)
def test_a_file_that_cannot_be_written_fails_the_call(try_cell, tmp_path, name, reason):
    assert try_cell("median", "int8", OPWEAVE_TRACE=tmp_path / name) == (
        f"OW_ERROR_ARGUMENT median: OPWEAVE_TRACE: cannot write '{tmp_path / name}': {reason}"
    )


def test_a_refused_cell_is_not_recorded(try_cell, tmp_path):
    assert "UNSUPPORTED" in try_cell("median", "complex64", OPWEAVE_TRACE=tmp_path / "cells.txt")
    assert not (tmp_path / "cells.txt").exists()
