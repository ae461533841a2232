"""Holds a build's C interface to the committed baseline, or rewrites the baseline from it.

The interface is a set of facts, one a line. One that is gone or reads otherwise is a break.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "tests" / "abi.txt"
HEADING = "# The C interface that every later release keeps. `./dev abi` rewrites this file."

INCLUDE = "#include <opweave/opweave.h>\n"
# The system's headers are left out, so that a type has one spelling on every processor.
SYSTEM_HEADERS = ("stdbool.h", "stddef.h", "stdint.h")
SYSTEM_TYPES = ["bool", "size_t", *(f"{u}int{n}_t" for u in ("", "u") for n in (8, 16, 32, 64))]
INTERNAL_MACROS = ("OW_API", "OW_LIST_OF_")
OPEN_STRUCTS = ("ow_parameter",)  # only the library makes these, so they may grow at the end
FORBIDDEN = re.compile(r"_*(abort|exit|assert_fail|printf|puts|stdout|stderr)(_chk)?")

Facts = dict[str, str]


def compiler(source: str, includes: Iterable[Path], *options: str) -> str:
    command = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", *options]
    command += [*(f"-I{folder}" for folder in includes), "-o", "-", "-x", "c", "-"]
    return subprocess.check_output(command, input=source, text=True)


def describe(includes: Sequence[Path]) -> Facts:
    with tempfile.TemporaryDirectory() as empty:
        for name in SYSTEM_HEADERS:
            Path(empty, name).touch()
        folders = [*includes, Path(empty)]
        bare = ["-nostdinc", "-E", "-P", "-w", "-D__attribute__(x)=", "-D__has_attribute(x)=0"]
        code, macros = compiler(INCLUDE, folders, *bare), compiler(INCLUDE, folders, *bare, "-dM")
    unit = CParser().parse("".join(f"typedef int {name};" for name in SYSTEM_TYPES) + code)
    facts = dict(fact for node in unit.ext[len(SYSTEM_TYPES) :] for fact in declared(node))
    for name, parameters, body in re.findall(r"(?m)^#define (OW_\w+)(\(.*?\))? ?(.*)", macros):
        if name not in INTERNAL_MACROS:
            facts[f"macro {name}"] = parameters or (body if body.isdigit() else "defined")
    return evaluated(facts, includes)


def declared(node: Any) -> Iterator[tuple[str, str]]:
    """Facts in which each {constant expression} is still to be worked out."""
    definition = getattr(node.type, "type", None)
    if isinstance(node.type, c_ast.FuncDecl) and isinstance(node, c_ast.Decl):
        yield f"function {node.name}", spelled(node.type)
    elif isinstance(definition, c_ast.Enum):
        yield f"enum {node.name}", f"size {{sizeof({node.name})}}"
        for item in definition.values.enumerators:
            yield f"enum {node.name}.{item.name}", f"{{{item.name}}}"
    elif isinstance(definition, c_ast.Struct) and definition.decls:
        if node.name not in OPEN_STRUCTS:
            layout = f"size {{sizeof({node.name})}}, alignment {{_Alignof({node.name})}}"
            yield f"struct {node.name}", f"{layout}, fields {len(definition.decls)}"
        yield from fields(node.name, definition)
    elif node.name:  # else it only says that there is such a struct
        yield f"type {node.name}", spelled(node.type)


def fields(struct: str, definition: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for field in definition.decls:
        path, inner = prefix + field.name, field.type.type
        if isinstance(inner, c_ast.Struct | c_ast.Union) and inner.decls:
            yield from fields(struct, inner, path + ".")
        else:
            offset = f"{{offsetof({struct}, {path})}}"
            yield f"field {struct}.{path}", f"{spelled(field.type)} at {offset}"


def spelled(type_: Any) -> str:
    """Without its own name or its parameters', on which no caller depends."""

    def drop_names(node: Any) -> None:
        if isinstance(node, c_ast.TypeDecl):
            node.declname = None
        for child in node:
            drop_names(child)

    drop_names(type_)
    return str(c_generator.CGenerator().visit(c_ast.Typename(None, [], None, type_)))


def evaluated(facts: Facts, includes: Sequence[Path]) -> Facts:
    """The compiler writes each value into assembly, so a cross compiler serves too."""
    expression = re.compile(r"\{(.*?)\}")
    wanted = [found for text in facts.values() for found in expression.findall(text)]
    lines = [f'__asm__ volatile("\\n// value %0" : : "i"((long)({each})));' for each in wanted]
    source = INCLUDE + "void probe(void) {\n" + "\n".join(lines) + "\n}\n"
    numbers = re.findall(r"value [$#]?(-?\d+)", compiler(source, includes, "-S"))
    values = dict(zip(wanted, numbers, strict=True))
    return {name: expression.sub(lambda m: values[m[1]], text) for name, text in facts.items()}


def symbols(library: Path, *options: str) -> set[str]:
    listing = subprocess.check_output(["nm", "--quiet", *options, library], text=True)
    return set(re.findall(r"(?m)^[0-9a-f ]+ \w ([^@\s]+)", listing))


def library_problems(facts: Facts, folder: Path) -> Iterator[str]:
    functions = {name.split()[1] for name in facts if name.startswith("function ")}
    exported = symbols(folder / "libopweave.so", "--dynamic", "--defined-only")
    yield from (f"{name} is declared, and not exported" for name in sorted(functions - exported))
    yield from (f"{name} is exported, and not declared" for name in sorted(exported - functions))
    for name in sorted(symbols(folder / "libopweave.a", "--extern-only", "--defined-only")):
        if not name.startswith(("ow_", "owk_")):
            yield f"{name} in the static library could clash with a program's own"
    for name in sorted(symbols(folder / "libopweave.so", "--dynamic", "--undefined-only")):
        if FORBIDDEN.fullmatch(name):
            yield f"{name} is used, but the library must never abort, exit or print"


def breaks(baseline: Facts, facts: Facts) -> Iterator[str]:
    for name, text in baseline.items():
        if name not in facts:
            yield f"{name} is gone"
        elif facts[name] != text:
            yield f"{name} was `{text}`, and is `{facts[name]}`"


def read_baseline(path: Path) -> Facts:
    lines = path.read_text().splitlines()
    return dict(line.split(": ", 1) for line in lines if not line.startswith("#"))


def write_baseline(path: Path, facts: Facts) -> None:
    lines = [HEADING, *(f"{name}: {facts[name]}" for name in sorted(facts))]
    path.write_text("\n".join(lines) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a whole build, with both libraries")
    parser.add_argument("--baseline", type=Path, default=BASELINE)
    parser.add_argument("--update", action="store_true", help="rewrite it, breaks and all")
    options = parser.parse_args()

    facts = describe([ROOT / "runtime" / "include", options.build / "generated"])
    is_first = options.update and not options.baseline.exists()
    baseline = {} if is_first else read_baseline(options.baseline)
    problems, broken = [*library_problems(facts, options.build)], [*breaks(baseline, facts)]
    summary = f"Kept: {len(baseline) - len(broken)}. New: {len(facts.keys() - baseline)}."
    print(*problems, *broken, f"{summary} Broken: {len(broken)}.", sep="\n")
    if problems:
        return 1
    if options.update:
        write_baseline(options.baseline, facts)
    return 1 if broken and not options.update else 0


if __name__ == "__main__":
    sys.exit(main())
