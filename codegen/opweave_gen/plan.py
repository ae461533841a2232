"""Which files a registry gives rise to, and which hand-written sources it needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import composites
from .dtypes import Dtype
from .functions import Function
from .model import BACKENDS, Family, Kernel, Operator, Registry, Variant, backend_of


@dataclass(frozen=True)
class Build:
    """What is being built for: instruction sets, and "cuda"."""

    targets: tuple[str, ...] = ("portable",)
    references: Path | None = None  # a folder for each family; with it, tests are generated

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(name for name in BACKENDS if name in map(backend_of, self.targets))


@dataclass(frozen=True)
class Output:
    """A generated file. Its role tells the build what to do with it."""

    role: str
    name: str
    template: str
    context: Mapping[str, object] = field(default_factory=dict)


def outputs(registry: Registry, build: Build) -> Iterator[Output]:
    if registry.is_outside:
        yield Output("public_header", f"{registry.prefix}_ops.h", "ops.h")
        yield Output("python", f"{registry.prefix}.py", "module.py")
        yield Output("python", f"{registry.prefix}.pyi", "operators.pyi")
    else:
        yield Output("public_header", "opweave_dtypes.h", "opweave_dtypes.h")
        yield Output("public_header", "opweave_ops.h", "opweave_ops.h")
        yield Output("public_header", "opweave_ops.hpp", "opweave_ops.hpp")
        yield Output("header", "dtype_table.h", "dtype_table.h")
    yield Output("shared", "registry.c", "registry.c")
    yield Output("doc", "operators.md", "operators.md")
    for operator in registry.operators:
        template = _template(operator, registry)
        yield Output("shared", f"op_{operator.stem}.c", template, {"op": operator})
    for family in _families(registry):
        if kernels := _kernels(registry, family):
            context = {"family": family, "kernels": kernels}
            yield Output("header", f"{family.name}_kernels.h", "kernels.h", context)
        if functions := _functions(registry, family):
            context = {"family": family, "functions": functions}
            yield Output("header", f"{family.name}_functions.h", "functions.h", context)
        for backend in build.backends:
            yield from _instances(registry, family, backend)
            yield from _function_instances(registry, family, backend)
    if build.references:
        yield from _checks(registry, build)


def sources(registry: Registry, build: Build) -> Iterator[tuple[str, Path]]:
    """Hand-written files that are compiled as they are, each with its role."""
    for family in _families(registry):
        roles = ("shared", *build.backends) if family.specialised_on == "nothing" else ("shared",)
        for role in roles:
            yield from ((role, family.folder / name) for name in family.sources.get(role, ()))
    if build.references:
        for family in _checked_families(registry):
            folder = build.references / family.name
            # Naming these two, there or not, makes the build say which one is missing.
            names = ["reference.c", "samples.c"] if _kernels(registry, family) else ["reference.c"]
            paths = {*(folder / name for name in names), *folder.glob("*.c")}
            yield from (("reference", path) for path in sorted(paths))
        checked = checked_operators(registry, build)
        yield from (("reference", _reference(op, build.references)) for op in checked if op.recipe)


def checked_operators(registry: Registry, build: Build) -> list[Operator]:
    """A composite has a test only if it has a reference."""
    folder = build.references
    operators = registry.operators
    return [op for op in operators if folder and (not op.recipe or _reference(op, folder).exists())]


def _reference(composite: Operator, references: Path) -> Path:
    return references / composites.FAMILY.name / f"{composite.stem}.c"


def _template(operator: Operator, registry: Registry) -> str:
    if operator.each:
        return "foreach.c"
    return "composite.c" if operator.recipe and not registry.is_outside else "operator.c"


def _with_kernels(registry: Registry) -> list[Operator]:
    return [operator for operator in registry.operators if not operator.callees]


def _checked_families(registry: Registry) -> list[Family]:
    names = {operator.kernel.family.name for operator in _with_kernels(registry)}
    return [registry.families[name] for name in sorted(names)]


def _checks(registry: Registry, build: Build) -> Iterator[Output]:
    checked = checked_operators(registry, build)
    yield Output("check", "all_checks.c", "all_checks.c", {"checked": checked})
    if not registry.is_outside:
        yield Output("criterion", "criterion_tests.c", "criterion_tests.c", {"checked": checked})
    if kernels := [operator.kernel for operator in checked if operator.recipe]:
        context = {"family": composites.FAMILY, "kernels": kernels, "functions": []}
        yield Output("check_header", "composite_reference.h", "reference.h", context)
    for operator in checked:
        yield Output("check", f"check_{operator.stem}.c", "check.c", {"op": operator})
    for family in _checked_families(registry):
        kernels, functions = _kernels(registry, family), _functions(registry, family)
        context = {"family": family, "kernels": kernels, "functions": functions}
        yield Output("check_header", f"{family.name}_reference.h", "reference.h", context)


def _families(registry: Registry) -> list[Family]:
    operators = _with_kernels(registry)
    needed = {name for op in operators for name in _needs(registry, op.kernel.family)}
    return [registry.families[name] for name in sorted(needed)]


def _needs(registry: Registry, family: Family) -> set[str]:
    """Its own name, and those of all that it uses, however indirectly."""
    needed: set[str] = set()
    waiting = [family.name]
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += registry.families[name].uses
    return needed


def _kernels(registry: Registry, family: Family) -> list[Kernel]:
    return [each for each in registry.kernels.values() if each.family is family and not each.mapped]


def _functions(registry: Registry, family: Family) -> list[Function]:
    mapped = (kernel.mapped for kernel in registry.kernels.values() if kernel.family is family)
    return [each.first for each in mapped if each and not each.choice]


def _function_instances(registry: Registry, family: Family, backend: str) -> Iterator[Output]:
    """One for each header and compute type in use. It has every function of that header that can
    compute in that type, so that it does not change with the registry."""
    in_use = {
        (function.serving(dtype).header, Variant.computing_in(function.compute(dtype)))
        for operator in registry.operators
        if operator.kernel.family is family and operator.kernel.mapped
        for function in operator.kernel.mapped.functions.values()
        for dtype in operator.dtypes[backend]
        if dtype.kind in function.kinds
    }
    for header, variant in sorted(in_use):
        functions = [
            function
            for function in _functions(registry, family)
            if function.header == header
            and variant.compute in [function.compute(dtype) for dtype in function.dtypes]
        ]
        stem = "_".join([family.name, *Path(header).with_suffix("").parts, variant.name])
        suffix = ".cu" if backend == "cuda" else ".c"
        source = f"{family.include_folder}/{header}"
        context = {"variant": variant, "source": source, "functions": functions}
        yield Output(backend, stem + suffix, f"functions{suffix}", context)


def _instances(registry: Registry, family: Family, backend: str) -> Iterator[Output]:
    for variant in sorted(_variants(registry, family, backend)):
        for source in map(Path, family.sources.get(backend, ())):
            stem = "_".join([family.folder.name, *source.with_suffix("").parts, variant.name])
            if backend == "cuda" and source.suffix != ".cu":
                stem += "_cuda"  # the CPU may compile the same file
            context = {"variant": variant, "source": f"{family.include_folder}/{source}"}
            yield Output(backend, stem + source.suffix, "instance.c", context)


def _variants(registry: Registry, family: Family, backend: str) -> set[Variant]:
    """Those for the dtypes of its own operators, and of the families that use it."""
    variants = (
        family.variant(dtype)
        for operator in _with_kernels(registry)
        for dtype in _dtypes_reaching(
            registry, family, operator.kernel.family, operator.dtypes[backend]
        )
    )
    return set(filter(None, variants))


def _dtypes_reaching(
    registry: Registry, family: Family, user: Family, dtypes: tuple[Dtype, ...]
) -> list[Dtype]:
    """Those that `family` must serve, where `user` serves `dtypes`."""
    reached: set[tuple[str, Dtype | None]] = set()
    waiting: list[tuple[str, Dtype | None]] = [(user.name, None)]
    while waiting:
        if (step := waiting.pop()) not in reached:
            reached.add(step)
            part = registry.families[step[0]]
            waiting += ((name, part.as_dtype or step[1]) for name in part.uses)
    fixed = (dtype for name, dtype in reached if name == family.name)
    return [each for dtype in fixed for each in ([dtype] if dtype and dtypes else dtypes)]
