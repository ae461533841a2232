"""Runs clang-tidy on a build's hand-written C and CUDA, with the flags that the build gives it.

Usage: tidy.py BUILD [WORD...], where the words pick the files whose paths hold one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SPECIALISED_SOURCE = re.compile(r'#define OWK_WIDTH.*#include "([^"]+)"', re.DOTALL)

WRAPPED_SOURCE = re.compile(r'#include "([^"]+\.cu)"')

# Left out for C++: jobs and states are plain structs, which C shares or a kernel takes; C's enums
# have no size to choose; and each width's kernels are defined, unlinked, in headers.
CPP_CHECKS = (
    "-misc-non-private-member-variables-in-classes,-performance-enum-size,"
    "-misc-definitions-in-headers"
)

GCC_ONLY = re.compile(
    r"-fno-(tree-loop-distribute-patterns|align-jumps)|-fpch-preprocess|-include \S+"
)

# Projects with registries of their own, and their prefixes. No build of Opweave compiles them.
OUTSIDE = {
    ROOT / "examples/sliding_median": "smooth",
    ROOT / "tests/build/namesakes": "namesakes",
    ROOT / "tests/build/outside": "one",
    ROOT / "tests/build/outside_two": "two",
    ROOT / "tests/release/witness": "witness",
}

Command = dict[str, str]


def generate(build: Path) -> None:
    """Makes the generated C, which is included or compiled, and builds nothing else."""
    listing = subprocess.check_output(["meson", "introspect", "--targets", build])
    outputs = [
        os.path.relpath(name, build)
        for target in json.loads(listing)
        for name in target["filename"]
        if name.endswith((".c", ".h", ".cu"))
    ]
    subprocess.run(["ninja", "--quiet", "-C", build, *outputs], check=True)
    for project, prefix in OUTSIDE.items():
        options = [f"--prefix={prefix}", f"--references={project}", f"--output={build / prefix}"]
        generator = [sys.executable, str(ROOT / "codegen/run.py"), "generate"]
        subprocess.run([*generator, str(project / "ops.yaml"), *options], check=True)


def c_files() -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-z", "*.c"], cwd=ROOT, text=True)
    return [ROOT / name for name in listing.split("\0") if name]


def plain_command(build: Path, source: Path) -> Command:
    """For a file that the build does not compile."""
    folders = (ROOT, ROOT / "runtime/include", ROOT / "kit/include", build / "generated")
    includes = [f"-I{path}" for path in folders]
    for project, prefix in OUTSIDE.items():
        if source.is_relative_to(project):
            includes = [f"-I{build / prefix}", "-DOW_TARGET=portable", "-DOW_WIDTH=4", *includes]
    if source.is_relative_to(ROOT / "kit/kernel"):
        includes.append("-DOWK_MAX_OPERANDS=6")
    command = shlex.join(["cc", "-std=c11", "-D_GNU_SOURCE", *includes, "-c", str(source)])
    return {"directory": str(build), "file": str(source), "command": command}


def commands(build: Path) -> Iterator[tuple[Path, Command]]:
    """One for each hand-written source: the last, so for the widest variant and instruction set."""
    chosen = {source: plain_command(build, source) for source in c_files()}
    for command in json.loads((build / "compile_commands.json").read_text()):
        source = Path(command["directory"], command["file"]).resolve()
        if source.suffix not in (".c", ".cpp") or "-DSHIM_TSAN" in command["command"]:
            continue
        if wrapped := WRAPPED_SOURCE.search(source.read_text()):  # the shim compiles a .cu file
            is_generated = "/" not in wrapped[1]
            source = (build / "generated" if is_generated else ROOT) / wrapped[1]
        if not source.is_relative_to(build):
            chosen[source] = command
        elif included := SPECIALISED_SOURCE.search(source.read_text()):
            chosen[ROOT / included[1]] = command
    yield from sorted(chosen.items())


def tidy(database: Path, command: Command) -> bool:
    source = Path(command["directory"], command["file"])
    options = ["--quiet", "-p", str(database), f"--config-file={ROOT / '.clang-tidy'}"]
    if source.suffix == ".cpp":
        options.append(f"--checks={CPP_CHECKS}")
    run = subprocess.run(["clang-tidy", *options, source], capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    subprocess.run(["ninja", "--quiet", "-C", build, "build.ninja"], check=True)
    generate(build)
    chosen = [c for source, c in commands(build) if any(word in str(source) for word in words)]
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(GCC_ONLY.sub("", json.dumps(chosen)))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda command: tidy(database, command), chosen))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
