"""Prints the file that a relative path in one of Meson's options means.

Usage: locate.py PATH SOURCE BUILD, with Opweave's source and build folders.

The path starts at SOURCE, or else at the shell's folder. pip runs Meson in the package's source,
perhaps a clone that it has just made, so only PWD still says where the user is.
"""

import os
import sys
from pathlib import Path


def main() -> None:
    path, source, build = map(Path, sys.argv[1:])
    # Ninja sets the build up again from elsewhere.
    note = build / "first-folder.txt"
    if not note.exists():
        note.write_bytes(os.fsencode(os.environ.get("PWD", "")))
    choices = [source / path, source / os.fsdecode(note.read_bytes()) / path]
    if path == Path("ops.yaml"):  # nobody names the default
        choices.reverse()
    found = next((each for each in choices if each.exists()), source / path)
    sys.stdout.buffer.write(os.fsencode(os.path.normpath(found)))


if __name__ == "__main__":
    main()
