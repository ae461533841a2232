"""The `opweave-gen` command."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from . import bindings, changes, clashes, importer, json_schema, matrix, plan
from .c_names import is_outside_prefix
from .diagnostics import RegistryError, Report
from .model import OWN_PREFIX, Registry
from .project import ProjectError, add_operator, write_rules
from .registry import read_kernels, read_registry
from .registry_file import SHIPPED, read_file
from .selection import Selection, SelectionError, select

_Command = Callable[[argparse.Namespace], int | None]
_TARGETS = ("portable", "avx2", "avx512", "neon", "cuda")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        status: int = options.run(options) or 0
        sys.stdout.flush()
        return status
    except RegistryError as error:
        print(error, file=sys.stderr)
    except BrokenPipeError:  # as with `| head`; Python would try the output again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, ProjectError, SelectionError) as error:
        print(f"opweave-gen: error: {error}", file=sys.stderr)
    return 2 if options.run is _diff else 1  # whose 1 means a break


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="opweave-gen", description="Opweave's generator.")
    parser.set_defaults(ops=[], dtypes=[], selection=None, built_in_kernels=False)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: _Command, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(run=run)
        return command

    new = add("new", _new, "add an operator and files to fill in; in an empty folder, a project")
    rules = add("rules", _rules, "write the meson.build that builds an outside registry")
    check = add("check", _check, "report every error in a registry, and in a selection from it")
    generate = add("generate", _generate, "write the generated files")
    listing = add("plan", _plan, "list the build's files, for Meson")
    stubs = add("stubs", _stubs, "print the operators' Python stubs")
    table = add("matrix", _matrix, "print the support table and its holes")
    diff = add("diff", _diff, "list what changed; exit with 1 on a break, and 2 on an error")
    schema = add("schema", _schema, "print a JSON Schema of the registry, for editors")
    signatures = add("signatures", _signatures, "print every signature as JSON, for bindings")
    importing = add("import", _import, "print a registry for PyTorch's or ExecuTorch's functions")
    kit_calls = commands.add_parser("kit-calls")  # for Opweave's own build, so it has no help
    kit_calls.set_defaults(run=_kit_calls)
    for_builds = (generate, listing, stubs, kit_calls)

    for command in (check, *for_builds, table, schema):
        command.add_argument(
            "registry",
            type=Path,
            nargs="?",
            default=Path("ops.yaml"),
            metavar="FILE",
            help="the registry (default: ops.yaml)",
        )
    signatures.add_argument(
        "registry",
        type=Path,
        nargs="?",
        metavar="FILE",
        help="the registry (default: ops.yaml, or if there is none, the shipped one)",
    )
    for command in (new, check, *for_builds, table, diff, schema, signatures):
        command.add_argument(
            "--prefix",
            type=_prefix,
            default=None if command is new else OWN_PREFIX,
            help="of an outside registry's C names, library and Python module",
        )
    for command in (check, *for_builds, table, signatures):
        _add_list(command, "--ops", "only these operators")
    for command in (check, *for_builds, signatures):
        _add_list(command, "--dtypes", "only these dtypes and groups")
        command.add_argument(
            "--selection", type=Path, metavar="FILE", help="only the cells that this file lists"
        )
    for command in for_builds:
        # Opweave's build compiles no kernels that lie beside a user's registry.
        command.add_argument("--built-in-kernels", action="store_true", help=argparse.SUPPRESS)
    for command in (generate, listing):
        _add_list(command, "--targets", "instruction sets and 'cuda' (default: portable)")
        command.add_argument(
            "--references",
            type=Path,
            metavar="FOLDER",
            help="generate tests too, against the references in a subfolder for each family",
        )
    new.add_argument("signature", metavar="SIGNATURE", help="as 'name(Tensor self) -> Tensor'")
    new.add_argument(
        "--pointwise", action="store_true", help="it maps a scalar function over its tensors"
    )
    importing.add_argument(
        "functions", type=Path, metavar="FILE", help="a native_functions.yaml or a functions.yaml"
    )
    rules.add_argument("folder", type=Path, metavar="FOLDER")
    generate.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    table.add_argument("--format", choices=matrix.FORMATS, default="terminal")
    table.add_argument("--holes", action="store_true", help="only operators with holes or drift")
    diff.add_argument("old", type=Path, metavar="OLD")
    diff.add_argument("new", type=Path, metavar="NEW")
    return parser


def _add_list(command: argparse.ArgumentParser, name: str, purpose: str) -> None:
    def words(text: str) -> list[str]:
        return text.replace(",", " ").split()

    command.add_argument(name, type=words, default=[], metavar="A,B", help=purpose)


def _prefix(text: str) -> str:
    if text != OWN_PREFIX and not is_outside_prefix(text):
        message = f"'{text}' must be a lower-case C name, and not start with ow_, owk or opweave"
        raise argparse.ArgumentTypeError(message)
    return text


def _registry(options: argparse.Namespace) -> Registry:
    selection = Selection(options.ops, options.dtypes, options.selection)
    kernels_beside = SHIPPED if options.built_in_kernels else options.registry
    registry = read_registry(options.registry, options.prefix, kernels_beside)
    if registry.is_outside and options.run in (_check, _generate, _plan):
        _print_to_stderr(clashes.warnings(options.registry, registry))
    return select(registry, selection)


def _print_to_stderr(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _build(options: argparse.Namespace) -> plan.Build:
    if unknown := [target for target in options.targets if target not in _TARGETS]:
        raise ProjectError(f"--targets has '{unknown[0]}'; the targets are {', '.join(_TARGETS)}")
    return plan.Build(tuple(options.targets) or plan.Build().targets, options.references)


def _new(options: argparse.Namespace) -> None:
    added = add_operator(Path(), options.signature, options.prefix, options.pointwise)
    print(*added.files, sep="\n")
    _print_to_stderr(added.warnings)


def _rules(options: argparse.Namespace) -> None:
    write_rules(options.folder)


def _check(options: argparse.Namespace) -> None:
    print(f"{options.registry}: {len(_registry(options).operators)} operators, no errors")


def _generate(options: argparse.Namespace) -> None:
    from . import emit  # importing Jinja2 would double the time of the other commands

    emit.write(emit.render(_registry(options), _build(options)), options.output)


def _stubs(options: argparse.Namespace) -> None:
    from . import emit

    sys.stdout.buffer.write(emit.render_stubs(_registry(options)).encode())


def _kit_calls(options: argparse.Namespace) -> None:
    from . import emit

    sys.stdout.buffer.write(emit.render_kit_calls(_registry(options)).encode())


def _signatures(options: argparse.Namespace) -> None:
    if options.registry is None:
        is_here = Path("ops.yaml").exists() or options.prefix != OWN_PREFIX
        options.registry = Path("ops.yaml") if is_here else SHIPPED
    print(bindings.render(_registry(options)))


def _import(options: argparse.Namespace) -> None:
    imported = importer.import_functions(options.functions)
    _print_to_stderr(imported.report)
    sys.stdout.buffer.write(imported.registry.encode())


def _matrix(options: argparse.Namespace) -> None:
    registry = _registry(options)
    rows = [row for row in matrix.rows(registry) if not (options.holes and row.is_whole)]
    print(matrix.FORMATS[options.format](rows, registry.shown_dtypes))


def _diff(options: argparse.Namespace) -> int:
    found = changes.compare(options.old, options.new, options.prefix)
    breaks = sum(change.is_break for change in found)
    print(*found, f"Changes: {len(found)}. Breaks: {breaks}.", sep="\n")
    return 1 if breaks else 0


def _schema(options: argparse.Namespace) -> None:
    """It needs only the kernels beside the registry, which may be half written."""
    report = Report()
    catalogue = read_kernels(options.registry, report, options.prefix)
    report.raise_errors()
    dtypes = read_file(options.registry, Report(), options.prefix).dtypes
    print(json_schema.render(catalogue.kernels, dtypes))


def _plan(options: argparse.Namespace) -> None:
    for row in _plan_rows(_registry(options), _build(options)):
        print(*row, sep="\t")


def _plan_rows(registry: Registry, build: plan.Build) -> Iterator[tuple[str, str, Path | str]]:
    package = Path(__file__).resolve().parent
    yield from (("input", "registry", path.resolve()) for path in registry.files)
    for pattern in ("*.py", "*.yaml", "rules.meson", "templates/**/*.j2"):
        yield from (("input", "generator", path) for path in sorted(package.glob(pattern)))
    yield from (("output", output.role, output.name) for output in plan.outputs(registry, build))
    yield from (("source", role, path.resolve()) for role, path in plan.sources(registry, build))
