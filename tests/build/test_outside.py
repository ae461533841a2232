"""Outside registries against the installed kit: the whole interface, and registering."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def install_project(kit, name, folder):
    """Builds a project that is here, installs it beside the kit, and gives its build folder."""
    source = shutil.copytree(HERE / name, folder / name)
    kit.plant_headers(source)
    options = [f"--prefix={kit.prefix}", "--libdir=lib", "-Dwarning_level=2", "-Dwerror=true"]
    kit.run("meson", "setup", source / "build", source, *options, env=kit.environment)
    kit.run("meson", "install", "-C", source / "build", env=kit.environment)
    return source / "build"


@pytest.fixture(scope="module")
def one(kit, tmp_path_factory):
    return install_project(kit, "outside", tmp_path_factory.mktemp("one"))


@pytest.fixture(scope="module")
def two(kit, tmp_path_factory):
    return install_project(kit, "outside_two", tmp_path_factory.mktemp("two"))


@pytest.fixture(scope="module")
def namesakes(kit, tmp_path_factory):
    return install_project(kit, "namesakes", tmp_path_factory.mktemp("namesakes"))


def in_python(kit, code, **variables):
    environment = kit.environment | variables
    environment["PYTHONPATH"] += f":{kit.libraries}"
    return kit.run(sys.executable, "-c", code, env=environment)


def build_c(kit, source, program, *packages):
    flags = kit.run("pkg-config", "--cflags", "--libs", *packages, env=kit.environment)
    rest = [*flags.split(), f"-Wl,-rpath,{kit.libraries}", "-pthread"]
    kit.run("cc", "-std=c11", source, *rest, "-o", program)
    return program


def test_its_generated_tests_pass_on_the_cpu_and_under_the_shim(kit, one):
    report = kit.run("meson", "test", "-C", one, "--no-rebuild", "--print-errorlogs")
    assert re.search(r"cuda under the shim +OK", report)


def test_pointwise_functions_and_kernels_in_cpp_pass_their_tests(kit, two):
    kit.run("meson", "test", "-C", two, "--no-rebuild", "--print-errorlogs")
    check = two / "generated/two-check-shim"
    report = kit.run(check, "--cuda", "--light", env={"LD_LIBRARY_PATH": str(kit.libraries)})
    assert re.findall(r"(?m)^(?!ok)(\w+) +(\S+)", report) == [("skip", "transposed")]


def test_they_have_namespaces_and_call_pythons_copy_of_opweave(kit, two):
    code = """
import array, opweave, two
x = opweave.view(array.array("f", [-1, 0, 1, 3, 7, 15]), [2, 3])
assert two.transposed(x).tolist() == [[-1, 3], [0, 7], [1, 15]]
assert two.softsign(x).tolist() == [[-0.5, 0, 0.5], [0.75, 0.875, 0.9375]]
assert two.relu(x).tolist() == opweave.call("two::relu", x).tolist() == [[0, 0, 1], [3, 7, 15]]
assert opweave.supports("two::relu", "float32") and not opweave.supports("relu", "float32")
assert two.relu.__name__ == "relu" and "two::blend_.Number" in opweave.schemas()
"""
    in_python(kit, code)


def test_composites_need_no_kernel_and_no_reference(kit, tmp_path):
    install_project(kit, "composites", tmp_path)
    code = """
import array, opweave, shaping
x = array.array("i", range(6))
print(shaping.rows(x, 2).tolist(), opweave.infer(shaping.rows, x, 3).shape)
try:
    shaping.rows(x, 4)
except opweave.errors.ShapeError as error:
    print(str(error).split(": ")[:2])
"""
    assert in_python(kit, code) == "[[0, 1, 2], [3, 4, 5]] (3, 2)\n['rows', 'view']\n"


def test_the_setup_warns_of_a_built_in_name(namesakes):
    log = (namesakes / "meson-logs/meson-log.txt").read_text()
    assert "ops.yaml:2:10: warning: Opweave has 'relu_' too" in log


def test_a_new_pointwise_operator_builds_and_asks_for_its_reference(kit, tmp_path):
    signature = "mine::lerp(Tensor self, Tensor end, float weight) -> Tensor"
    options = {"cwd": tmp_path, "env": kit.environment}
    kit.run("opweave-gen", "new", "--prefix=mine", "--pointwise", signature, **options)
    registry = tmp_path / "ops.yaml"
    registry.write_text(registry.read_text().replace("floats", "float64"))
    kit.run("meson", "setup", "build", "-Dwarning_level=2", "-Dwerror=true", **options)
    kit.run("ninja", "-C", "build", "generated/mine-check", **options)
    check = subprocess.run("build/generated/mine-check", capture_output=True, text=True, **options)
    assert "tests/reference/lerp/reference.c is not filled in" in check.stderr


def test_threads_register_at_once_and_a_refusal_changes_nothing(kit, one, namesakes, tmp_path):
    packages = ["smooth", "one", "namesakes"]
    program = build_c(kit, HERE / "registering.c", tmp_path / "registering", *packages)
    *clashes, later, null, count = kit.run(program).splitlines()
    assert clashes == [
        f"OW_ERROR_ARGUMENT cannot register other: {owner} has an operator named '{name}' already"
        for owner, name in [("namesakes", "view"), ("smooth", "sliding_median")]
    ]
    assert re.fullmatch(
        r"OW_ERROR_UNSUPPORTED cannot register other: it needs kernel interface 1000, "
        r"but Opweave \S+ offers up to \d+",
        later,
    )
    assert (null, count) == ("OW_ERROR_ARGUMENT", "15 more")


def test_a_typed_call_registers_where_the_program_links_opweave(kit, one, tmp_path):
    source = tmp_path / "typed.c"
    source.write_text(
        "#include <one_ops.h>\n#include <stdio.h>\n"
        "int main(void) { one_paint(NULL, ow_int(1), NULL); puts(ow_last_error());"
        ' return ow_operator_find("paint_", NULL); }'
    )
    assert kit.run(build_c(kit, source, tmp_path / "typed", "one")).startswith(
        "paint_: self must not"
    )


def test_operators_with_built_in_names_pass_their_tests(kit, namesakes):
    kit.run("meson", "test", "-C", namesakes, "--no-rebuild", "--print-errorlogs")


def test_operators_with_built_in_names_answer_from_c(kit, namesakes, tmp_path):
    kit.run(build_c(kit, HERE / "namesakes/callers.c", tmp_path / "callers", "namesakes"))


def test_operators_with_built_in_names_answer_from_python(kit, namesakes):
    in_python(kit, (HERE / "namesakes/callers.py").read_text())


def test_a_library_belongs_to_one_copy_of_opweave(kit):
    code = f"""
import ctypes, opweave
smooth = ctypes.CDLL("{kit.libraries}/libsmooth.so")
result = ctypes.c_void_p(1)
print(smooth.smooth_sliding_median(None, 1, 0, ctypes.byref(result), None), result.value)
smooth.smooth_registry.restype = ctypes.c_void_p
other = ctypes.CDLL("{kit.libraries}/libopweave.so")
print(other.ow_register(ctypes.c_void_p(smooth.smooth_registry())))
try:
    import smooth
except opweave.Error as error:
    print(error, "sliding_median" in opweave.schemas())
"""
    assert in_python(kit, code).splitlines() == [
        "8 None",
        "0",
        "cannot register smooth: another copy of Opweave in this process has it False",
    ]


def test_a_tensors_operator_that_a_slim_build_lacks_says_so(kit):
    code = """
import opweave, pytest
with pytest.raises(opweave.errors.UnsupportedError, match="add eq.Scalar to -Dops"):
    opweave.from_dlpack(b"a") == 97
"""
    in_python(kit, code)


def test_python_loads_several_and_again(kit, one, tmp_path):
    code = f"""
import array, pickle, opweave, one, pytest, smooth
assert opweave.load("{kit.libraries}/libone.so").paint_ is one.paint_
x = opweave.from_dlpack(array.array("i", [4, 5, 6]))
assert one.paint_(x) is x and x.tolist() == [1, 1, 1]
assert opweave.call("survey", x)[1:] == (1, False)
assert opweave.schemas()["repeated"] == "repeated(Tensor(a) self, int offset=0) -> Tensor(a)"
found = smooth.sliding_median(array.array("f", [3, 1, 2]), 3)
assert pickle.loads(pickle.dumps(found)).indices.tolist() == [2]
with pytest.raises(OverflowError, match="paint_: value 4294967296 does not fit in int32"):
    one.paint_(x, 2**32)
with pytest.raises(opweave.Error, match="paint_: self is read-only"):
    one.paint_(memoryview(bytes(4)).cast("i"))
with pytest.raises(opweave.Error, match="put `cpu_int32: true` under sliding_median"):
    smooth.sliding_median(x, 1)
with pytest.raises(opweave.Error, match="has no Opweave registry"):
    opweave.load("{kit.libraries}/libopweave.so")
with pytest.raises(OSError, match="absent.so"):
    opweave.load("absent.so")
opweave.view(x, [3])
"""
    trace = tmp_path / "cells.txt"
    in_python(kit, code, OPWEAVE_TRACE=str(trace))
    assert trace.read_text().splitlines()[1:] == ["view int32 cpu"]


def test_it_has_stubs_and_a_reference(kit):
    stubs = ast.parse((kit.libraries / "smooth.pyi").read_text())
    assert [each.name for each in stubs.body if isinstance(each, ast.FunctionDef)] == [
        "sliding_median"
    ]
    reference = (kit.prefix / "share/doc/smooth/operators.md").read_text()
    assert "ow_status smooth_sliding_median_out(" in reference


def compile_text(kit, language, text, *options):
    command = ["cc", f"-I{kit.prefix}/include", *options, "-x", *language.split(), "-"]
    return subprocess.check_output(command, input=text, text=True)


LANGUAGES = ["c -std=c11", "c++ -std=c++17"]
KEYWORDS = "auto break case continue default do else enum for if inline return sizeof static"
KEYWORDS += " static_assert static_cast switch union while"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_header_for_tests_is_clean_and_shows_nothing_internal(kit, language):
    include = "#include <opweave/check.h>"
    compile_text(kit, language, include, "-fsyntax-only", *WARNINGS)
    assert "owk_" not in compile_text(kit, language, include, "-E", "-P", "-dD").lower()


@pytest.mark.parametrize("language", [*LANGUAGES, "c++ -std=c++17 -DOW_UNDER_SHIM_"])
def test_the_header_for_kernels_is_clean_and_takes_only_prefixed_names(kit, language):
    shim = f"-I{kit.prefix}/include/opweave/private/kit/shim/include"

    def words(text, *options):
        return set(re.findall(r"\b[A-Za-z]\w*", compile_text(kit, language, text, shim, *options)))

    others = ["inttypes.h", "math.h", "stdbool.h", "stddef.h", "stdio.h", "string.h"]
    others += ["cuda_runtime.h"] * ("SHIM" in language)
    before = "".join(f"#include <{name}>\n" for name in others)
    include = "#include <opweave/kernel.h>\n"
    compile_text(kit, language, include, shim, "-fsyntax-only", *WARNINGS)

    def macros(text):
        return set(
            re.findall(r"#define (\w+)", compile_text(kit, language, text, shim, "-E", "-dM"))
        )

    ours = re.compile(r"(ow|owk|opweave)_", re.IGNORECASE)
    assert [name for name in macros(include) - macros(before) if not ours.match(name)] == []

    # Each other word in the header is a local or a field, which a project may declare for itself.
    unclaimed = words(include, "-E", "-P") - words(before + KEYWORDS, "-E", "-P", "-dD")
    own = [f"union {name}; extern char {name}[3];" for name in unclaimed if not ours.match(name)]
    compile_text(kit, language, include + "\n".join(own), shim, "-fsyntax-only")


@pytest.mark.parametrize("level", ["-O0", "-Os"])
def test_elements_need_no_library_whatever_the_flags(kit, level, tmp_path):
    program, text = tmp_path / "elements", (HERE / "elements.c").read_text()
    compile_text(kit, "c -std=c11", text, level, *WARNINGS, "-o", program)
    kit.run(program)


def test_a_constant_format_costs_no_more_code_than_a_built_in_kernels_dtype(kit, tmp_path):
    compiled, text = tmp_path / "elements.o", (HERE / "elements.c").read_text()
    compile_text(kit, "c -std=c11", text, "-O3", "-fno-trapping-math", "-c", "-o", compiled)
    symbols = map(str.split, kit.run("nm", "--defined-only", "-S", compiled).splitlines())
    sizes = {symbol[-1]: int(symbol[1], 16) for symbol in symbols if len(symbol) == 4}
    assert max(sizes["through_the_kit"], sizes["by_way_of_double"]) <= sizes["as_built_in"]
