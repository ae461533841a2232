"""What the shipped registry promises."""

from pathlib import Path

from opweave_gen.registry import read_registry

OPERATORS = read_registry(Path(__file__).parents[2] / "ops.yaml").operators


def test_every_operator_lists_all_that_its_kernel_can_serve():
    holes = [
        f"{op.name} lacks {dtype.name} on {backend}"
        for op in OPERATORS
        for backend in ("cpu", "cuda")
        for dtype in op.kernel.dtypes
        if dtype not in op.dtypes[backend] and not dtype.opt_in
    ]
    assert holes == []


def test_the_backends_list_the_same_dtypes():
    assert [op.name for op in OPERATORS if op.dtypes["cpu"] != op.dtypes["cuda"]] == []
