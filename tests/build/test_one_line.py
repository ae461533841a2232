"""An edit to ops.yaml, then plain Ninja, and nothing else."""

import re
import subprocess


def generated_check(project, operator, dtype):
    """How many cells the operator's generated test ran, and how many it saw refused."""
    report = project.run(project.build / "tests" / "opweave-check", "--dtype", dtype, operator)
    return tuple(map(int, re.search(r"(\d+) cells, +(\d+) refused", report).groups()))


def test_a_flag_takes_a_dtype_away_and_brings_it_back(project, try_cell):
    listed = "cpu: [bool, ints, floats]"
    own_files = {"op_kthvalue.c", "check_kthvalue.c"}

    compiled = project.rebuild(project.with_cells("kthvalue", listed, "cpu_bfloat16: false"))
    assert compiled <= own_files
    assert try_cell("kthvalue", "bfloat16") == (
        "OW_ERROR_UNSUPPORTED kthvalue: bfloat16 is not supported on cpu (supported: bool, int8, "
        "float16). To add it, put `cpu_bfloat16: true` under kthvalue in ops.yaml and rebuild."
    )
    assert try_cell("kthvalue", "float16") == try_cell("median", "bfloat16") == "OW_OK"
    assert generated_check(project, "kthvalue", "bfloat16") == (0, 1)

    compiled = project.rebuild(project.with_cells("kthvalue", listed, "cpu_bfloat16: true"))
    assert compiled == own_files
    assert try_cell("kthvalue", "bfloat16") == "OW_OK"
    assert generated_check(project, "kthvalue", "bfloat16") == (1, 0)


def test_view_and_resize_as_gain_bool_and_half_as_they_did_in_pytorch(project, try_cell):
    def rebuild_with(*lines):
        lines = ("cpu: [ints, float, double]", "cuda: [ints, half, float, double]", *lines)
        with_view = project.with_cells("view", *lines)
        project.rebuild(project.with_cells("resize_as_", *lines, registry=with_view))

    def cuda_cells(operator):
        page = (project.build / "generated" / "operators.md").read_text()
        names, marks = (
            re.search(rf"(?m)^\| {row} \|.*", page)[0] for row in ("Operator", operator)
        )
        cells = zip(names.split("|"), marks.split("|"), strict=True)
        return {name.strip() for name, mark in cells if mark.strip() in ("cuda", "both")}

    cells = [(op, dtype) for op in ("view", "resize_as_") for dtype in ("bool", "float16")]
    rebuild_with()
    for operator, dtype in cells:
        assert f"put `cpu_{dtype}: true` under {operator} in" in try_cell(operator, dtype)
        assert "bool" not in cuda_cells(f"`{operator}`")

    rebuild_with("cpu_half: True", "cpu_bool: True", "cuda_bool: True")
    for operator, dtype in cells:
        assert try_cell(operator, dtype) == "OW_OK"
        assert generated_check(project, operator, dtype) == (1, 0)
        assert "bool" in cuda_cells(f"`{operator}`")


def test_a_new_entry_is_picked_up(project, try_cell):
    assert try_cell("least", "int8").startswith("OW_ERROR_NOT_FOUND")
    func = "least(Tensor self, int k=1, int dim=-1, bool keepdim=False) -> (Tensor, Tensor)"
    entry = f"- func: {func}\n  kernel: select/kthvalue\n  cpu: [int8]\n"
    project.rebuild(project.shipped + entry, "least int8 cpu")
    assert try_cell("least", "int8") == "OW_OK"
    assert generated_check(project, "least", "int8") == (1, 0)
    assert "ow_least_out(" in (project.prefix / "include/opweave/opweave_ops.h").read_text()


def test_a_mistake_stops_the_build_at_its_line_until_it_is_mended(project):
    text = project.with_cells("median", "cpu: [floats]", "cpu_complex64: true")
    line = text.splitlines().index("  cpu_complex64: true") + 1
    project.registry.write_text(text)
    failed = subprocess.run(["ninja", "-C", project.build], capture_output=True, text=True)
    assert failed.returncode != 0
    assert f"ops.yaml:{line}:3: error: kernel 'select/median' cannot serve" in failed.stdout
    assert "Traceback" not in failed.stdout + failed.stderr
    project.rebuild(project.shipped)
