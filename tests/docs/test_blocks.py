"""Every fenced block of the manual is run here, or by the test that is named for it."""

import json
import re
import shutil

import pytest
from manual import BLOCKS, ROOT, blocks, follow

CLAIMED = set()
MEDIAN = ROOT / "examples/median.c"
MEDIAN_PRINTS = MEDIAN.with_suffix(".txt").read_text()
CC = "cc -std=c11 -Wall -Wextra -Werror"
CFLAGS, LIBS = "$(pkg-config --cflags opweave)", "$(pkg-config --libs opweave)"


def claim(*place, **kind):
    found = blocks(*place, **kind)
    CLAIMED.update(found)
    return found


def each(chosen):
    return pytest.mark.parametrize("block", chosen, ids=str)


def test_no_block_is_left_out():
    assert [str(block) for block in BLOCKS if block not in CLAIMED] == []


# tests/build/test_tutorial.py runs these.
claim("tutorial.md")


# Shell

# These would build again what other tests build, so a check of what they need takes their place.
TOO_DEAR = {
    r"\./dev (demo|test)\b": r"./dev help | grep '^  \1 '",
    r"meson install -C (\S+)": r"ninja -C \1 -t query install",
}
SCRIPTS = claim(language="sh")
(TRACE,) = blocks("building.md", "Traces")
(LINK,) = blocks("building.md", "Linking", "sh")


@each([block for block in SCRIPTS if block not in (TRACE, LINK)])
def test_commands(block, shell, checkout):
    script = block.text.replace(" && ", "\n")  # bash -e overlooks a failure before &&
    for command, check in TOO_DEAR.items():
        script = re.sub(command, check, script)
    shell(script, checkout)


def test_a_trace_selects_what_the_program_calls(shell, checkout):
    shell(f"{CC} examples/median.c {CFLAGS} {LIBS} -o program\n{TRACE.text}", checkout)
    rules = (checkout / "build-traced/build.ninja").read_text()
    assert set(re.findall(r"generated/op_(\w+)\.c", rules)) == {"median_dim", "constant_pad_nd"}


def test_linking_through_pkg_config(shell, tmp_path):
    shutil.copy(MEDIAN, tmp_path / "main.c")
    shell(LINK.text)
    assert shell("./dynamic") == shell("LD_LIBRARY_PATH= ./static") == MEDIAN_PRINTS


@each(claim("building.md", "Linking", "cmake"))
def test_linking_through_cmake(block, shell, tmp_path):
    start = "cmake_minimum_required(VERSION 3.18)\nproject(reader C)\n"
    (tmp_path / "CMakeLists.txt").write_text(
        f'{start}add_executable(program "{MEDIAN}")\n{block.text}'
    )
    shell("cmake -GNinja -S . -B build\ncmake --build build")
    assert shell("build/program") == MEDIAN_PRINTS


# C and Python. A fragment may use `x`, and one that uses `stream` runs on the shim.

C_PROGRAM = """
#include <opweave/opweave.h>
#include <stdio.h>
int cudaStreamCreateWithFlags(ow_stream *stream, unsigned flags);
ow_tensor *x;
ow_stream stream;
int main(void) {{
    ow_tensor_wrap((float[]){{3, 1, 2, 9, 7, 8}}, OW_FLOAT32, OW_INTS(2, 3), &x);
    {start}
    {{\n{text}}}
    puts(ow_last_error());
}}
"""
PYTHON_ON_THE_SHIM = """
import ctypes, numpy, opweave
x = numpy.array([[3, 1, 2], [9, 7, 8]], numpy.float32)
handle = ctypes.c_void_p()
ctypes.CDLL(opweave._core.__file__).cudaStreamCreateWithFlags(ctypes.byref(handle), 1)
stream = handle.value
"""


@each([b for page in ("README.md", "c-interface.md", "cuda.md") for b in claim(page, language="c")])
def test_c(block, shell, native, tmp_path):
    start, libraries = "", LIBS
    if "stream" in block.text:
        start, shim = "cudaStreamCreateWithFlags(&stream, 1);", native / "tests/shim"
        libraries = f"'-L{shim}' '-Wl,-rpath,{shim}' -lopweave-shim"
    (tmp_path / "main.c").write_text(C_PROGRAM.format(start=start, text=block.text))
    assert shell(f"{CC} main.c {CFLAGS} {libraries}\n./a.out") == block.prints + "\n"


@each(claim("cpp.md"))
def test_cpp(block, shell, tmp_path):
    (tmp_path / "main.cpp").write_text(block.text)
    compiler = "c++ -std=c++17 -Wall -Wextra -Werror"
    assert shell(f"{compiler} main.cpp {CFLAGS} {LIBS}\n./a.out") == block.prints


# tests/conformance/test_torch_programs.py runs those that need PyTorch.
@each([b for b in claim(language="python") if b.page != "tutorial.md" and not b.needs_torch])
def test_python(block, shell, native, tmp_path):
    start, variables = "", ""
    if "stream" in block.text:
        start, variables = PYTHON_ON_THE_SHIM, f"PYTHONPATH='{native}/tests/python/shim'"
    (tmp_path / "main.py").write_text(start + block.text)
    assert shell(f"{variables} python -W error main.py") == block.prints


@pytest.mark.parametrize(
    "prototypes", ["".join(block.text for block in claim("operators.md"))], ids=["all"]
)
def test_the_operator_reference_agrees_with_the_header_and_the_library(prototypes, shell, tmp_path):
    names = re.findall(r"(\w+)\(", prototypes)
    uses = f"void *functions[] = {{{', '.join(names)}}};\n"
    main = "int main(void) { return 0; }\n"
    (tmp_path / "main.c").write_text(f"#include <opweave/opweave.h>\n{uses}{prototypes}{main}")
    shell(f"{CC} main.c {CFLAGS} {LIBS}\n./a.out")


@each(claim("internals/testing.md", "Adding a reference", "c"))
def test_the_reference_passes_against_the_built_in_neg(block, shell, native, tmp_path):
    files = {
        "ops.yaml": "- {func: neg(Tensor self) -> Tensor, kernel: own/negate, cpu: [floats]}",
        "kernels/own/kernels.yaml": "sources: {cpu: [cpu.c]}\n"
        "kernels: {negate: {signature: (Tensor self) -> Tensor}}",
        "references/own/reference.c": f'#include "own_reference.h"\n{block.text}',
        "references/own/samples.c": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shell("opweave-gen generate --references references --output out")
    sources = f"references/own/reference.c out/*check*.c '{ROOT}/tests/harness/main.c'"
    harness = f"'-I{ROOT}' '-I{ROOT}/runtime/include' '{native}/tests/libchecks.a'"
    shell(f"{CC} -Iout {sources} {harness} {LIBS} -lm -pthread")
    assert re.match(r"ok +neg +\w+ +1 cells", shell("./a.out --dtype float32 neg"))


# The generator's files

(FLAG,) = claim("registry.md", "Add or remove a dtype")
(VARIANT,) = claim("registry.md", "Signatures", "yaml")


@each(claim("README.md", language="yaml"))
def test_the_one_line_adds_one_dtype(block, shell, tmp_path):
    def listed(registry):
        (tmp_path / "ops.yaml").write_text(registry)
        table = json.loads(shell("opweave-gen matrix --format json"))
        return set(table["operators"]["kthvalue"]["listed"]["cuda"])

    without = re.sub(r".*# this line\n", "", block.text)
    assert listed(block.text) - listed(without) == {"float8_e8m0fnu"}


@pytest.mark.parametrize("steps", [claim("registry.md", "Your own edits")], ids=["registry.md"])
def test_a_registry_that_extends_the_shipped_one(steps, environment, tmp_path):
    follow(steps, tmp_path, environment)


@each(claim("dtypes.md"))
def test_a_registry_with_more_dtypes(block, shell, tmp_path):
    (tmp_path / "ops.yaml").write_text(block.text)
    assert "gained on cpu" in shell(f"opweave-gen diff '{ROOT}/ops.yaml' ops.yaml")


@each(claim("registry.md", "Compare two registries"))
def test_the_two_edits_and_their_diff(block, shell, environment, tmp_path):
    registry = tmp_path / "ops.yaml"
    shipped = (ROOT / "ops.yaml").read_text("utf-8")
    registry.write_text(shipped)
    shell("git init\ngit add .\ngit -c user.name=reader -c user.email= commit -m shipped")
    edited = re.sub(r"- func: kthvalue\(.*\n(  .*\n)*", FLAG.text, shipped)
    registry.write_text(edited + VARIANT.text)
    shell("opweave-gen check")
    follow([block], tmp_path, environment)


@each(claim("registry.md", "In-place forms"))
def test_the_in_place_forms(block, shell, tmp_path):
    (tmp_path / "ops.yaml").write_text(block.text)
    operators = json.loads(shell("opweave-gen matrix --format json"))["operators"]
    assert list(operators) == ["exp", "exp_", "pow.Tensor_Scalar", "pow_.Scalar"]
    assert "int32" not in operators["exp_"]["listed"]["cpu"]


@each(claim("composites.md", "Composites"))
def test_the_composites(block, shell, tmp_path):
    (tmp_path / "ops.yaml").write_text(block.text)
    assert shell("opweave-gen check --prefix own").endswith(": 2 operators, no errors\n")


@each(claim("composites.md", "Operators on lists"))
def test_the_foreach_forms(block, shell, tmp_path):
    (tmp_path / "ops.yaml").write_text(block.text)
    operators = json.loads(shell("opweave-gen matrix --format json"))["operators"]
    assert len(operators) == 8 and {"_foreach_exp_", "_foreach_atan2.Tensor"} < set(operators)


@pytest.mark.parametrize("steps", [claim("composites.md", "Errors")], ids=["composites.md"])
def test_the_errors_of_composites(steps, environment, tmp_path):
    follow(steps, tmp_path, environment)


@pytest.mark.parametrize("steps", [claim("registry.md", "Errors")], ids=["registry.md"])
def test_the_report_of_errors(steps, environment, tmp_path):
    follow(steps, tmp_path, environment)


@pytest.mark.parametrize("page", ["importing.md", "bindings.md"])
def test_the_consoles_of(page, environment, tmp_path):
    follow(blocks(page), tmp_path, environment)


claim("importing.md")
claim("bindings.md")


@each(claim("registry.md", "Signatures", "text"))
def test_the_signature(block, shell):
    assert "wrote ops.yaml" in shell(f"opweave-gen new --prefix own '{block.text.strip()}'")


@each(claim("extending.md", "kernels.yaml"))
def test_the_family(block, shell, tmp_path):
    (tmp_path / "kernels/pad").mkdir(parents=True)
    (tmp_path / "kernels/pad/kernels.yaml").write_text(block.text)
    assert '"pad/constant_pad"' in shell("opweave-gen schema --prefix own")


@each(claim("building.md", "Selection files"))
def test_the_selection_file(block, shell, tmp_path):
    (tmp_path / "cells.txt").write_text(block.text)
    report = shell(f"opweave-gen check '{ROOT}/ops.yaml' --selection cells.txt")
    assert report.endswith(": 2 operators, no errors\n")


@each(claim("architecture.md", "The house"))
def test_the_picture_has_each_layers_folders(block):
    layers = ["kernels/ops/", "kernels/lib/", "runtime/"]
    for layer, text in zip(layers, re.split("|".join(layers), block.text)[1:], strict=True):
        shown = re.findall(r"\w+", text.partition("\n")[2].partition("▼")[0])
        assert shown == sorted(path.name for path in (ROOT / layer).iterdir() if path.is_dir())


# Quotations from files that other tests build and run

TWO, POINTWISE = "tests/build/outside_two", claim("extending.md", "Pointwise operators")
QUOTED = {
    "tests/build/consumer/meson.build": claim("building.md", language="meson"),
    "examples/sliding_median/meson.build": claim("extending.md", language="meson"),
    "examples/cmake/CMakeLists.txt": claim("building.md", "From CMake"),
    "tests/build/elements.c": claim("extending.md", "Fast loops"),
    f"{TWO}/kernels/maps/kernels.yaml": POINTWISE[:1],
    f"{TWO}/kernels/maps/reals.h": POINTWISE[1:2],
    f"{TWO}/tests/reference/maps/reference.c": POINTWISE[2:],
    f"{TWO}/kernels/layout/transposed.cpp": claim("extending.md", "Calling built-in operators"),
    "kernels/ops/pointwise/kernels.yaml": claim(
        "internals/kernels.md", "Pointwise functions", "yaml"
    ),
    "kernels/ops/pointwise/arithmetic.h": claim("internals/kernels.md", "Pointwise functions", "c"),
    "ops.yaml": claim("registry.md", "Completion in editors"),
}


@pytest.mark.parametrize("path", QUOTED)
def test_a_quotation_has_its_files_lines_in_order(path):
    for block in QUOTED[path]:
        unread = (line.strip() for line in (ROOT / path).read_text("utf-8").splitlines())
        assert [line for line in block.text.splitlines() if line.strip() not in unread] == []
