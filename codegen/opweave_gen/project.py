"""Starts a project, and adds an operator to one. Nothing that is there is overwritten."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from . import clashes
from .c_identifiers import identifier
from .c_names import default_cname, is_outside_prefix
from .model import OWN_PREFIX
from .registry import read_registry
from .schema import Schema
from .schema_parser import Problem, SchemaError, parse_schema

RULES = Path(__file__).with_name("rules.meson")

_Starter = tuple[str, str, str]  # a file's path, its template, and its role among the sources


class ProjectError(Exception):
    """What was asked would overwrite something, or cannot be done in this folder."""


class Added(NamedTuple):
    files: list[str]  # a line for each
    warnings: list[str]


def write_rules(folder: Path) -> None:
    """Replaces only a file that starts as the rules do, and only if they have changed."""
    path, rules = folder / "meson.build", RULES.read_bytes()
    present = path.read_bytes() if path.exists() else None
    if present is not None and present.partition(b"\n")[0] != rules.partition(b"\n")[0]:
        raise ProjectError(f"{path} is not opweave-gen's own, so it is left as it is")
    if present != rules:
        from . import emit

        emit.write({path.name: rules.decode()}, folder)


def add_operator(folder: Path, signature: str, prefix: str | None, is_pointwise: bool) -> Added:
    """After any failure the folder is as it was."""
    from . import emit

    schema, registry = _parse(signature), folder / "ops.yaml"
    prefix = prefix or _usual_prefix(folder)
    is_new = not registry.exists()
    if not is_new and schema.name in (op.name for op in read_registry(registry, prefix).operators):
        raise ProjectError(f"{registry} has '{schema.name}' already")
    name = _kernel_name(schema)
    if prefix == OWN_PREFIX:
        family, cpu, cuda = f"kernels/ops/{name}", f"cpu/{name}.c", f"cuda/{name}.cu"
    else:
        family, cpu, cuda = f"kernels/{name}", "cpu.c", "cuda.cu"
    sources = {"shared": "shapes.c", "cpu": cpu, "cuda": cuda}
    context: dict[str, object] = {
        "prefix": prefix,
        "is_outside": prefix != OWN_PREFIX,
        "name": name,
        "sources": sources,
        "func": _as_yaml(str(schema)),
        "signature": _as_yaml(_kernel_signature(schema)),
        "is_pointwise": is_pointwise,
    }
    starters = [*_project_starters(folder)] if is_new else []
    if is_pointwise:
        context |= _function_inputs(schema, prefix)
        starters += _function_starters(family)
    else:
        starters += _kernel_starters(family, sources)
    files = {
        folder / path: emit.render_starter(template, context | {"path": path, "role": role})
        for path, template, role in starters
    }
    for path in files:
        if path.exists() or path.is_symlink():
            raise ProjectError(f"{path} exists already")

    with ExitStack() as undo:
        for path, text in files.items():
            _create(path, text, undo)
        entry = emit.render_starter("entry.yaml", context)
        (_create if is_new else _append)(registry, entry, undo)
        checked = read_registry(registry, prefix)
        undo.pop_all()
    first = f"{'wrote' if is_new else 'added to'} {registry}"
    added = replace(checked, operators=tuple(o for o in checked.operators if o.name == schema.name))
    warnings = list(clashes.warnings(registry, added)) if checked.is_outside else []
    return Added([first, *(f"wrote {path}" for path in files)], warnings)


def _parse(signature: str) -> Schema:
    problems: list[Problem] = []
    try:
        schema = parse_schema(signature, problems)
    except SchemaError as error:
        problems = error.problems
    if problems:
        offset, message = problems[0]
        raise ProjectError(f"{message}\n    {signature}\n    {' ' * offset}^")
    return schema


def _usual_prefix(folder: Path) -> str:
    """An existing project's is in its meson.build, and no file that is added to it has it."""
    if (folder / "runtime/dispatch/kernel.h").exists():
        return OWN_PREFIX
    prefix = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_")
    if is_outside_prefix(prefix):
        return prefix
    if (folder / "ops.yaml").exists():
        return "prefix"
    raise ProjectError(f"the folder's name, '{folder.resolve().name}', is no prefix: give --prefix")


def _kernel_name(schema: Schema) -> str:
    return default_cname(schema).removeprefix(f"{OWN_PREFIX}_")


def _kernel_signature(schema: Schema) -> str:
    arguments = tuple(replace(each, default=None, keyword_only=False) for each in schema.arguments)
    return str(Schema("", "", arguments, schema.results))


def _as_yaml(text: str) -> str:
    is_plain = text.isprintable() and not re.search(r": | #", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _function_inputs(schema: Schema, prefix: str) -> dict[str, object]:
    """Its tensors are the operands, and the rest parameters."""
    if prefix == OWN_PREFIX:
        raise ProjectError("for a built-in pointwise function, see docs/internals/kernels.md")
    operands = [each.name for each in schema.arguments if each.type.meaning == "Tensor"]
    parameters = [each.name for each in schema.arguments if each.name not in operands]
    if not operands:
        raise ProjectError(f"'{schema.name}' has no Tensor to map a function over")
    c_inputs = [identifier(name) for name in operands + parameters]
    return {"operands": operands, "parameters": parameters, "c_inputs": c_inputs}


def _project_starters(folder: Path) -> Iterator[_Starter]:
    yield "meson.build", "meson.build", ""
    if not (folder / ".gitignore").exists():
        yield ".gitignore", "gitignore", ""


def _function_starters(family: str) -> Iterator[_Starter]:
    yield f"{family}/kernels.yaml", "functions.yaml", ""
    yield f"{family}/function.h", "function.h", ""
    yield f"tests/reference/{Path(family).name}/reference.c", "function_reference.c", ""


def _kernel_starters(family: str, sources: Mapping[str, str]) -> Iterator[_Starter]:
    yield f"{family}/kernels.yaml", "kernels.yaml", ""
    for role, file in sources.items():
        yield f"{family}/{file}", "step.c", role
    for file in ("reference.c", "samples.c"):
        yield f"tests/reference/{Path(family).name}/{file}", file, ""


def _create(path: Path, text: str, undo: ExitStack) -> None:
    for parent in reversed(path.parents):
        if not parent.is_dir():
            parent.mkdir()
            undo.callback(parent.rmdir)
    with path.open("xb") as file:
        undo.callback(path.unlink)
        file.write(text.encode())


def _append(registry: Path, entry: str, undo: ExitStack) -> None:
    """In the file's own indentation and line ends."""
    present = registry.read_bytes()
    first_item = re.search(r"(?m)^( *)-\s", present.decode("utf-8-sig"))
    if not first_item:
        raise ProjectError(f"to add to {registry}, write it as a list of `- func:` entries")
    lines = [""] * (1 if present.endswith(b"\n") else 2)
    lines += [first_item[1] + line for line in entry.splitlines()]
    line_end = "\r\n" if b"\r\n" in present else "\n"

    def restore() -> None:
        with registry.open("r+b") as file:
            file.truncate(len(present))

    with registry.open("ab") as file:
        undo.callback(restore)
        file.write("".join(line + line_end for line in lines).encode())
