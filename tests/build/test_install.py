"""What `meson install` gives a user."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


def test_the_example_builds_through_pkg_config_and_runs(installed, tmp_path):
    installed.compile(ROOT / "examples" / "median.c", tmp_path / "median", "-std=c11", *STRICT)
    assert installed.run(tmp_path / "median") == (ROOT / "examples" / "median.txt").read_text()


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c11"), ("c++", "c++17")])
def test_the_header_is_clean_and_its_lists_work(installed, tmp_path, compiler, standard):
    program = tmp_path / "lists"
    installed.compile(HERE / "lists.c", program, f"-std={standard}", *STRICT, compiler=compiler)
    installed.run(program)


def test_exactly_the_declared_functions_are_exported(installed):
    headers = "".join(path.read_text() for path in installed.prefix.glob("include/opweave/*.h"))
    declared = set(re.findall(r"^OW_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    listing = installed.run("nm", "-D", "--defined-only", installed.prefix / "lib/libopweave.so")
    assert {line.split()[-1] for line in listing.splitlines()} == declared
    assert all(name.startswith("ow_") for name in declared)


def test_the_library_needs_only_the_c_library(installed):
    listing = installed.run("readelf", "--dynamic", installed.prefix / "lib/libopweave.so")
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", listing))
    assert {name for name in needed if not name.startswith("ld-linux")} - {"libm"} == {"libc"}
    assert "[libopweave.so.0]" in listing


def test_the_library_cannot_abort_exit_or_print(installed):
    listing = installed.run("nm", "-D", "--undefined-only", installed.prefix / "lib/libopweave.so")
    imported = set(re.findall(r" U _*(\w+?)(?:_chk)?(?:@|$)", listing, re.MULTILINE))
    assert "malloc" in imported
    assert not imported & {"abort", "exit", "assert_fail", "printf", "puts", "stdout", "stderr"}


def test_the_operator_reference_is_current(installed):
    generated = (installed.build / "generated" / "operators.md").read_text()
    assert (ROOT / "docs" / "operators.md").read_text() == generated, "run ./dev docs"
