"""Formats text for `fmt` and for generated code. Its input must be valid native syntax."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import add, attrgetter

from msgspec import Struct

from iac_core.hcl.write.rewrites import rewrite
from iac_core.hcl.write.spacing import plan_line
from iac_core.hcl.write.tokens import Tokens, tokenise
from iac_core.values.text import graphemes

INDENT = "  "
_LINE = re.compile(r"[^\n#]*+[\n#]|.+")
_TEXT_BOUNDARY = re.compile(r'(^ *"|[$%])')
"""OpenTofu counts a combining mark after one of these as a character of its own."""


def format_file(text: str) -> str:
    """Lays out a whole file and rewrites its outdated forms, as `tofu fmt` does."""
    code = text.removeprefix("\ufeff").rstrip(" \t")
    tokens = tokenise(code)
    blanks = text[len(text.rstrip(" \t")) :] if code else " " * len(text.encode())
    # Blanks at the very end belong to a comment if there is one, and otherwise become spaces.
    in_comment = tokens.kinds.endswith("#") and not code.endswith("\n")
    return _laid_out(rewrite(tokens)) + (blanks if in_comment else " " * len(blanks))


def lay_out(text: str) -> str:
    """Indents, spaces and aligns a body or an expression. No token changes."""
    return _laid_out(tokenise(text.rstrip(" \t")))


class _Line(Struct, gc=False):
    """`pieces` are the line's tokens, each with the spaces that come before it."""

    kinds: str
    pieces: list[str]
    equals: int
    comment: int


def _laid_out(tokens: Tokens) -> str:
    lines = list(_indented(tokens))
    _align(lines, attrgetter("equals"))
    _align(lines, attrgetter("comment"))
    return "".join(["".join(line.pieces) for line in lines])


def _indented(tokens: Tokens) -> Iterator[_Line]:
    """Indents lines. One that opens brackets indents by a step, until they are all closed."""
    steps: list[int] = []
    texts, end = tokens.texts, 0
    for kinds in _LINE.findall(tokens.kinds):
        opens, equals, comment, gaps = plan_line(kinds)
        start, end = end, end + len(kinds)
        pieces = list(map(add, gaps, texts[start:end]))
        while opens < 0 and steps:
            opens += steps.pop()
            if opens > 0:
                steps.append(opens)
                opens = 0
        if steps and kinds != "\n":
            pieces[0] = INDENT * len(steps) + pieces[0]
        if opens > 0:
            steps.append(opens)
        yield _Line(kinds, pieces, equals, comment)


def _align(lines: list[_Line], index_of: "attrgetter[int]") -> None:
    """Puts one token of each line in the same column as that of the neighbouring lines."""
    for has_column, group in groupby(lines, lambda line: index_of(line) > 0):
        if has_column and len(neighbours := list(group)) > 1:
            widths = [_width(line, index_of(line)) for line in neighbours]
            column = max(widths)
            for line, width in zip(neighbours, widths, strict=True):
                index = index_of(line)
                line.pieces[index] = " " * (column - width) + line.pieces[index]


def _width(line: _Line, count: int) -> int:
    """Counts the characters of a line's first tokens. No character spans two tokens."""
    pieces = line.pieces[:count]
    text = "".join(pieces)
    if text.isascii():
        return len(text) - text.count("\r\n")
    parts: list[str] = []
    for kind, piece in zip(line.kinds, pieces, strict=False):
        parts += _TEXT_BOUNDARY.split(piece) if kind in "st" else [piece]
    return sum(len(graphemes(part)) for part in parts)
