"""Finds the tools that build Opweave, and prints them as a CMake list: Python, Ninja and Meson.

If any is missing, pip installs what is needed into FOLDER. Nothing outside it is changed.
"""

import argparse
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parents[2] / "scripts/requirements/build.txt"
LEAST_MESON = (1, 0, 1)
MESON_MODULE = ["-m", "mesonbuild.mesonmain"]
IMPORTS = {"PyYAML": "from yaml import CSafeLoader", "Jinja2": "import jinja2"}
REMEDY = """Install Meson, Ninja, PyYAML and Jinja2, and run CMake again. On Debian or Ubuntu:
    apt install meson ninja-build python3-yaml python3-jinja2"""


def output_of(*command: str) -> str | None:
    """None if it fails, or is not there."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def is_recent_meson(command: list[str]) -> bool:
    version = output_of(*command, "--version") or ""
    return tuple(map(int, re.findall(r"\d+", version)[:3])) >= LEAST_MESON


def find(python: str, ninja: str | None) -> tuple[list[str], list[str]]:
    """The tools, and the names of those that are missing."""
    meson = next(
        filter(is_recent_meson, [[python, *MESON_MODULE], [shutil.which("meson") or "meson"]]), []
    )
    missing = [name for name, code in IMPORTS.items() if output_of(python, "-c", code) is None]
    missing += ["Meson"] * (not meson) + ["Ninja"] * (not ninja)
    return [python, ninja or "", *meson], missing


def install(folder: Path, needs_ninja: bool) -> None:
    """Debian's Python may have either of pip and ensurepip without the other."""
    python = str(folder / "bin/python")
    venv.create(folder, clear=True, symlinks=True)
    pip = [sys.executable, "-m", "pip"]
    if output_of(*pip, "--version") is None:
        if output_of(python, "-m", "ensurepip") is None:
            sys.exit(f"{sys.executable} has no pip to install them with. {REMEDY}")
        pip[0] = python
    packages = output_of(python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))")
    wanted = [
        line for line in REQUIREMENTS.read_text().split() if needs_ninja or "ninja" not in line
    ]
    options = ["--quiet", "--disable-pip-version-check", "--upgrade", f"--target={packages}"]
    if subprocess.run([*pip, "install", *options, *wanted], stdout=sys.stderr).returncode != 0:
        sys.exit(f"pip could not install them. {REMEDY}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--ninja", help="the one that CMake uses")
    parser.add_argument("--offline", action="store_true", help="install nothing")
    options = parser.parse_args()
    ninja = options.ninja or shutil.which("ninja") or shutil.which("ninja-build")

    def find_installed() -> tuple[list[str], list[str]]:
        own_ninja = next(map(str, options.folder.glob("lib*/*/site-packages/bin/ninja")), None)
        return find(str(options.folder / "bin/python"), own_ninja or ninja)

    # What was installed comes first, so that a later change to the system starts no new build.
    tools, missing = find_installed() if options.folder.exists() else ([], ["all"])
    if missing:
        tools, missing = find(sys.executable, ninja)
    if missing:
        print(f"Opweave's build needs these too: {', '.join(missing)}.", file=sys.stderr)
        if options.offline:
            sys.exit(REMEDY)
        print(f"Installing them with pip, into {options.folder}", file=sys.stderr)
        install(options.folder, needs_ninja=not ninja)
        tools, missing = find_installed()
    if missing:
        sys.exit(f"These were installed, but do not run: {', '.join(missing)}. {REMEDY}")
    print(*tools, sep=";")


if __name__ == "__main__":
    main()
