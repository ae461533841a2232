"""ATen's names in selections, `opweave-gen import`, and `opweave-gen signatures`."""

import json
import re
from textwrap import dedent

import pytest
from opweave_gen import aten_names, emit
from opweave_gen.cli import main
from opweave_gen.registry import read_registry
from opweave_gen.registry_file import SHIPPED
from opweave_gen.selection import Selection, SelectionError, select

MEANINGS = {
    "aten::add.out": "add.Tensor",
    "aten::add.Scalar_out": "add.Scalar",
    "add.Tensor": "add.Tensor",
    "aten::median.dim_values": "median.dim",
    "aten::median.default": "median",
    "aten::median.out": "median",
    "aten::max.dim_max": "max.dim",
    "aten::mean.out": "mean.dim",
    "aten::sum.IntList_out": "sum.dim_IntList",
    "aten::div.out_mode": "div.Tensor_mode",
    "aten::kthvalue.values": "kthvalue",
    "torch.ops.aten.relu.default": "relu",
    "aten.sort.stable": "sort.stable",
    "opweave::sort.stable": "sort.stable",
}


@pytest.fixture(scope="module")
def shipped():
    return read_registry(SHIPPED)


def selected(registry, *words, file=None):
    return [op.name for op in select(registry, Selection(words, file=file)).operators]


@pytest.mark.parametrize(("word", "name"), MEANINGS.items())
def test_atens_name_selects_one_operator(shipped, tmp_path, word, name):
    (tmp_path / "cells.txt").write_text(f"opweave-selection 1\n{word} float32 cpu\n")
    assert selected(shipped, word) == selected(shipped, file=tmp_path / "cells.txt") == [name]


def test_a_name_with_no_overload_selects_them_all(shipped):
    assert selected(shipped, "aten::median") == ["median", "median.dim"]


def test_the_out_overload_of_a_missing_operator_is_not_taken_for_another():
    assert aten_names.resolve("aten::max.out", {"max"}) == "max.out"
    assert aten_names.resolve("f_backward.grad_input", {"f_backward"}) == "f_backward"
    assert aten_names.resolve("aten::f.out", {"f", "f.out"}) == "f.out"


@pytest.mark.parametrize("word", ["aten::relu.values", "aten::", "mylib::relu", "aten::relu."])
def test_other_names_are_refused(shipped, word):
    with pytest.raises(SelectionError, match="unknown operator"):
        selected(shipped, word)


@pytest.fixture
def imported(tmp_path, capsys):
    """Gives the registry's operators, its text, and the report."""

    def run(text):
        (tmp_path / "functions.yaml").write_text(dedent(text))
        assert main(["import", str(tmp_path / "functions.yaml")]) == 0
        output, report = capsys.readouterr()
        (tmp_path / "ops.yaml").write_text(output)
        operators = {op.name: op for op in read_registry(tmp_path / "ops.yaml").operators}
        return operators, output, report.replace(f"{tmp_path}/", "").splitlines()

    return run


def test_executorchs_names_are_bound_or_reported(imported, shipped):
    operators, _, report = imported("""\
        - op: add.out
          kernels:
            - arg_meta: null
              kernel_name: mine::add_out
        - op: aten::max.dim_max
        - op: add.Bogus_out
        - op: lift_and_spin.out
        - func: mine::add.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
        - op: add.Tensor
        """)
    assert sorted(operators) == ["add.Tensor", "max.dim"]
    for op in shipped.operators:
        if own := operators.get(op.name):
            assert (own.schema, own.cname, own.dtypes) == (op.schema, op.cname, op.dtypes)
    assert report == [
        "functions.yaml:6: left out add.Bogus_out: "
        "Opweave has no kernel for this overload, only for add.Tensor, add.Scalar",
        "functions.yaml:7: left out lift_and_spin.out: Opweave has no kernel for it",
        "functions.yaml:8: left out mine::add.out: "
        "it is not ATen's, so it needs a kernel in a registry of your own",
        "functions.yaml: bound 3 of 6 entries",
    ]


def test_pytorchs_signatures_are_compared(imported):
    operators, text, report = imported("""\
        - func: exp_(Tensor(a!) self) -> Tensor(a!)
          variants: function, method
          dispatch: {"CPU, CUDA": exp_}
          autogen: neg.out, exp.unheard_of
        - func: full.out(SymInt[] size, Scalar fill_value, *, Tensor(a!) out) -> Tensor(a!)
        - func: copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)
        - func: relu(Tensor self, float slope) -> Tensor
        - func: abs(Tensor self) -> (Tensor, Tensor)
        - func: sin(Tensr self) -> Tensor
        """)
    assert {"exp_", "neg", "full", "copy_"} <= set(operators)
    assert not {"neg_", "relu", "abs", "sin"} & set(operators)
    assert "# It does not take non_blocking.\n- func: copy_(" in text
    assert [line.split(": ", 2)[2] for line in report[:-1]] == [
        "Opweave's has another signature: relu(Tensor self) -> Tensor",
        "Opweave's has another signature: abs(Tensor self) -> Tensor",
        "its signature cannot be read: unknown type 'Tensr'; did you mean 'Tensor'?",
    ]


def test_every_shipped_operator_is_imported_as_it_is(imported, shipped):
    entries = [{"func": str(op.schema)} for op in shipped.operators]
    operators, *_ = imported(json.dumps(entries))
    assert [(op.schema, op.cname, op.doc, op.dtypes) for op in operators.values()] == [
        (op.schema, op.cname, op.doc, op.dtypes) for op in shipped.operators
    ]


def test_with_nothing_bound_the_registry_is_empty(imported):
    assert imported("- op: lift_and_spin.out")[0] == {}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("operators: {}", "1:1: error: a file of functions must be a list"),
        ("- op: a\n- kernels: []", "2:3: error: an entry must have one of the keys"),
        ("- op: [a]", "1:7: error: 'op' must be text"),
        ("- add.out", "1:3: error: an entry must be a mapping"),
    ],
)
def test_a_file_of_another_form_gives_no_registry(workspace, text, error):
    workspace.write(text)
    status, output, errors = workspace.run("import")
    assert (status, output) == (1, "")
    assert errors.startswith(f"{workspace.registry}:{error}")


def test_the_signatures_keep_their_format(workspace):
    arguments = "Tensor(a!) self, int[2] size=3, float? class=1, *, ScalarType dtype=long"
    workspace.kernels.write_text(
        "sources: {cpu: [cpu.c]}\nkernels:\n  k:\n"
        f"    signature: ({re.sub(r'=[^,]*', '', arguments)}) -> (Tensor(a!), int count)"
    )
    workspace.write(
        f"- func: f_.x({arguments}) -> (Tensor(a!), int count)\n  kernel: toy/k\n  cpu: [half]"
    )
    status, output, _ = workspace.run("signatures", "--prefix", "my")
    whole = json.loads(output)
    assert (status, whole["version"]) == (0, 1)
    assert whole["dtypes"][0] == {
        "name": "bool",
        "c_name": "OW_BOOL",
        "value": 1,
        "kind": "bool",
        "size": 1,
    }
    (operator,) = whole["operators"]
    arguments, results = operator.pop("arguments"), operator.pop("results")
    assert operator == {
        "name": "f_.x",
        "schema": workspace.registry.read_text().splitlines()[0].removeprefix("- func: "),
        "doc": "",
        "c_name": "my_f_x_",
        "c_out_name": None,
        "dtypes": {"cpu": ["float16"], "cuda": []},
    }
    keys = ["name", "type", "c_name", "c_type", "value_type", "is_written"]
    assert [[each[key] for key in keys] for each in arguments + results] == [
        ["self", "Tensor(a!)", "self", "ow_tensor *", "OW_TYPE_TENSOR", True],
        ["size", "int[2]", "size", "ow_ints", "OW_TYPE_INTS", False],
        ["class", "float?", "class_", "const double *", "OW_TYPE_FLOAT", False],
        ["dtype", "ScalarType", "dtype", "ow_dtype", "OW_TYPE_DTYPE", False],
        ["", "Tensor(a!)", "result0", "ow_tensor *", "OW_TYPE_TENSOR", True],
        ["count", "int", "count", "int64_t", "OW_TYPE_INT", False],
    ]
    keys = ["is_optional", "is_keyword_only", "length", "default"]
    assert [[each.get(key, "absent") for key in keys] for each in arguments] == [
        [False, False, None, "absent"],
        [False, False, 2, [3, 3]],
        [True, False, None, 1.0],
        [False, True, None, "OW_INT64"],
    ]


def test_the_signatures_are_those_of_the_c_functions(shipped, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)  # which has no ops.yaml
    assert main(["signatures"]) == 0
    operators = json.loads(capsys.readouterr().out)["operators"]
    source = re.sub(r"\s", "", emit.render_kit_calls(shipped))
    for op in operators:
        parameters = [each["c_type"] + each["c_name"] for each in op["arguments"]]
        parameters += [f"{each['c_type']}*{each['c_name']}" for each in op["results"]]
        assert f"{op['c_name']}({','.join(parameters)})".replace(" ", "") in source
    assert "median.dim" in [op["name"] for op in operators]
