"""Registries that are mappings, and those that extend the shipped one."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from opweave_gen.cli import main
from opweave_gen.registry import read_registry

ROOT = Path(__file__).parents[2]
FIXTURES = Path(__file__).with_name("fixtures")
EXTENDS = "version: 2\nextends: opweave\noperators:\n"
OWN = """\
version: 2
operators:
  - func: rank(Tensor self, int k) -> Tensor
    kernel: toy/rank
    cpu: [floats]
"""


def test_it_gives_what_the_same_list_gives(workspace):
    workspace.write(OWN.partition("operators:\n")[2])
    expected = workspace.generate()
    for saved in (OWN, "\ufeff" + OWN.replace("\n", "\r\n"), json.dumps(yaml.safe_load(OWN))):
        workspace.write(saved.encode())
        assert workspace.generate() == expected


def test_a_flag_changes_only_the_files_of_its_operator(workspace):
    workspace.write(EXTENDS)
    before = workspace.generate("--ops", "kthvalue,sort")
    workspace.write(EXTENDS + "  - {func: aten::kthvalue.values, cpu_float8_e8m0fnu: true}")
    after = workspace.generate("--ops", "kthvalue,sort")
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {"op_kthvalue.c", "operators.md"}


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("^operators: []", "a registry that is a mapping needs the line 'version: 2'"),
        ("version: ^3\nnews: 1", "the version is '3', but this release reads 1 and 2"),
        ("version: ^1", "version 1 is a plain list; a mapping has 'version: 2'"),
        ("^version: 2", "the registry has neither 'operators' nor 'extends'"),
        ("version: 2\noperators: ^kthvalue", "'operators' must be a list"),
        (OWN + "^dtype: []", "unknown key 'dtype'; did you mean 'dtypes'?"),
        ("version: 2\nextends: ^a.yaml", "cannot extend 'a.yaml'; only 'opweave' can be extended"),
        (
            OWN + "  - func: ^kthvalue",
            "'kthvalue' is a name alone, which changes an entry that exists; "
            "add 'extends: opweave', or write its signature and its kernel",
        ),
        (
            OWN + "  - {func: rank, ^kernel: toy/rank}",
            "a name alone changes only dtypes; to set 'kernel', write the whole signature",
        ),
        (
            OWN + "  - func: rank\n  - func: ^aten::rank",
            "repeated operator 'rank' (first on line 6)",
        ),
        (
            OWN + "  - {func: rank, ^cuda_complex32: true}",
            "kernel 'toy/rank' cannot serve complex32; "
            "it serves these kinds: bool, unsigned, signed, float",
        ),
        (EXTENDS + "  - func: ^kthvalu", "unknown operator 'kthvalu'; did you mean 'kthvalue'?"),
        (
            EXTENDS + "  - {func: own(Tensor self) -> Tensor, kernel: toy/unary, cname: ^sort}",
            "C name 'ow_sort' is taken by 'sort'; set another 'cname'",
        ),
    ],
)
def test_errors(workspace, marked, message):
    workspace.expect_errors(marked, message)


def test_a_family_beside_the_file_may_not_hide_one_that_is_needed(workspace):
    workspace.write(EXTENDS)
    hiding = workspace.kernels.parent.rename(workspace.kernels.parents[1] / "sort")
    message = "this hides the built-in family 'sort'; give its folder another name"
    assert workspace.errors() == [f"{hiding}/kernels.yaml:1:1: error: {message}"]


@pytest.mark.parametrize("key", ["extends: opweave", "dtypes: [{name: a}]\noperators: []"])
def test_an_outside_registry_neither_extends_nor_has_dtypes(workspace, key):
    workspace.write(f"version: 2\n{key}")
    status, _, errors = workspace.run("check", "--prefix", "own")
    assert status == 1 and "error: an outside registry" in errors


def test_an_opt_in_dtype_is_no_hole_and_has_a_column_once_it_is_listed(workspace):
    workspace.write(OWN.replace("[floats]", "[bool, ints, floats]\n    cpu_float8_e5m2fnuz: true"))
    table = json.loads(workspace.run("matrix", "--format", "json")[1])
    assert table["dtypes"][16:] == ["complex128", "float8_e5m2fnuz"]
    holes = table["operators"]["rank"]["holes"]
    assert holes["cpu"] == [] and len(holes["cuda"]) == 15


def test_diff_sees_a_row_change(workspace, capsys):
    kept = FIXTURES / "rows-2.yaml"
    workspace.write(kept.read_text().replace("bias: 15", "bias: 14"))
    assert main(["diff", str(kept), str(workspace.registry)]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "break scale: the dtype's enum value or its format changed",
        "Changes: 1. Breaks: 1.",
    ]


@pytest.mark.parametrize("name", ["registry-2.yaml", "rows-2.yaml"])
def test_the_schema_accepts_a_stored_file(name, capsys):
    assert main(["schema", str(FIXTURES / name)]) == 0
    validator = jsonschema.Draft7Validator(json.loads(capsys.readouterr().out))
    registry = yaml.safe_load((FIXTURES / name).read_text())
    assert validator.is_valid(registry) and not validator.is_valid(registry | {"version": 3})


def test_an_installed_generator_has_the_shipped_registry_beside_it(tmp_path):
    package = shutil.copytree(ROOT / "codegen/opweave_gen", tmp_path / "site/opweave_gen")
    shutil.copytree(ROOT / "kernels", package / "kernels", ignore=shutil.ignore_patterns("*.[ch]*"))
    shutil.copy(ROOT / "ops.yaml", package)
    runner = shutil.copy(ROOT / "codegen/run.py", package.parent)
    (tmp_path / "mine.yaml").write_text(EXTENDS)
    command = [sys.executable, runner, "plan", tmp_path / "mine.yaml", "--ops", "sort"]
    assert f"{package}/ops.yaml\n" in subprocess.check_output(command, text=True)


def test_a_flag_on_a_composite_reaches_what_it_calls(workspace):
    workspace.write(EXTENDS + "  - {func: std, cuda_float8_e4m3fnuz: true}")
    operators = read_registry(workspace.registry).operators
    gained = {op.name for op in operators if any(d.opt_in for d in op.dtypes["cuda"])}
    assert gained == {"std", "std.dim"}


def test_a_flag_that_a_composite_cannot_serve_is_refused_at_its_entry(workspace, capsys):
    workspace.write(EXTENDS + "  - {func: std, cpu_int8: true}")
    assert main(["check", str(workspace.registry)]) == 1
    assert f"{workspace.registry}:4:12: error: 'std' needs 'std.dim'" in capsys.readouterr().err
