"""Builds a template's tree from its flat pieces: strips, unindents, and pairs up directives."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from iac_core.diagnostics import Range, error
from iac_core.hcl.nodes import (
    Conditional,
    Expression,
    For,
    Group,
    Join,
    Literal,
    Template,
    span,
)
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep
from iac_core.hcl.syntax.tokens import Token
from iac_core.values.text import WHITE_SPACE, graphemes, normalise


class Loop(Struct, frozen=True):
    """Represents the start of a `for` expression or directive."""

    key_name: str | None
    value_name: str
    collection: Expression


class Insertion(Struct, frozen=True):
    """Represents an interpolation, which has no keyword, or a directive."""

    opener: Token
    closer: Token
    keyword: str
    subject: Expression | Loop | None

    @property
    def range(self) -> Range:
        return span(self.opener.range, self.closer.range)


Piece = Token | Insertion


class _Open(Struct):
    """Represents a directive whose end has not been reached."""

    start: Insertion
    branches: list[list[Expression]]


def build_template(pieces: Sequence[Piece], range: Range, *, unindent: bool) -> Expression:
    match pieces:
        case [Insertion(keyword="", subject=Expression() as only)]:
            return Group(range, only)
    _strip(pieces)
    if unindent:
        _unindent(pieces)
    parts = _nest(pieces)
    match parts:
        case [Literal(value=text)] if isinstance(pieces[0], Token):
            return Literal(range, text)
    return _template(parts, range)


def _strip(pieces: Sequence[Piece]) -> None:
    for left, right in pairwise(pieces):
        if isinstance(left, Token):
            if isinstance(right, Insertion) and right.opener.text.endswith("~"):
                left.text = left.text.rstrip(WHITE_SPACE)
        elif isinstance(right, Token) and left.closer.text.startswith("~"):
            right.text = right.text.lstrip(WHITE_SPACE)


def _unindent(pieces: Sequence[Piece]) -> None:
    """Removes the indent that all lines share. Blank lines neither count nor change."""
    starts = [*pieces[:1]]
    starts += (b for a, b in pairwise(pieces) if isinstance(a, Token) and a.text.endswith("\n"))
    lines = [start for start in starts if isinstance(start, Token)]
    if len(lines) < len(starts):
        return
    lines = [line for line in lines if line.text.strip(WHITE_SPACE) or line.text[-1:] != "\n"]
    indent = min((len(line.text) - len(line.text.lstrip(WHITE_SPACE)) for line in lines), default=0)
    for line in lines:
        text = line.text
        line.text = text[indent:] if text.isascii() else "".join(graphemes(text)[indent:])


def _nest(pieces: Sequence[Piece]) -> list[Expression]:
    top: list[Expression] = []
    unfinished: list[_Open] = []
    for piece in _meld(pieces):
        if isinstance(piece, Literal):
            part: Expression = piece
        elif not piece.keyword and isinstance(piece.subject, Expression):
            part = piece.subject
        elif finished := _directive(piece, unfinished):
            part = finished
        else:
            continue
        (unfinished[-1].branches[-1] if unfinished else top).append(part)
    if unfinished:
        start = unfinished[-1].start
        detail = f"This directive has no matching %{{ end{start.keyword} }}."
        raise error("Unclosed template directive", detail, start.range)
    return top


def _meld(pieces: Sequence[Piece]) -> list[Literal | Insertion]:
    melded: list[Literal | Insertion] = []
    for _, group in groupby(pieces, type):
        run = list(group)
        if texts := [piece.text for piece in run if isinstance(piece, Token)]:
            melded.append(Literal(span(run[0].range, run[-1].range), normalise("".join(texts))))
        else:
            melded += (piece for piece in run if isinstance(piece, Insertion))
    return melded


def _directive(directive: Insertion, unfinished: list[_Open]) -> Expression | None:
    """Returns the expression that the directive completes, if it ends one."""
    if directive.subject is not None:
        if len(unfinished) >= MAX_NESTING:
            raise too_deep(directive.range)
        unfinished.append(_Open(directive, [[]]))
        return None
    if not unfinished:
        detail = f"This {directive.keyword} has no directive before it to belong to."
        raise error("Unexpected template directive", detail, directive.range)
    start, branches = unfinished[-1].start, unfinished[-1].branches
    if directive.keyword == "else" and start.keyword == "if" and len(branches) == 1:
        branches.append([])
        return None
    if directive.keyword != f"end{start.keyword}":
        detail = (
            f"The {start.keyword} on line {start.range.line} needs its end{start.keyword} first."
        )
        raise error("Unexpected template directive", detail, directive.range)
    unfinished.pop()
    range = span(start.range, directive.range)
    first, second, *_ = (_template(parts, range) for parts in (*branches, []))
    if isinstance(loop := start.subject, Loop):
        return Join(range, For(range, loop.key_name, loop.value_name, loop.collection, None, first))
    assert loop is not None
    return Conditional(range, loop, first, second)


def _template(parts: list[Expression], range: Range) -> Expression:
    return Template(range, tuple(parts)) if parts else Literal(range, "")
