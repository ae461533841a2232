"""A registry that a user stored keeps its meaning: see docs/compatibility.md."""

from pathlib import Path

from opweave_gen.cli import main
from opweave_gen.registry import read_registry


def test_a_registry_of_the_first_release_opens(workspace):
    kept = Path(__file__).with_name("fixtures") / "registry-1.yaml"
    first, second, groups = workspace.operators(kept.read_bytes()).values()

    def listed(operator, backend):
        return {dtype.name for dtype in operator.dtypes[backend]}

    assert (first.name, first.cname, first.doc) == (
        "_first.Named",
        "ow_premier",
        "Every key is here.",
    )
    assert (
        listed(first, "cpu") == listed(second, "cpu") == {"uint8", "float16", "float32", "float64"}
    )
    assert listed(first, "cuda") == {"int8", "bfloat16", "float16"}
    assert (second.cname, listed(second, "cuda")) == ("ow_deuxieme", {"int8", "bfloat16"})
    assert listed(groups, "cpu") - listed(groups, "cuda") == {"bool"}


def test_a_copy_of_the_first_shipped_registry_opens_and_has_lost_nothing(capsys):
    kept = Path(__file__).with_name("fixtures") / "shipped-1.yaml"
    assert main(["check", str(kept)]) == 0
    assert capsys.readouterr().out == f"{kept}: 216 operators, no errors\n"
    assert main(["diff", str(kept), str(Path(__file__).parents[2] / "ops.yaml")]) == 0


def test_each_in_place_entry_of_the_first_release_is_what_is_derived():
    def in_place(path):
        return {
            op.name: (str(op.schema), op.cname, op.kernel.path, op.kernel.kinds, op.dtypes)
            for op in read_registry(path).operators
            if op.kernel.mapped and op.schema.is_in_place
        }

    written = in_place(Path(__file__).with_name("fixtures") / "shipped-1.yaml")
    derived = in_place(Path(__file__).parents[2] / "ops.yaml")
    assert len(written) == 19
    assert {name: derived[name] for name in written} == written


def test_a_registry_of_version_2_opens():
    kept = read_registry(Path(__file__).with_name("fixtures") / "registry-2.yaml")
    cells = {
        op.name: {backend: {dtype.name for dtype in each} for backend, each in op.dtypes.items()}
        for op in kept.operators
    }
    assert cells["kthvalue"]["cuda"] - cells["kthvalue"]["cpu"] == {"bfloat16"}
    assert (cells["exp"]["cuda"], cells["exp_"]["cuda"]) == ({"int8", "float16"}, {"float16"})
    for name in ("add.Tensor", "add.Scalar", "add_.Tensor"):
        assert cells[name]["cpu"] - cells[name]["cuda"] == {"float64"}
    assert cells["add_.Scalar"]["cpu"] == cells["relu"]["cpu"] == {"float32"}
    medians = ("median", "median.dim", "nanmedian", "nanmedian.dim")
    assert [name for name in medians if "bool" in cells[name]["cpu"]] == ["median.dim"]
    assert "least" in cells and "relu_" not in cells


def test_rows_of_dtypes_keep_their_meaning():
    kept = read_registry(Path(__file__).with_name("fixtures") / "rows-2.yaml")
    own = {d.name: d for d in kept.dtypes if d.value >= 48}
    assert [(d.value, d.size, d.dlpack, d.format and d.format.greatest) for d in own.values()] == [
        (48, 1, 7, 15.5),
        (50, 2, None, 1022 * 2**22),
        (51, 4, None, None),
        (63, 1, 200, 114688),
    ]
    sort, neg = kept.operators
    assert sort.dtypes["cpu"][-2:] == (own["float8_e3m4"], own["wide"])
    assert [dtype.name for dtype in sort.dtypes["cuda"]] == ["float8_e8m0fnu", "scale"]
    assert neg.dtypes["cpu"][-1] is own["wide_pair"]
