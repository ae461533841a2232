import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def not_source(folder, names):
    if Path(folder) != ROOT:
        return ["__pycache__"]
    return [name for name in names if name.startswith((".", "build"))]


class Project:
    """A copy of the tree, built once, whose ops.yaml the tests edit."""

    run = staticmethod(run)

    def __init__(self, folder):
        self.source, self.build, self.prefix = (
            folder / "source",
            folder / "build",
            folder / "prefix",
        )
        shutil.copytree(ROOT, self.source, ignore=not_source)
        self.registry = self.source / "ops.yaml"
        self.shipped = self.registry.read_text()
        places = [f"--prefix={self.prefix}", "--libdir=lib"]
        options = ["-Dtests=true", "-Dcriterion=disabled", "-Dcuda=disabled", "-Dshim=true"]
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

    def rebuild(self, registry):
        """Runs plain Ninja on that registry, and gives the sources that it compiled."""
        if self.registry.read_text() != registry:
            self.registry.write_text(registry)
        started = time.monotonic()
        log = run("ninja", "-C", self.build, "-j", str(len(os.sched_getaffinity(0))))
        objects = re.findall(r"Compiling C\S* object \S+/(\S+)\.o", log)
        print(f"rebuilt {len(objects)} objects in {time.monotonic() - started:.1f} s")
        return {re.sub(r"^.*generated_", "", name) for name in objects}

    def install(self):
        run("meson", "install", "-C", self.build, "--no-rebuild")

    def compile(self, source, program, *options, compiler="cc"):
        """As a user does, against the installed library, with flags from pkg-config."""
        environment = os.environ | {"PKG_CONFIG_PATH": str(self.prefix / "lib" / "pkgconfig")}
        flags = run("pkg-config", "--cflags", "--libs", "opweave", env=environment).split()
        assert not any(str(self.source) in flag or str(self.build) in flag for flag in flags)
        copy = shutil.copy(source, program.parent)
        run(compiler, *options, copy, *flags, f"-Wl,-rpath,{self.prefix}/lib", "-o", program)


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def installed(project):
    project.rebuild(project.shipped)
    project.install()
    return project
