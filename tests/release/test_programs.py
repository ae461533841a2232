"""What was written for the last release, or built with it, works with this build."""

import re
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
NAMESAKES = HERE.parent / "build/namesakes"


def test_its_python_tests_pass(release, new):
    options = ["-q", "-p", "expect_lifted", f"--lifted={HERE / 'lifted.yaml'}"]
    command = [sys.executable, "-m", "pytest", *options, "tests/python/package"]
    new.run(*command, cwd=release, PYTHONPATH=HERE)


@pytest.mark.parametrize("suite", ["forms", "shim"])
def test_its_python_tests_pass_on_every_schema_type_and_on_cuda(release, new, suite):
    command = [sys.executable, "-m", "pytest", "-q", f"tests/python/{suite}"]
    new.run(*command, cwd=release, PYTHONPATH=new.native / "tests/python" / suite)


def test_its_c_examples_print_what_they_did(release, new, tmp_path):
    examples = sorted(release.glob("examples/*.c"))
    assert examples
    for example in examples:
        program = new.compile(tmp_path / example.stem, example)
        assert new.run(program) == example.with_suffix(".txt").read_text()


@pytest.mark.parametrize("prefix", ["smooth", "one"])
def test_its_outside_projects_build_and_pass_their_tests(new, rebuilt, prefix):
    report = new.run("meson", "test", "-C", rebuilt[prefix], "--no-rebuild", "--print-errorlogs")
    assert re.search(r"cuda under the shim +OK", report)


def test_its_tutorials_programs_print_what_it_shows(release, new, rebuilt):
    tutorial, build = (release / "docs/tutorial.md").read_text(), rebuilt["smooth"]
    from_c = new.run(build / "despike")
    assert f"$ build/despike\n{from_c}```" in tutorial
    script = build.parent / "despike.py"
    from_python = new.run(sys.executable, script, PYTHONPATH=build / "generated")
    assert f"despike.py\n{from_python}```" in tutorial


def test_a_library_that_it_built_passes_the_new_tests(new, rebuilt, built_long_ago):
    check, old = rebuilt["one"] / "generated/one-check", built_long_ago["one"]
    assert f"{old}/libone.so" in new.run("ldd", check, LD_LIBRARY_PATH=old)
    printed = new.run("sh", "-c", '"$0" --once 2>&1 || [ $? = 1 ]', check, LD_LIBRARY_PATH=old)
    # Its samples of convert end with the dtypes that came later, which it rightly refuses.
    failures = re.findall(r"^FAILED (\w+), .*?(?:\(convert: (.*)\))?$", printed, re.MULTILINE)
    refusal = "float8_e4m3fnuz is newer than this library: rebuild it"
    assert set(failures) == {("convert", refusal)}
    assert "ok     is_less" in printed


def test_a_library_that_it_built_keeps_its_names_in_c(new, built_long_ago, tmp_path):
    old = built_long_ago["namesakes"]
    program = new.compile(
        tmp_path / "callers", NAMESAKES / "callers.c", f"-I{old}", f"-L{old}", "-lnamesakes"
    )
    new.run(program, LD_LIBRARY_PATH=old)


def test_a_module_that_it_generated_keeps_its_names_in_python(new, built_long_ago):
    new.run(sys.executable, NAMESAKES / "callers.py", PYTHONPATH=built_long_ago["namesakes"])


def test_a_library_that_it_built_runs_its_best_kernels(new, built_long_ago):
    script = """if True:
        import opweave, witness
        name = bytearray(16)
        witness.write_target_(name)
        print(opweave.isa(), name.rstrip(bytes(1)).decode())
    """
    ours, its = new.run(sys.executable, "-c", script, PYTHONPATH=built_long_ago["witness"]).split()
    assert its == {"avx512": "avx2"}.get(ours, ours)
