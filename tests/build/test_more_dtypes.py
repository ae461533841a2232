"""The README's edit, and rows of a user's own, give dtypes that work on both backends."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

README = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
(EDIT,) = re.findall(r"(?ms)^```yaml\n(version: 2\n.*?)^```", README)
OPT_IN = ["float8_e8m0fnu", "float8_e4m3fnuz"]
OPERATORS = ["_to_copy", "median.dim", "searchsorted.Tensor", "nonzero", "random_.from"]
OWN = ["float8_e3m4", "scale"]
ROWS = """\
dtypes:
  - {name: float8_e3m4, value: 48, sign: 1, exponent: 3, mantissa: 4, bias: 3,
     nan: ieee, infinity: true}
  - {name: scale, value: 63, sign: 0, exponent: 5, mantissa: 3, bias: 15,
     nan: all_ones, infinity: false, saturates: true}
"""


@pytest.fixture(scope="module")
def tree(copy_of_the_tree):
    tree = copy_of_the_tree()
    flags = ", ".join(f"{backend}_{d}: true" for backend in ("cpu", "cuda") for d in OPT_IN)
    entries = "".join(f"  - {{func: {name}, {flags}}}\n" for name in OPERATORS)
    registry = tree.source.parent / "mine.yaml"
    registry.write_text(EDIT + entries + ROWS)

    best = {"x86_64": "avx2", "aarch64": "neon"}[platform.machine()]
    options = ["-Dtests=true", "-Dcriterion=disabled", "-Dcuda=disabled", "-Dshim=true"]
    options += ["-Dpython=true", "-Dwerror=true", f"-Disa={best}", f"-Dregistry={registry}"]
    options += [f"-Dops=kthvalue,{','.join(OPERATORS)}", f"-Ddtypes={','.join(OPT_IN + OWN)}"]
    tree.run("meson", "setup", tree.build, tree.source, *options)
    tree.ninja("tests/opweave-check", "tests/shim/opweave-check-shim", "python-package")
    return tree


def cells_that_pass(tree, backend, *operators):
    program = ["opweave-check"] if backend == "cpu" else ["shim/opweave-check-shim", "--cuda"]
    counts = dict.fromkeys(OPT_IN + OWN, 0)
    for dtype in counts:
        options = [*program[1:], "--light", "--dtype", dtype, *operators]
        report = tree.run(tree.build / "tests" / program[0], *options)
        counts[dtype] = len(re.findall(r"(?m)^ok +\S+ +\w+ +1 cells", report))
    return counts


def test_the_readmes_line_adds_its_cell_and_no_other(tree):
    own = dict.fromkeys(OWN, 1) | {"float8_e4m3fnuz": 0}
    assert cells_that_pass(tree, "cuda", "kthvalue") == own | {"float8_e8m0fnu": 1}
    assert cells_that_pass(tree, "cpu", "kthvalue") == own | {"float8_e8m0fnu": 0}


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_the_generated_tests_pass(tree, backend):
    assert set(cells_that_pass(tree, backend, *OPERATORS).values()) == {len(OPERATORS)}


FROM_PYTHON = """
import ml_dtypes, numpy as np, opweave, pytest

for name in ("float8_e8m0fnu", "float8_e4m3fnuz", "float8_e3m4"):
    every = np.arange(256, dtype=np.uint8).view(getattr(ml_dtypes, name))
    tensor, values = opweave.from_dlpack(every), every.astype(float)
    assert tensor.dtype == name and np.asarray(tensor).dtype == every.dtype
    np.testing.assert_array_equal(tensor.tolist(), values)

    class Producer:
        __dlpack__, __dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__
    assert opweave.from_dlpack(Producer()).dtype == name

    numbers = ~np.isnan(values)
    middle = np.sort(values[numbers])[(numbers.sum() - 1) // 2]
    assert opweave.median(every[numbers], 0).values.item() == middle
    assert opweave.nonzero(every).tolist() == np.argwhere(values).tolist()

scales = opweave._to_copy(np.array([-3, 0, np.inf], every.dtype), dtype="scale")
assert scales.tolist() == [3, 0, 114688]
with pytest.raises(opweave.Error, match="the row of scale has no DLPack code"):
    scales.__dlpack__()
with pytest.raises(opweave.Error, match="neither NumPy nor ml_dtypes has scale"):
    np.asarray(scales)
"""


def test_python_agrees_with_ml_dtypes(tree):
    environment = os.environ | {"PYTHONPATH": str(tree.build / "python")}
    subprocess.run([sys.executable, "-c", FROM_PYTHON], env=environment, check=True)
