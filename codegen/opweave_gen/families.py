"""Reads each family's kernels.yaml: what its kernels can serve, and from which sources."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from yaml import Node

from . import function_lines
from .diagnostics import Report
from .document import Document, Field, Fields
from .dtypes import BY_NAME, KINDS
from .functions import ENGINE, Pointwise
from .model import BACKENDS, BUILT_IN_PROMOTIONS, PROMOTIONS, SPECIALISATIONS, Family, Kernel
from .schema import Schema
from .signatures import read_signature

_LIBRARY = "lib"
_TRAITS = ("shape_only", "pointwise", "crosses_devices")
# A family's value of one of these is its kernels' default.
_SHARED_KEYS = ("kinds", "backends", "promotion", *_TRAITS)
_FAMILY_KEYS = (
    "specialised_on",
    "sources",
    "uses",
    "kernels",
    "functions",
    *_SHARED_KEYS,
    *function_lines.SHARED_KEYS,
)
_PART_KEYS = ("specialised_on", "sources", "uses", "as_dtype")
_KERNEL_KEYS = ("signature", "promotes", *_SHARED_KEYS)
_BUILT_IN_KERNEL_KEYS = (*_KERNEL_KEYS, "takes_numbers")


@dataclass
class Catalogue:
    families: dict[str, Family] = field(default_factory=dict)
    kernels: dict[str, Kernel] = field(default_factory=dict)
    broken: set[str] = field(default_factory=set)  # kernels whose errors are already reported
    files: list[Path] = field(default_factory=list)
    is_outside: bool = False


def read_catalogue(roots: Sequence[Path], report: Report, is_outside: bool = False) -> Catalogue:
    """Of two families with one name, that under the earlier root is taken.

    Opweave's own families are in `ops/`, and the parts that they share in `lib/`.
    """
    patterns = ["*/kernels.yaml"] if is_outside else ["*/kernels.yaml", "ops/*/kernels.yaml"]
    paths = {
        path.parent.name: (root, path)
        for root in reversed(roots)
        for pattern in patterns
        for path in root.glob(pattern)
    }
    catalogue = Catalogue(is_outside=is_outside)
    if not is_outside and _LIBRARY in paths:
        _add_parts(catalogue, *paths.pop(_LIBRARY), report)
    names = [*catalogue.families, *paths]
    for name, (root, path) in sorted(paths.items()):
        catalogue.files.append(path)
        document = Document(path, report)
        if document.root is None:
            continue
        fields = document.fields(document.root, "kernels.yaml", _FAMILY_KEYS)
        family = _family(document, fields, name, root, names)
        if "functions" in fields and not is_outside:  # the kit has an engine of its own
            family = replace(family, uses=(*family.uses, ENGINE))
        catalogue.families[name] = family
        if "kernels" in fields:
            shared = {key: fields[key] for key in _SHARED_KEYS if key in fields}
            for entry in document.fields(fields["kernels"].value, "'kernels'").values():
                _add_kernel(catalogue, document, family, shared, entry)
        if "functions" in fields:
            for key, pointwise in function_lines.read_functions(document, fields, is_outside):
                _add_function(catalogue, document, family, key, pointwise)
    return catalogue


def _add_parts(catalogue: Catalogue, root: Path, path: Path, report: Report) -> None:
    catalogue.files.append(path)
    document = Document(path, report)
    parts = document.fields(document.root, "kernels.yaml") if document.root else {}
    names = [f"{_LIBRARY}/{name}" for name in parts]
    for name, part in zip(names, parts.values(), strict=True):
        fields = document.fields(part.value, "a part", _PART_KEYS)
        catalogue.families[name] = _family(document, fields, name, root, names)


def _family(
    document: Document, fields: Fields, name: str, root: Path, names: Collection[str]
) -> Family:
    folder = document.path.parent
    specialised_on = document.optional_word(
        fields, "specialised_on", "specialisation", SPECIALISATIONS
    )
    sources = {}
    if "sources" in fields:
        lists = document.fields(fields["sources"].value, "'sources'", ("shared", *BACKENDS))
        sources = {role: document.words(lists, role, "source file") for role in lists}
    uses = document.words(fields, "uses", "family", names)
    include_folder = folder.relative_to(root.parent).as_posix()
    as_dtype = BY_NAME.get(document.optional_word(fields, "as_dtype", "dtype", BY_NAME) or "")
    specialised_on = specialised_on or "nothing"
    return Family(name, folder, include_folder, specialised_on, sources, uses, as_dtype)


def _add_kernel(
    catalogue: Catalogue, document: Document, family: Family, shared: Fields, entry: Field
) -> None:
    name = entry.key.value
    catalogue.broken.add(f"{family.name}/{name}")
    keys = _KERNEL_KEYS if catalogue.is_outside else _BUILT_IN_KERNEL_KEYS
    fields = shared | document.fields(entry.value, "a kernel", keys)
    if not _is_name(document, entry.key):
        return
    if "signature" not in fields:
        document.error(entry.key, f"kernel '{name}' has no 'signature'")
        return
    signature, is_sound = read_signature(document, fields["signature"].value, name)
    if signature is None or not is_sound:
        return
    if signature.name != name:
        message = "a kernel's signature has no name, and starts at its '('"
        document.error(fields["signature"].value, message)
        return
    for result in signature.results:
        if catalogue.is_outside and result.type.meaning in ("ScalarType", "Device"):
            message = f"an outside kernel cannot give a '{result.type}'"
            document.error(fields["signature"].value, message, result.offset - len(name))
    traits = {key: document.flag(fields, key) for key in _TRAITS}
    with_sources = tuple(backend for backend in BACKENDS if backend in family.sources)
    backends = document.words(fields, "backends", "backend", BACKENDS) or (
        BACKENDS if traits["shape_only"] else with_sources
    )
    kinds = document.words(fields, "kinds", "kind", KINDS) or KINDS
    operands = [
        argument.name
        for argument in signature.arguments
        if argument.type.meaning == "Tensor" or str(argument.type) in ("Scalar", "Scalar?")
    ]
    promotes = document.words(fields, "promotes", "tensor or scalar argument", operands)
    promotions = PROMOTIONS if catalogue.is_outside else BUILT_IN_PROMOTIONS
    promotion = document.optional_word(fields, "promotion", "promotion", promotions)
    takes_numbers = document.flag(fields, "takes_numbers")
    if takes_numbers and not traits["crosses_devices"]:
        document.error(entry.key, f"kernel '{name}' takes numbers, so it needs 'crosses_devices'")
    kernel = Kernel(
        family,
        signature,
        kinds,
        backends,
        promotes,
        promotion or PROMOTIONS[0],
        shape_only=traits["shape_only"],
        pointwise=traits["pointwise"],
        crosses_devices=traits["crosses_devices"],
        takes_numbers=takes_numbers,
    )
    _enter(catalogue, document, entry.key, kernel)


def _add_function(
    catalogue: Catalogue, document: Document, family: Family, key: Node, mapped: Pointwise | None
) -> None:
    catalogue.broken.add(f"{family.name}/{key.value}")
    if not _is_name(document, key) or mapped is None:
        return
    first = mapped.first
    kernel = Kernel(
        family,
        Schema(key.value, "", (), ()),
        kinds=mapped.kinds(in_place=False),
        backends=BACKENDS,
        promotes=first.operands if len(first.arrays) > 1 else (),
        promotion="comparison" if first.scalars in ("compare", "truth") else "arithmetic",
        shape_only=False,
        pointwise=True,
        crosses_devices=False,
        mapped=mapped,
        takes_numbers=first.takes_numbers,
    )
    _enter(catalogue, document, key, kernel)


def _is_name(document: Document, key: Node) -> bool:
    if re.fullmatch(r"[A-Za-z_]\w*", key.value, re.ASCII):
        return True
    document.error(key, f"kernel name '{key.value}' must be letters, digits and underscores")
    return False


def _enter(catalogue: Catalogue, document: Document, key: Node, kernel: Kernel) -> None:
    for other in catalogue.kernels.values():
        if other.name == kernel.name:
            document.error(key, f"kernel name '{kernel.name}' is taken by '{other.path}'")
    catalogue.kernels[kernel.path] = kernel
    catalogue.broken.remove(kernel.path)
