"""Opweave as a part of a CMake project, with a registry of that project's."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SHORT = """\
- func: view(Tensor(a) self, SymInt[] size) -> Tensor(a)
  kernel: view/view
  cpu: [float32]
- func: t(Tensor(a) self) -> Tensor(a)
  kernel: view/matrix_transpose
  cpu: [float32]
"""


def attempt(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return done.returncode, done.stdout + done.stderr


def compiled(log):
    """The sources that either build says it compiled."""
    objects = re.findall(r"(?:Compiling|Building) C\w* object \S*?([^/\s]+)\.o\b", log)
    return {re.sub(r"^.*generated_", "", name) for name in objects}


# The tutorial's project: from a git URL, by Make, as a static library, from C.


def test_an_edit_rebuilds_what_it_touched_and_a_mistake_spoils_nothing(fetched):
    registry, program = fetched.source / "ops.yaml", fetched.build / "scales"
    (generated,) = fetched.build.glob("_deps/*/meson/generated")
    sound = registry.read_text()

    def rebuild(text):
        registry.write_text(text)
        return attempt("cmake", "--build", fetched.build, env=fetched.environment)

    def outputs():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in generated.iterdir()}

    before = outputs()
    status, log = rebuild(sound.replace("e8m0fnu", "e8m0"))
    assert status != 0
    assert f"{registry}:5:9: error: unknown dtype 'float8_e8m0'" in log
    assert outputs() == before

    status, log = rebuild(sound.replace("true", "false"))
    assert (status, compiled(log)) == (0, {"op_kthvalue.c"})
    assert "float8_e8m0fnu is not supported on cpu" in attempt(program)[1]

    assert rebuild(sound)[0] == 0
    assert fetched.run(program) == "the median scale is 2\n"
    assert "libopweave" not in fetched.run("readelf", "--dynamic", program)


# Another: by add_subdirectory and Ninja, as a shared library, from C++, with a short registry.


@pytest.fixture(scope="module")
def added(checkout, tmp_path_factory):
    source = tmp_path_factory.mktemp("added") / "a project"
    shutil.copytree(HERE / "cmake_project", source)
    (source / "lists/short one.yaml").parent.mkdir()
    (source / "lists/short one.yaml").write_text(SHORT)

    def configure(*options):
        places = ["-S", source, "-B", source / "build", f"-DOPWEAVE_FOLDER={checkout}"]
        return attempt("cmake", "-GNinja", *places, *options)

    def build():
        status, log = attempt("cmake", "--build", source / "build")
        assert status == 0, log
        return log

    status, log = configure("-DBUILD_SHARED_LIBS=ON", "-DCMAKE_INSTALL_LIBDIR=lib")
    assert status == 0 and "Warning" not in log, log
    build()
    return source, configure, build


def test_a_short_registry_is_all_that_is_built(added):
    source, _, build = added
    assert attempt(source / "build/operators") == (0, "t\nview\n")
    assert "Linking" not in build()


def test_one_build_follows_a_new_operator_into_the_header(added):
    source, _, build = added
    registry = source / "lists/short one.yaml"
    registry.write_text(SHORT + SHORT[SHORT.rindex("- func") :].replace("t(", "flipped("))
    assert {"op_flipped.c", "main.cpp"} <= compiled(build())
    assert attempt(source / "build/operators") == (0, "flipped\nt\nview\n")
    registry.write_text(SHORT)
    build()


def test_other_choices_keep_what_is_compiled(added):
    source, configure, build = added
    assert configure("-DOPWEAVE_OPS=aten::t.default;t")[0] == 0
    assert "tensor_tensor.c" not in compiled(build())
    assert attempt(source / "build/operators") == (0, "t\n")

    status, log = configure("-DOPWEAVE_OPS=veiw")
    assert status != 0 and "unknown operator 'veiw'; did you mean 'view'?" in log
    assert configure("-DOPWEAVE_OPS=")[0] == 0
    build()
    assert attempt(source / "build/operators") == (0, "t\nview\n")


def test_it_is_installed_with_the_project(added, tmp_path):
    source, *_ = added
    assert attempt("cmake", "--install", source / "build", "--prefix", tmp_path)[0] == 0
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path / "lib")}
    assert attempt(tmp_path / "bin/operators", env=environment) == (0, "t\nview\n")
    for name in ("include/opweave/opweave_ops.h", "lib/cmake/opweave/opweave-config.cmake"):
        assert (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("-DOPWEAVE_CUDA=maybe", "OPWEAVE_CUDA is 'maybe', but must be ON, OFF or AUTO"),
        ("-DOPWEAVE_REGISTRY=absent.yaml", "OPWEAVE_REGISTRY names a file that is not there"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, option, complaint):
    status, log = attempt("cmake", "-GNinja", "-S", ROOT, "-B", tmp_path, option)
    assert status != 0 and complaint in log


def test_missing_tools_are_named_or_installed_in_the_build_folder(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    script = [tmp_path / "bare/bin/python", ROOT / "build-aux/cmake/find_tools.py", tmp_path / "t"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = str(tmp_path)

    status, log = attempt(*script, "--offline", env=environment)
    assert status != 0 and "needs these too: PyYAML, Jinja2, Meson, Ninja." in log
    assert not (tmp_path / "t").exists()

    status, log = attempt(*script, env=environment)
    assert status == 0, log
    status, found = attempt(*script, "--offline", env=environment)
    python, ninja, meson, *_ = found.split(";")
    assert status == 0 and python == meson == str(tmp_path / "t/bin/python")
    assert attempt(ninja, "--version")[0] == 0


def test_a_relative_path_may_start_at_the_shells_folder_as_pip_needs(tmp_path):
    source, build, home = (tmp_path / name for name in ("source", "build", "home"))
    for path in (source / "ops.yaml", source / "a", home / "ops.yaml", home / "a", home / "b"):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    build.mkdir()

    def locate(path, folder):
        command = [sys.executable, ROOT / "build-aux/locate.py", path, source, build]
        return Path(attempt(*command, env={"PWD": str(folder)})[1])

    assert locate("ops.yaml", home) == home / "ops.yaml"
    assert [locate(name, build) for name in "abc"] == [source / "a", home / "b", source / "c"]
