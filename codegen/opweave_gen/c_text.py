"""Spelling text, names and lists in C."""

import re
import textwrap
from collections.abc import Iterable

WIDTH = 100

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl complex
    concept const constexpr continue decltype default delete do double else enum errno explicit
    export extern false float for friend goto if inline int linux long mutable namespace new
    noexcept not not_eq nullptr operator or or_eq private protected public register requires
    restrict return short signed sizeof static static_assert struct switch template this throw true
    try typedef typeid typename typeof union unix unsigned using virtual void volatile while xor
    xor_eq int64_t size_t I NULL
"""
_TAKEN = frozenset(_KEYWORDS.split())
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n"}


def identifier(name: str) -> str:
    """A name that neither C nor C++ has another use for."""
    return name + "_" if name in _TAKEN or name.lower().startswith(("ow_", "owk_")) else name


def string(text: str) -> str:
    escaped = "".join(
        _ESCAPES.get(chr(byte), chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
        for byte in text.encode()
    )
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", escaped) + '"'  # "??" may start a trigraph


def comment(*paragraphs: str) -> str:
    """A doc comment, in which no text can end the comment, open another or join two lines."""
    lines = ["/**"]
    for paragraph in re.split(r"\n\s*\n", "\n\n".join(filter(None, paragraphs)).strip()):
        visible = "".join(c if c.isprintable() else " " for c in paragraph)
        safe = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", visible)
        lines += textwrap.wrap(safe, WIDTH, initial_indent=" * ", subsequent_indent=" * ")
        lines.append(" *")
    return "\n".join([*lines[:-1], " */"])


def wrapped(items: Iterable[str], opening: str, closing: str) -> str:
    """Items between `opening` and `closing`, continued under the first where a line is full."""
    items = list(items)
    lines = [opening]
    for number, item in enumerate(items, 1):
        piece = item + ("," if number < len(items) else closing)
        if number == 1:
            lines[-1] += piece
        elif len(lines[-1]) + 1 + len(piece) <= WIDTH:
            lines[-1] += " " + piece
        else:
            lines.append(" " * len(opening) + piece)
    return "\n".join(lines) if items else opening + closing
