"""Which files a registry gives rise to, and which hand-written sources it needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .model import BACKENDS, Family, Registry, Variant, backend_of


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
    yield Output("public_header", "opweave_dtypes.h", "opweave_dtypes.h")
    yield Output("public_header", "opweave_ops.h", "opweave_ops.h")
    yield Output("header", "dtype_table.h", "dtype_table.h")
    yield Output("shared", "registry.c", "registry.c")
    yield Output("doc", "operators.md", "operators.md")
    for operator in registry.operators:
        yield Output("shared", f"op_{operator.stem}.c", "operator.c", {"op": operator})
    for family in _families(registry):
        kernels = [kernel for kernel in registry.kernels.values() if kernel.family is family]
        if kernels:
            context = {"family": family, "kernels": kernels}
            yield Output("header", f"{family.name}_kernels.h", "kernels.h", context)
        for backend in build.backends:
            yield from _instances(registry, family, backend)
    if build.references:
        yield from _checks(registry)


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
            paths = {folder / "reference.c", folder / "samples.c", *folder.glob("*.c")}
            yield from (("reference", path) for path in sorted(paths))


def _checked_families(registry: Registry) -> list[Family]:
    names = {operator.kernel.family.name for operator in registry.operators}
    return [registry.families[name] for name in sorted(names)]


def _checks(registry: Registry) -> Iterator[Output]:
    yield Output("check", "all_checks.c", "all_checks.c")
    yield Output("criterion", "criterion_tests.c", "criterion_tests.c")
    for operator in registry.operators:
        yield Output("check", f"check_{operator.stem}.c", "check.c", {"op": operator})
    for family in _checked_families(registry):
        kernels = [kernel for kernel in registry.kernels.values() if kernel.family is family]
        context = {"family": family, "kernels": kernels}
        yield Output("check_header", f"{family.name}_reference.h", "reference.h", context)


def _families(registry: Registry) -> list[Family]:
    needed: set[str] = set()
    waiting = [operator.kernel.family.name for operator in registry.operators]
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += registry.families[name].uses
    return [registry.families[name] for name in sorted(needed)]


def _instances(registry: Registry, family: Family, backend: str) -> Iterator[Output]:
    for variant in sorted(_variants(registry, family, backend)):
        for source in map(Path, family.sources.get(backend, ())):
            stem = "_".join([family.name, *source.with_suffix("").parts, variant.name])
            if backend == "cuda" and source.suffix == ".c":
                stem += "_cuda"  # the CPU may compile the same file
            context = {"variant": variant, "source": f"kernels/{family.name}/{source}"}
            yield Output(backend, stem + source.suffix, "instance.c", context)


def _variants(registry: Registry, family: Family, backend: str) -> set[Variant]:
    """Those for the dtypes of its own operators, and of the families that use it."""
    variants = (
        family.variant(dtype)
        for operator in registry.operators
        if family.name in (operator.kernel.family.name, *operator.kernel.family.uses)
        for dtype in operator.dtypes[backend]
    )
    return set(filter(None, variants))
