"""Each way to link with Opweave, from outside the tree, after the installed files have moved."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
LANGUAGES = pytest.mark.parametrize(("compiler", "standard"), [("cc", "c11"), ("c++", "c++17")])


def check_program(package, program, is_shared):
    assert package.run(program) == "0x4000 at 2\n"
    assert ("[libopweave.so.0]" in package.run("readelf", "--dynamic", program)) == is_shared


@pytest.mark.parametrize("name", ["from_c", "from_cpp"])
def test_as_a_meson_subproject(package, name):
    check_program(package, package.build / name, is_shared=True)


@LANGUAGES
def test_through_pkg_config(package, tmp_path, compiler, standard):
    program, options = tmp_path / "main", [f"-std={standard}", *STRICT]
    package.compile(package.source / "main.c", program, *options, compiler=compiler)
    check_program(package, program, is_shared=True)


@LANGUAGES
def test_through_pkg_config_statically(package, tmp_path, compiler, standard):
    flags = package.flags("--static")
    flags[flags.index("-lopweave")] = "-l:libopweave.a"
    program = tmp_path / "main"
    package.run(compiler, f"-std={standard}", package.source / "main.c", *flags, "-o", program)
    check_program(package, program, is_shared=False)


def test_the_pkg_config_file_can_be_moved_by_default(installed):
    assert str(installed.prefix) not in (installed.libraries / "pkgconfig/opweave.pc").read_text()


@pytest.fixture(scope="module")
def cmake(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmake")

    def configure(version="", parts=""):
        wanted = [f"-DWANTED_VERSION={version}", f"-DWANTED_PARTS={parts}"]
        places = ["-S", package.source, "-B", folder, f"-DCMAKE_PREFIX_PATH={package.prefix}"]
        done = subprocess.run(
            ["cmake", "-GNinja", *places, *wanted], capture_output=True, text=True
        )
        return folder, done

    return configure


def test_through_cmake(package, cmake):
    folder, done = cmake("0.1", "shared;static")
    assert (done.returncode, done.stderr) == (0, "")
    package.run("cmake", "--build", folder)
    for kind in ("opweave", "shared", "static"):
        for language in ("c", "cpp"):
            check_program(package, folder / f"{kind}_{language}", is_shared=kind != "static")


@pytest.mark.parametrize(
    ("version", "parts", "complaint"),
    [
        ("0.999", "", "compatible with requested version"),
        ("1", "", "compatible with requested version"),
        ("0.0.1...0.0.9", "", "compatible with requested version"),
        ("0.0.1", "python", "has no opweave::python"),
    ],
)
def test_cmake_refuses_what_is_not_installed(cmake, version, parts, complaint):
    _, done = cmake(version, parts)
    assert done.returncode != 0
    assert complaint in re.sub(r"\s+", " ", done.stderr)


@LANGUAGES
def test_the_header_is_clean_and_its_lists_work(package, tmp_path, compiler, standard):
    program = tmp_path / "lists"
    package.compile(HERE / "lists.c", program, f"-std={standard}", *STRICT, compiler=compiler)
    package.run(program)


def test_the_check_of_the_interface_notices_a_lost_operator(installed):
    script = HERE.parents[1] / "scripts" / "abi.py"
    done = subprocess.run([sys.executable, script, installed.build], capture_output=True, text=True)
    *findings, _ = done.stdout.splitlines()
    assert done.returncode == 1
    assert "function ow_sort is gone" in findings
    assert all(re.fullmatch(r"function \w+ is gone", line) for line in findings)
