"""The `opweave-gen` command."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import plan
from .diagnostics import RegistryError
from .model import Registry
from .registry import read_registry
from .selection import Selection, SelectionError, select


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(
            select(
                read_registry(options.registry),
                Selection(options.ops, options.dtypes, options.selection),
            ),
            options,
        )
    except RegistryError as error:
        print(error, file=sys.stderr)
        return 1
    except (OSError, SelectionError) as error:
        print(f"opweave-gen: error: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="opweave-gen", description="Opweave's generator.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    check = commands.add_parser("check", help="report every error in a registry")
    check.set_defaults(run=_check)
    generate = commands.add_parser("generate", help="write the generated files")
    generate.set_defaults(run=_generate)
    generate.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    listing = commands.add_parser("plan", help="list the build's files, for Meson")
    listing.set_defaults(run=_plan)
    stubs = commands.add_parser("stubs", help="print the operators' Python stubs")
    stubs.set_defaults(run=_stubs)

    for command in (check, generate, listing, stubs):
        command.add_argument("registry", type=Path, metavar="FILE")
        command.add_argument(
            "--ops",
            type=lambda text: text.split(","),
            default=[],
            help="only these operators, with commas between",
        )
        command.add_argument("--dtypes", type=lambda text: text.split(","), default=[])
        command.add_argument("--selection", type=Path)
    for command in (generate, listing):
        command.add_argument(
            "--targets",
            type=lambda text: tuple(text.split(",")),
            default=plan.Build().targets,
            help="instruction sets and 'cuda', with commas between (default: portable)",
        )
        command.add_argument(
            "--references",
            type=Path,
            metavar="FOLDER",
            help="generate tests too, against the references in a subfolder for each family",
        )
    return parser


def _build(options: argparse.Namespace) -> plan.Build:
    return plan.Build(options.targets, options.references)


def _check(registry: Registry, options: argparse.Namespace) -> None:
    print(f"{options.registry}: {len(registry.operators)} operators, no errors")


def _generate(registry: Registry, options: argparse.Namespace) -> None:
    from . import emit  # importing Jinja2 would double the time of the other commands

    emit.write(emit.render(registry, _build(options)), options.output)


def _stubs(registry: Registry, options: argparse.Namespace) -> None:
    from . import emit

    sys.stdout.buffer.write(emit.render_stubs(registry).encode())


def _plan(registry: Registry, options: argparse.Namespace) -> None:
    for row in _plan_rows(registry, _build(options)):
        print(*row, sep="\t")


def _plan_rows(registry: Registry, build: plan.Build) -> Iterator[tuple[str, str, Path | str]]:
    package = Path(__file__).resolve().parent
    yield from (("input", "registry", path.resolve()) for path in registry.files)
    for pattern in ("*.py", "*.yaml", "templates/*.j2"):
        yield from (("input", "generator", path) for path in sorted(package.glob(pattern)))
    yield from (("output", output.role, output.name) for output in plan.outputs(registry, build))
    yield from (("source", role, path.resolve()) for role, path in plan.sources(registry, build))
