"""A YAML file read as nodes, so that every value keeps its place for error messages."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from .diagnostics import Diagnostic, Place, Report, unknown

MAX_BYTES = 4 << 20
MAX_NESTING = 32

_TAG = "tag:yaml.org,2002:"
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_TABBED_INDENT = re.compile(r"(?P<dash> *-)? *\t[ \t]*")
_NO_BREAK_SPACE = re.compile(r"[ -]*(\w+:)?\xa0")


class Field(NamedTuple):
    key: Node
    value: Node
    owner: Node  # the mapping it is written in, which may be a merged one


Fields = dict[str, Field]


def _first_excess(text: str) -> tuple[yaml.Event, str] | None:
    """libyaml's composer recurses without a limit, and an alias multiplies all later work."""
    size = 0  # in nodes and characters, with aliases written out
    sizes: dict[str | None, int] = {}  # of the anchors
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value)
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 1)
        if len(opened) > MAX_NESTING:
            return event, f"nested more than {MAX_NESTING} deep"
        if size > MAX_BYTES:
            return event, f"with its aliases written out, it is larger than {MAX_BYTES >> 20} MiB"
    return None


class Document:
    """Each accessor reports a node of the wrong form and returns an empty value for it."""

    def __init__(self, path: Path, report: Report) -> None:
        self.path = path
        self.report = report
        self._lines: list[str] = []
        self._shifts: dict[int, int] = {}  # columns gained on lines whose tabs were replaced
        self._merged: dict[int, Fields] = {}
        self.root = self._load()

    def place(self, node: Node, offset: int | None = None) -> Place:
        """Where a node starts, or where the character at `offset` of its text was written."""
        line, column = node.start_mark.line, node.start_mark.column
        column -= self._shifts.get(line, 0)
        if offset is None:
            return self._at(line, column)
        if isinstance(node, ScalarNode) and node.style in ("|", ">"):
            line, column = line + 1, 0
        # Quoting and folding change only what lies between the visible characters.
        found = self._at(line, column)
        written = self._characters(line, column, node)
        for character in "".join(node.value[: offset + 1].split()):
            found = next((self._at(*at) for each, at in written if each == character), found)
        return found

    def _characters(
        self, first_line: int, first_column: int, node: Node
    ) -> Iterator[tuple[str, tuple[int, int]]]:
        """From there to the node's end and no further, as a whole file may be one line."""
        for line in range(first_line, min(node.end_mark.line + 1, len(self._lines))):
            start = first_column if line == first_line else 0
            is_last = line == node.end_mark.line
            end = node.end_mark.column - self._shifts.get(line, 0) if is_last else None
            for column, character in enumerate(self._lines[line][start:end], start):
                yield character, (line, column)

    def error(self, node: Node, message: str, offset: int | None = None) -> None:
        self.report.error(self.place(node, offset), message)

    def items(self, node: Node, what: str) -> list[Node]:
        if isinstance(node, SequenceNode):
            return list(node.value)
        self.error(node, f"{what} must be a list")
        return []

    def text(self, node: Node, what: str) -> str | None:
        if isinstance(node, ScalarNode) and "\0" in node.value:
            self.error(node, f"{what} must not hold a NUL character")
            return None
        if isinstance(node, ScalarNode) and not self.is_null(node):
            return str(node.value)
        hint = "; quote it if it holds ': '" if isinstance(node, MappingNode) else ""
        self.error(node, f"{what} must be text{hint}")
        return None

    def word(self, node: Node, what: str, known: Collection[str]) -> str | None:
        word = self.text(node, f"a {what}")
        if word is None or word in known:
            return word
        self.error(node, unknown(what, word, known))
        return None

    def optional_word(
        self, fields: Fields, key: str, what: str, known: Collection[str]
    ) -> str | None:
        return self.word(fields[key].value, what, known) if key in fields else None

    def words(
        self, fields: Fields, key: str, what: str, known: Collection[str] | None = None
    ) -> tuple[str, ...]:
        """The list under a key, which may be absent."""
        nodes = self.items(fields[key].value, f"'{key}'") if key in fields else []
        words = (
            self.text(node, f"a {what}") if known is None else self.word(node, what, known)
            for node in nodes
        )
        return tuple(filter(None, words))

    @staticmethod
    def is_null(node: Node) -> bool:
        return bool(node.tag == _TAG + "null")

    @staticmethod
    def is_boolean(node: Node) -> bool:
        return node.tag == _TAG + "bool" and str(node.value).lower() in yaml.SafeLoader.bool_values

    def boolean(self, node: Node, what: str) -> bool | None:
        spellings = yaml.SafeLoader.bool_values
        if self.is_boolean(node):
            return spellings[node.value.lower()]
        found = f", not '{node.value}'" if isinstance(node, ScalarNode) and node.value else ""
        if isinstance(node, ScalarNode) and node.value.lower() in spellings:
            found = ", without quotes"
        self.error(node, f"{what} must be true or false{found}")
        return None

    def integer(self, node: Node, what: str, allowed: range) -> int | None:
        text = node.value if isinstance(node, ScalarNode) else ""
        is_number = re.fullmatch(r"0|[1-9][0-9]{0,8}|0x[0-9a-fA-F]{1,8}", text)
        if is_number and int(text, 0) in allowed:
            return int(text, 0)
        found = f", not '{text}'" if text else ""
        self.error(node, f"{what} must be a whole number from {allowed[0]} to {allowed[-1]}{found}")
        return None

    def flag(self, fields: Fields, key: str) -> bool:
        """False where the key is absent."""
        return key in fields and bool(self.boolean(fields[key].value, f"'{key}'"))

    def fields(self, node: Node, what: str, known: Collection[str] | None = None) -> Fields:
        """A mapping's keys, merged ones first so that its own come later and win."""
        fields = self._merge(node, what, depth=0)
        for name, field in fields.items():
            if known is not None and name not in known:
                self.error(field.key, unknown("key", name, known))
        return {name: field for name, field in fields.items() if known is None or name in known}

    def _merge(self, node: Node, what: str, depth: int) -> Fields:
        if not isinstance(node, MappingNode):
            self.error(node, f"{what} must be a mapping of keys to values")
            return {}
        if id(node) in self._merged:
            return self._merged[id(node)]
        if depth > MAX_NESTING:
            self.error(node, f"merges are nested more than {MAX_NESTING} deep")
            return {}
        self._merged[id(node)] = {}  # a mapping may merge itself
        inherited: Fields = {}
        own: Fields = {}
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                for parent in reversed(value.value if isinstance(value, SequenceNode) else [value]):
                    inherited |= self._merge(parent, "what '<<' merges", depth + 1)
            elif (name := self.text(key, "a key")) in own:
                first = self.place(own[str(name)].key).line
                self.error(key, f"repeated key '{name}' (first on line {first})")
            elif name is not None:
                own[name] = Field(key, value, node)
        merged = {name: field for name, field in inherited.items() if name not in own} | own
        self._merged[id(node)] = merged
        return merged

    def _at(self, line: int, column: int) -> Place:
        text = self._lines[line] if line < len(self._lines) else ""
        return Place(str(self.path), line + 1, column + 1, text)

    def _load(self) -> Node | None:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                self.report.error(self._at(0, 0), f"the file is larger than {MAX_BYTES >> 20} MiB")
                return None
            text = self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            self.report.error(self._at(0, 0), f"cannot read the file: {error.strerror}")
            return None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start)
            self.report.error(self._at(line, 0), "the file is not UTF-8; save it as UTF-8")
            return None
        self._lines = _LINE_BREAK.split(text)
        try:
            return self._compose(text)
        except yaml.YAMLError as error:
            syntax = self._syntax_error(error, text)
        # Where blanks that look like spaces are to blame, the rest can still be checked.
        mended, errors = self._mend_blanks()
        try:
            root = self._compose(mended)
        except yaml.YAMLError:
            root = None
            if all(error.place.line != syntax.place.line for error in errors):
                errors = [syntax]
        for blamed in errors:
            self.report.error(blamed.place, blamed.message)
        return root

    def _compose(self, text: str) -> Node | None:
        if excess := _first_excess(text):
            event, message = excess
            mark = event.start_mark
            self.report.error(self._at(*((mark.line, mark.column) if mark else (0, 0))), message)
            return None
        root: Node | None = yaml.compose(text, yaml.CSafeLoader)
        if root is None:
            self.report.error(self._at(0, 0), "the file is empty")
        return root

    def _mend_blanks(self) -> tuple[str, list[Diagnostic]]:
        """The text with spaces for the tabs and no-break spaces that YAML refuses, and those."""
        lines, errors = list(self._lines), []
        for number, line in enumerate(lines):
            if _NO_BREAK_SPACE.match(line):
                place = self._at(number, line.index("\xa0"))
                errors.append(Diagnostic(place, "a no-break space; use a plain one"))
                lines[number] = line.replace("\xa0", " ")
            elif indent := _TABBED_INDENT.match(line):
                place = self._at(number, line.index("\t"))
                errors.append(Diagnostic(place, "a tab; indent with spaces"))
                lines[number] = f"{indent['dash'] or ' '} {line[indent.end() :]}"
                self._shifts[number] = len(lines[number]) - len(line)
        return "\n".join(lines), errors

    def _syntax_error(self, error: yaml.YAMLError, text: str) -> Diagnostic:
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            place = self._at(error.problem_mark.line, error.problem_mark.column)
            message = str(error.problem)
            if error.context and error.context_mark:
                message += f" ({error.context}, line {error.context_mark.line + 1})"
        else:
            before = text.encode()[: getattr(error, "position", 0)].decode(errors="ignore")
            lines = _LINE_BREAK.split(before)
            place = self._at(len(lines) - 1, len(lines[-1]))
            message = str(getattr(error, "reason", error))
        return Diagnostic(place, f"not valid YAML: {message}")
