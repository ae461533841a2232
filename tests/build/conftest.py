import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from manual import blocks, follow

ROOT = Path(__file__).parents[2]
HEADING = "opweave-selection 1\n"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def not_source(folder, names):
    if Path(folder) != ROOT:
        return ["__pycache__"]
    return [name for name in names if re.match(r"\.|build(?!-aux)", name)]


def plant_headers(project):
    """Gives an outside project a header of its own at the path of each of Opweave's. The build
    fails if the kit includes one of those, or if the project's sources get one of Opweave's."""
    folders = ("runtime", "kernels/lib", "kit")
    ours = [path for folder in folders for path in (ROOT / folder).rglob("*.*h")]
    wanted = ["runtime/tensor/element.h", "kit/harness/check.h", "dtype_table.h"]
    for name in [*wanted, *(path.relative_to(ROOT) for path in ours)]:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("#ifndef IS_WANTED\n#error\n#endif\n#undef IS_WANTED\n")
    for source in [*project.glob("kernels/*/*.c*"), *project.glob("tests/**/*.c")]:
        with source.open("a") as text:
            for name in wanted:
                text.write(f'#define IS_WANTED\n#include "{name}"\n')
                text.write("#ifdef IS_WANTED\n#error\n#endif\n")


class Build:
    run = staticmethod(run)

    def __init__(self, folder):
        self.source = folder / "source"
        self.build = folder / "build"
        self.prefix = folder / "prefix"
        self.libraries = self.prefix / "lib"

    def ninja(self, *targets):
        return run("ninja", "-C", self.build, "-j", str(len(os.sched_getaffinity(0))), *targets)

    def install(self):
        run("meson", "install", "-C", self.build, "--no-rebuild")

    def flags(self, *options):
        environment = os.environ | {"PKG_CONFIG_PATH": str(self.libraries / "pkgconfig")}
        flags = run("pkg-config", "--cflags", "--libs", *options, "opweave", env=environment)
        assert str(self.source) not in flags and str(self.build) not in flags
        return flags.split()

    def compile(self, source, program, *options, compiler="cc"):
        """As a user does, against the installed library, with flags from pkg-config."""
        copy = shutil.copy(source, program.parent)
        run(compiler, *options, copy, *self.flags(), f"-Wl,-rpath,{self.libraries}", "-o", program)


class Package(Build):
    """kthvalue on bfloat16, built as a user's subproject, installed, and then moved."""

    def __init__(self, folder):
        super().__init__(folder)
        shutil.copytree(Path(__file__).with_name("consumer"), self.source)
        shutil.copy(self.source / "main.c", self.source / "main.cpp")
        shutil.copytree(ROOT, self.source / "subprojects" / "opweave", ignore=not_source)
        places = [f"--prefix={folder}/first", "--libdir=lib", "-Dpkgconfig.relocatable=true"]
        run("meson", "setup", self.build, self.source, *places, "--force-fallback-for=opweave")
        self.ninja()
        self.install()
        (folder / "first").rename(self.prefix)


class Project(Build):
    """A slim build of a copy of the tree, whose ops.yaml and selection file the tests edit."""

    def __init__(self, folder):
        super().__init__(folder)
        shutil.copytree(ROOT, self.source, ignore=not_source)
        self.registry = self.source / "ops.yaml"
        self.shipped = self.registry.read_text()
        places = [f"--prefix={self.prefix}", "--libdir=lib"]
        options = ["-Dtests=true", "-Dcriterion=disabled", "-Dcuda=disabled", "-Dshim=true"]
        options += ["-Dops=kthvalue,median,nanmedian,masked_median,quantile.scalar,view,resize_as_"]
        options += ["-Ddtypes=bool,int8,half,bfloat16", "-Dselection=cells.txt"]
        self.selection = self.source / "cells.txt"
        self.selection.write_text(HEADING)
        run("meson", "setup", self.build, self.source, *places, *options)
        self.rebuild(self.shipped)

    def with_cells(self, operator, *lines, registry=None):
        """The registry with other `cpu` and `cuda` keys under one operator."""
        entry = rf"^(- func: {re.escape(operator)}\(.*\n)((?:  .*\n)*)"
        added = "".join(f"  {line}\n" for line in lines)

        def replace(match):
            return match[1] + re.sub(r"(?m)^  (cpu|cuda)\w*:.*\n", "", match[2]) + added

        text, count = re.subn(entry, replace, registry or self.shipped, flags=re.MULTILINE)
        assert count == 1
        return text

    def rebuild(self, registry, more_cells=""):
        """Runs plain Ninja on that registry, and gives the sources that it compiled."""
        for path, text in ((self.registry, registry), (self.selection, HEADING + more_cells)):
            if path.read_text() != text:
                path.write_text(text)
        started = time.monotonic()
        log = self.ninja()
        objects = re.findall(r"Compiling C\S* object \S+/(\S+)\.o", log)
        print(f"rebuilt {len(objects)} objects in {time.monotonic() - started:.1f} s")
        return {re.sub(r"^.*generated_", "", name) for name in objects}


class Kit(Build):
    """The example of an outside registry, with a slim Opweave as its subproject, which is then
    installed and moved."""

    plant_headers = staticmethod(plant_headers)

    def __init__(self, folder):
        super().__init__(folder)
        shutil.copytree(ROOT / "examples" / "sliding_median", self.source, ignore=not_source)
        plant_headers(self.source)
        shutil.copytree(ROOT, self.source / "subprojects" / "opweave", ignore=not_source)
        options = [f"--prefix={folder}/first", "--libdir=lib", "-Dpkgconfig.relocatable=true"]
        options += ["-Dpython.platlibdir=python", "-Dpython.purelibdir=python"]
        # The project's own kernels lie beside this registry, and are no part of Opweave.
        (self.source / "built in.yaml").write_text("version: 2\nextends: opweave\n")
        options += ["-Dopweave:registry=built in.yaml", "-Dopweave:isa=all"]
        options += ["-Dopweave:ops=view,transpose.int,split_with_sizes,aten::empty.out"]
        options += ["-Dopweave:cuda=disabled", "-Dopweave:python=true"]
        options += ["--force-fallback-for=opweave", "-Dwarning_level=2", "-Dwerror=true"]
        run("meson", "setup", self.build, self.source, *options)
        self.ninja()
        self.install()
        (folder / "first").rename(self.prefix)
        self.environment = os.environ | {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "PYTHONPATH": str(self.prefix / "python"),
        }


class Fetched(Build):
    """The tutorial's first part, followed in an empty folder, with a git URL of this tree."""

    def __init__(self, folder, checkout):
        super().__init__(folder)
        self.source = folder / "my scales"
        self.build = self.source / "build"
        self.source.mkdir()
        self.environment = os.environ | {"OPWEAVE_URL": checkout.as_uri()}
        self.environment["CMAKE_GENERATOR"] = "Unix Makefiles"
        follow(blocks("tutorial.md", "Add a dtype, from CMake"), self.source, self.environment)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A git repository of the tree as it is now, at a path with a space."""
    folder = shutil.copytree(ROOT, tmp_path_factory.mktemp("git") / "op weave", ignore=not_source)
    for command in (["init"], ["add", "."], ["commit", "-m", "The tree"]):
        run("git", "-c", "user.name=tests", "-c", "user.email=", *command, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def fetched(tmp_path_factory, checkout):
    return Fetched(tmp_path_factory.mktemp("fetched"), checkout)


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    return Kit(tmp_path_factory.mktemp("kit"))


@pytest.fixture(scope="session")
def copy_of_the_tree(tmp_path_factory):
    def copy():
        tree = Build(tmp_path_factory.mktemp("tree"))
        shutil.copytree(ROOT, tree.source, ignore=not_source)
        return tree

    return copy


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    return Package(tmp_path_factory.mktemp("package"))


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def installed(project):
    project.rebuild(project.shipped)
    project.install()
    return project


@pytest.fixture
def try_cell(installed, tmp_path):
    program = tmp_path / "try_cell"
    installed.compile(Path(__file__).with_name("try_cell.c"), program)

    def call(operator, dtype, **environment):
        installed.install()
        return run(program, operator, dtype, env=os.environ | environment)

    return call
