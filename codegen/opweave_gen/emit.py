"""Renders the templates, and writes the files whose text changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from . import (
    c_forms,
    c_identifiers,
    c_text,
    checks,
    cpp_forms,
    defaults,
    functions,
    plan,
    prose,
    python_forms,
    recipe_c,
)
from .direct_loops import direct_loops
from .entry_points import EntryPoints
from .model import BACKENDS, Registry
from .packed_names import pack

TEMPLATES = Path(__file__).with_name("templates")


def render(registry: Registry, build: plan.Build) -> dict[str, str]:
    environment = _environment(registry, build)
    return {
        output.name: environment.get_template(f"{output.template}.j2").render(output.context)
        for output in plan.outputs(registry, build)
    }


def render_stubs(registry: Registry) -> str:
    return _environment(registry, plan.Build()).get_template("operators.pyi.j2").render()


def render_kit_calls(registry: Registry) -> str:
    return _environment(registry, plan.Build()).get_template("kit_calls.c.j2").render()


def render_starter(name: str, context: Mapping[str, object]) -> str:
    """A file for a person to fill in."""
    return _plain_environment([TEMPLATES / "new"]).get_template(f"{name}.j2").render(context)


def _plain_environment(folders: Sequence[Path]) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _environment(registry: Registry, build: plan.Build) -> jinja2.Environment:
    """An outside registry's templates take the place of those with the same names."""
    environment = _plain_environment([TEMPLATES / "outside"] * registry.is_outside + [TEMPLATES])
    environment.filters.update(
        c_string=c_text.string,
        formatted=lambda items, pattern: [pattern % item for item in items],
        direct_loops=direct_loops,
        identifier=c_identifiers.identifier,
        wrapped=c_text.wrapped,
        markdown=prose.markdown,
        docstring=prose.docstring,
    )
    environment.globals.update(
        registry=registry,
        build=build,
        BACKENDS=BACKENDS,
        EntryPoints=EntryPoints,
        c_forms=c_forms,
        checks=checks,
        cpp_forms=cpp_forms,
        python_forms=python_forms,
        recipe_c=recipe_c,
        is_in_place=functions.is_in_place,
        pack=pack,
        comment=c_text.comment,
        member=c_identifiers.member,
        default_initialiser=defaults.initialiser,
    )
    return environment


def write(files: Mapping[str, str], folder: Path) -> None:
    """Unchanged files keep their times, so that the build leaves them alone.

    All are staged before any is replaced: a full disk leaves the old set whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    staged: dict[Path, Path] = {}
    try:
        for name, text in files.items():
            path, data = folder / name, text.encode()
            if not path.exists() or path.read_bytes() != data:
                staged[path] = folder / f".{name}.new"
                staged[path].write_bytes(data)
        for path, draft in staged.items():
            draft.replace(path)
    finally:
        for draft in staged.values():
            draft.unlink(missing_ok=True)
