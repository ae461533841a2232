"""The outline of a registry's file: a list in version 1, and a mapping in version 2."""

from dataclasses import dataclass, field
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from .diagnostics import Report
from .document import Document, Fields
from .dtype_rows import read_table
from .dtypes import BUILT_IN, DtypeTable
from .model import OWN_PREFIX

KEYS = ("version", "extends", "dtypes", "operators")
VERSION, SHIPPED_NAME = "2", "opweave"
_PACKAGE = Path(__file__).resolve().parent
# An installed package carries ops.yaml and the kernels.yaml files; a checkout has them further up.
BUILT_IN_ROOT = _PACKAGE if (_PACKAGE / "kernels").is_dir() else _PACKAGE.parent.parent
SHIPPED = BUILT_IN_ROOT / "ops.yaml"


@dataclass
class RegistryFile:
    document: Document
    entries: list[Node] = field(default_factory=list)
    amendments: list[Fields] = field(default_factory=list)  # entries whose `func` is a name alone
    dtypes: DtypeTable = BUILT_IN  # with its own rows
    base: "RegistryFile | None" = None  # what it extends

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.document.path, *(self.base.paths if self.base else ()))


def read_file(path: Path, report: Report, prefix: str = OWN_PREFIX) -> RegistryFile:
    document = Document(path, report)
    file, root = RegistryFile(document), document.root
    if root is None:
        return file
    if not isinstance(root, MappingNode) or not {*KEYS} & {*document.fields(root, "the registry")}:
        file.entries = document.items(root, "the registry")
        return file
    if not _has_known_version(document, root):
        return file
    fields = document.fields(root, "the registry", KEYS)
    if "extends" in fields:
        file.base = _read_base(document, fields["extends"].value, prefix)
        if file.base is None:
            return file
    elif "operators" not in fields:
        document.error(root, "the registry has neither 'operators' nor 'extends'")
    rows = _items(document, fields, "dtypes")
    if rows and prefix != OWN_PREFIX:
        message = "an outside registry has no dtypes of its own; they go in Opweave's -Dregistry"
        document.error(fields["dtypes"].key, message)
    file.dtypes = read_table(document, rows)
    if file.base:
        file.base.dtypes = file.dtypes  # the rows join the groups that its entries list
    for entry in _items(document, fields, "operators"):
        if _is_name_alone(entry_fields := document.fields(entry, "an entry")):
            file.amendments.append(entry_fields)
        else:
            file.entries.append(entry)
    return file


def _has_known_version(document: Document, root: Node) -> bool:
    """Nothing else in a file of another version can be judged."""
    fields = document.fields(root, "the registry")
    if "version" not in fields:
        document.error(root, f"a registry that is a mapping needs the line 'version: {VERSION}'")
        return False
    node = fields["version"].value
    version = document.text(node, "'version'")
    if version == "1":
        document.error(node, f"version 1 is a plain list; a mapping has 'version: {VERSION}'")
    elif version not in (None, VERSION):
        document.error(node, f"the version is '{version}', but this release reads 1 and {VERSION}")
    return version == VERSION


def _read_base(document: Document, node: Node, prefix: str) -> RegistryFile | None:
    name = document.text(node, "'extends'")
    if name is None:
        return None
    if name != SHIPPED_NAME:
        document.error(node, f"cannot extend '{name}'; only '{SHIPPED_NAME}' can be extended")
    elif prefix != OWN_PREFIX:
        document.error(node, "an outside registry is built beside Opweave, and cannot extend it")
    elif document.path.resolve() == SHIPPED:
        document.error(node, "this file is the shipped registry, so it cannot extend that")
    else:
        return read_file(SHIPPED, document.report)
    return None


def _items(document: Document, fields: Fields, key: str) -> list[Node]:
    """A key with nothing under it, as when its lines are commented out, is an empty list."""
    if key not in fields or document.is_null(fields[key].value):
        return []
    return document.items(fields[key].value, f"'{key}'")


def _is_name_alone(fields: Fields) -> bool:
    func = fields["func"].value if "func" in fields else None
    return isinstance(func, ScalarNode) and bool(func.value) and "(" not in func.value
