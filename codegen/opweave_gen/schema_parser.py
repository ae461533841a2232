"""A recursive-descent parser for ATen's schema grammar.

schema   = [name "::"] name ["." name] "(" [argument {"," argument}] ")" "->" results
argument = "*" | type name ["=" literal]
results  = result | "(" [result {"," result}] ")"
result   = type [name]
type     = name ["(" alias ")"] ["?"] ["[" [integer] "]" ["?"]]
alias    = name {"|" name} ["!"] ["->" ("*" | name {"|" name})]
literal  = number | string | name | "[" [literal {"," literal}] "]"
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, NoReturn

from .diagnostics import unknown
from .schema import BASE_TYPES, Argument, Default, Literal, Schema, Symbol, Type

_TOKEN = re.compile(
    r"""(?P<name>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<number>-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
      | (?P<mark>->|::|\S)""",
    re.VERBOSE,
)
_KEYWORDS: dict[str, Literal] = {"None": None, "True": True, "False": False}
_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_MAX_DIGITS = 400


class Problem(NamedTuple):
    offset: int
    message: str


class SchemaError(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("; ".join(problem.message for problem in problems))
        self.problems = problems


class _Token(NamedTuple):
    kind: str
    text: str
    offset: int


def parse_schema(text: str, problems: list[Problem] | None = None) -> Schema:
    """Parses a signature, or raises SchemaError.

    Given a list, problems that do not stop the parse are added to it and not raised.
    """
    parser = _Parser(text)
    schema = parser.schema()
    if problems is not None:
        problems += parser.problems
    elif parser.problems:
        raise SchemaError(parser.problems)
    return schema


def _on_one_line(token: str) -> str:
    """A line break within a string becomes its escape, which has the same value."""
    escapes = {_ESCAPES[letter]: "\\" + letter for letter in "nrvf"}
    return re.sub(r"(?s)\\?(.)", lambda match: escapes.get(match[1], match[0]), token)


class _Parser:
    def __init__(self, text: str) -> None:
        self.problems: list[Problem] = []
        self._text = text
        self._tokens = [_Token(str(m.lastgroup), m[0], m.start()) for m in _TOKEN.finditer(text)]
        self._tokens.append(_Token("end", "", len(text)))
        self._position = 0

    def schema(self) -> Schema:
        name = self._name()
        overload = self._take("name", "an overload name") if self._accept(".") else ""
        self._expect("(")
        arguments = tuple(self._arguments())
        self._expect("->")
        if self._accept("("):
            results = tuple(self._result() for _ in self._until(")"))
        else:
            results = (self._result(),)
        self._take("end", "the end of the signature")
        self._check_names(arguments, "argument")
        self._check_names(results, "result")
        return Schema(name, overload, arguments, results)

    def _name(self) -> str:
        """With its namespace. A name that has none is in ATen's."""
        offset = self._next.offset
        name = self._take("name", "the operator's name")
        if not self._accept("::"):
            return name
        if name == "opweave":
            self.problems.append(Problem(offset, "the namespace 'opweave' is Opweave's own"))
        return f"{name}::" * (name != "aten") + self._take("name", "the operator's name")

    def _arguments(self) -> Iterator[Argument]:
        keyword_only = False
        for _ in self._until(")"):
            if not keyword_only and self._accept("*"):
                keyword_only = True
                self._expect(",")
            argument = self._result()
            if not argument.name:
                self._fail("the argument's name")
            default = self._default() if self._accept("=") else None
            yield replace(argument, default=default, keyword_only=keyword_only)

    def _result(self) -> Argument:
        offset = self._next.offset
        type_ = self._type()
        name_offset = self._next.offset
        name = self._take("name", "a name") if self._next.kind == "name" else ""
        return Argument(type_, name, offset=offset, name_offset=name_offset)

    def _type(self) -> Type:
        offset = self._next.offset
        base = self._take("name", "a type")
        if base not in BASE_TYPES:
            self.problems.append(Problem(offset, unknown("type", base, BASE_TYPES)))
        alias = self._alias() if self._accept("(") else None
        optional = self._accept("?")
        if not self._accept("["):
            return Type(base, alias, optional)
        length = None
        if re.fullmatch("[1-9][0-9]{0,8}", self._next.text):
            length = int(self._take("number", "a length"))
        self._expect("]")
        return Type(base, alias, self._accept("?"), True, length, optional_items=optional)

    def _alias(self) -> str:
        def names() -> str:
            found = [self._take("name", "an alias name")]
            while self._accept("|"):
                found.append(self._take("name", "an alias name"))
            return "|".join(found)

        alias = names() + "!" * self._accept("!")
        if self._accept("->"):
            alias += " -> " + ("*" if self._accept("*") else names())
        self._expect(")")
        return alias

    def _default(self) -> Default:
        first = self._position
        value: Literal
        if self._accept("["):
            value = tuple(self._literal() for _ in self._until("]"))
        else:
            value = self._literal()
        # The text is kept as written, since ATen has both [0,1] and [0, 1], 1e-5 and 1e-05.
        tokens = self._tokens[first : self._position]
        text = _on_one_line(tokens[0].text)
        for before, token in itertools.pairwise(tokens):
            gap = self._text[before.offset + len(before.text) : token.offset]
            text += (" " if gap.strip(" ") else gap) + _on_one_line(token.text)
        return Default(value, text, tokens[0].offset)

    def _literal(self) -> Literal:
        kind, text, _ = self._next
        if kind not in ("name", "number", "string") or (kind == "number" and text[_MAX_DIGITS:]):
            self._fail("a default value")
        self._position += 1
        if kind == "name":
            return _KEYWORDS.get(text, Symbol(text))
        if kind == "string":
            return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])
        return int(text) if text.lstrip("-").isdigit() else float(text)

    def _check_names(self, arguments: tuple[Argument, ...], what: str) -> None:
        seen = set()
        for argument in arguments:
            if argument.name and argument.name in seen:
                message = f"repeated {what} '{argument.name}'"
                self.problems.append(Problem(argument.name_offset, message))
            seen.add(argument.name)

    def _until(self, closer: str) -> Iterator[None]:
        """Yields once for each item of a comma-separated list."""
        if self._accept(closer):
            return
        yield
        while not self._accept(closer):
            if not self._accept(","):
                self._fail(f"',' or '{closer}'")
            yield

    @property
    def _next(self) -> _Token:
        return self._tokens[self._position]

    def _accept(self, mark: str) -> bool:
        found = self._next.text == mark
        self._position += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._accept(mark):
            self._fail(f"'{mark}'")

    def _take(self, kind: str, what: str) -> str:
        token = self._next
        if token.kind != kind:
            self._fail(what)
        self._position += 1
        return token.text

    def _fail(self, expected: str) -> NoReturn:
        found = f"'{self._next.text}'" if self._next.text else "the end of the signature"
        problem = Problem(self._next.offset, f"expected {expected}, found {found}")
        raise SchemaError([*self.problems, problem])
