"""What a slim build holds, and what it says of the rest."""

import ctypes
import platform
import re
import subprocess

import pytest
from opweave_gen.registry import read_registry
from opweave_gen.registry_file import SHIPPED


def test_kthvalue_on_bfloat16_is_at_most_100_kb_with_both_instruction_sets(package, tmp_path):
    library, stripped = package.libraries / "libopweave.so", tmp_path / "stripped.so"
    kernels = re.findall(r"owk_kernel_(\w+)", package.run("nm", library))
    best = {"x86_64": "avx2", "aarch64": "neon"}[platform.machine()]
    assert set(kernels) == {"kthvalue_key16_portable", f"kthvalue_key16_{best}"}

    package.run("strip", "-o", stripped, library)
    code, data = map(int, package.run("size", stripped).splitlines()[1].split()[:2])
    # For AArch64 the linker pads the file to pages of 64 KB.
    assert (stripped.stat().st_size if best == "avx2" else code + data) <= 100_000


def test_it_names_every_operator_that_it_lacks(package):
    left_out = ctypes.CDLL(package.libraries / "libopweave.so").ow_operator_left_out
    left_out.argtypes, left_out.restype = [ctypes.c_size_t], ctypes.c_char_p
    names = [op.name.encode() for op in read_registry(SHIPPED).operators if op.name != "kthvalue"]
    assert [left_out(index) for index in range(len(names) + 1)] == [*names, None]


def test_it_needs_only_the_c_library(package):
    listing = package.run("readelf", "--dynamic", package.libraries / "libopweave.so")
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", listing))
    assert {name for name in needed if not name.startswith("ld-linux")} - {"libm"} == {"libc"}


def test_its_generated_tests_pass(installed):
    """They pass masks and take indices, though the build has no int64 cell."""
    installed.run("meson", "test", "-C", installed.build, "--no-rebuild", "--suite", "operators")


def test_a_call_outside_the_selection_says_how_to_get_it_back(try_cell):
    assert try_cell("median", "float32") == (
        "OW_ERROR_UNSUPPORTED median: float32 is not supported on cpu (supported: bool, int8, "
        "float16, bfloat16). This slim build leaves it out: add float32 to -Ddtypes, or "
        "`median float32 cpu` to the -Dselection file, and rebuild."
    )
    assert try_cell("median", "complex64").endswith("Its kernel cannot serve complex64 there.")
    assert try_cell("sort", "int8") == (
        "OW_ERROR_UNSUPPORTED sort: this slim build leaves it out: add sort to -Dops, and rebuild"
    )
    assert try_cell("searchsorted", "int8").startswith(
        "OW_ERROR_NOT_FOUND no operator is named 'searchsorted'; there is searchsorted."
    )


@pytest.mark.parametrize("language", ["c", "c++"])
def test_so_does_the_compiler_for_a_typed_call(package, tmp_path, language):
    source = "#include <opweave/opweave.h>\nint main(void) { return ow_median(NULL, NULL); }"
    command = ["cc", f"-I{package.prefix}/include", "-c", "-x", language, "-", "-o", "main.o"]
    failed = subprocess.run(command, input=source, cwd=tmp_path, capture_output=True, text=True)
    assert failed.returncode != 0
    assert "this slim build leaves it out: add median to -Dops, and rebuild" in failed.stderr


def test_an_edit_to_the_selection_file_is_picked_up(project, try_cell):
    assert "leaves it out" in try_cell("view", "float64")
    assert project.rebuild(project.shipped, "view float64 cpu") == {"op_view.c", "check_view.c"}
    assert try_cell("view", "float64") == "OW_OK"


def test_a_misspelt_name_stops_the_setup(project, tmp_path):
    command = ["meson", "setup", tmp_path, project.source, "-Dcuda=disabled", "-Ddtypes=bflaot16"]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode != 0
    assert "unknown dtype 'bflaot16'; did you mean 'bfloat16'?" in failed.stdout
