"""Which cells --ops, --dtypes and --selection leave."""

from pathlib import Path

import pytest
from opweave_gen.document import MAX_BYTES
from opweave_gen.registry import read_registry
from opweave_gen.selection import Selection, select

ROOT = Path(__file__).parents[2]
HEADING = "opweave-selection 1\n"
REGISTRY = """\
- {func: one(Tensor self) -> Tensor, kernel: toy/unary, cpu: [int8, half, float], cuda: [float]}
- {func: one.more(Tensor self) -> Tensor, kernel: toy/unary, cpu: [int8]}
- {func: two(Tensor self) -> Tensor, kernel: toy/unary, cpu: [bool, float]}
"""


def cells(registry):
    return {
        op.name: " ".join(f"{b}:{d.name}" for b, dtypes in op.dtypes.items() for d in dtypes)
        for op in registry.operators
    }


@pytest.mark.parametrize(
    ("ops", "dtypes", "lines", "wanted"),
    [
        (["two"], [], None, {"two": "cpu:bool cpu:float32"}),
        (["one.more"], [], None, {"one.more": "cpu:int8"}),
        (["one"], ["half"], None, {"one": "cpu:float16", "one.more": ""}),
        (
            [],
            ["ints", "bool"],
            None,
            {"one": "cpu:int8", "one.more": "cpu:int8", "two": "cpu:bool"},
        ),
        ([], [], "one float32 cuda", {"one": "cuda:float32"}),
        ([], [], "one floats cpu", {"one": "cpu:float16 cpu:float32"}),
        (["two"], [], "one int8 cpu", {"one": "cpu:int8", "two": "cpu:bool cpu:float32"}),
        ([], ["bool"], "two float cpu", {"two": "cpu:bool cpu:float32"}),
    ],
)
def test_what_is_selected(workspace, tmp_path, ops, dtypes, lines, wanted):
    workspace.write(REGISTRY)
    (tmp_path / "cells").write_text(f"{HEADING}{lines}")
    selection = Selection(ops, dtypes, lines and tmp_path / "cells")
    selected = select(read_registry(workspace.registry), selection)
    assert cells(selected) == wanted
    assert {op.name for op in selected.left_out} == {"one", "one.more", "two"} - set(wanted)


def test_only_the_instantiations_in_use_are_generated(workspace):
    workspace.write(REGISTRY)
    names = workspace.generate("--ops=one", "--dtypes=half", "--targets=portable,cuda")
    assert {name for name in names if "size" in name} == {"toy_cpu_size2.c"}
    assert "op_two.c" not in names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ops=tow"], "unknown operator 'tow'; did you mean 'two'?"),
        (["--dtypes=int8,flaots"], "unknown dtype 'flaots'; did you mean 'floats'?"),
        (["--ops=one,two", "--dtypes=bool"], "'one' takes none of: bool"),
    ],
)
def test_a_mistake_in_the_options(workspace, options, message):
    workspace.write(REGISTRY)
    assert workspace.run("check", *options) == (1, "", f"opweave-gen: error: {message}\n")


@pytest.mark.parametrize(("start", "ending"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_a_file_of_the_first_version_opens(tmp_path, start, ending):
    kept = Path(__file__).with_name("fixtures") / "selection-1.txt"
    (tmp_path / "cells").write_bytes(start + ending.join(kept.read_bytes().splitlines()))
    assert cells(select(read_registry(ROOT / "ops.yaml"), Selection(file=tmp_path / "cells"))) == {
        "view": "cpu:float16",
        "pad": "cpu:complex64 cpu:complex128",
        "kthvalue": "cpu:bfloat16",
        "median.dim": "cpu:float32 cuda:float32",
    }


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        (b"", ["1:1: error: a selection file starts with the line `opweave-selection 1`"]),
        (b"# mine\n one int8 cpu", ["2:2: error: a selection file starts with"]),
        (b"opweave-selection 2\n???", ["1:19: error: the format's version is '2', but this"]),
        (b"opweave-selection 1\n\xff", ["2:1: error: the file is not UTF-8"]),
        pytest.param(bytes(MAX_BYTES + 1), ["1:1: error: the file is larger than"], id="huge"),
        (None, ["1:1: error: cannot read the file: No such file"]),
        (
            b"opweave-selection 1\r\ntow int8 gpu\r\none  int8\r\ntwo int8 cpu\r\na b c d",
            [
                "2:1: error: unknown operator 'tow'; did you mean 'two'?",
                "2:10: error: unknown backend 'gpu'",
                "3:1: error: a line is an operator, a dtype and a backend",
                "4:5: error: the registry does not list int8 for two on cpu",
                "5:7: error: a line is an operator, a dtype and a backend",
            ],
        ),
    ],
)
def test_each_mistake_in_a_file_has_its_place(workspace, tmp_path, text, starts):
    workspace.write(REGISTRY)
    path = tmp_path / "cells"
    if text is not None:
        path.write_bytes(text)
    status, _, errors = workspace.run("check", "--selection", path)
    assert status == 1
    headings = [line for line in errors.splitlines() if not line.startswith("    ")]
    for line, start in zip(headings, starts, strict=True):
        assert line.startswith(f"{path}:{start}")


def test_a_file_with_no_cell_is_a_mistake(workspace, tmp_path):
    workspace.write(REGISTRY)
    (tmp_path / "cells").write_text(HEADING)
    assert workspace.run("check", "--selection", tmp_path / "cells")[2].endswith("lists no cell\n")
