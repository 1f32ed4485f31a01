"""This module finds the words in which two pieces of redacted text differ."""

import re
from bisect import bisect_left
from typing import TypeAlias

from iac_tui.present.diff.matching import common, gaps
from iac_tui.present.diff.redaction import STAND_IN, masked_spans
from iac_tui.present.diff.rows import Edit
from iac_tui.present.text.lines import Line, Role, Span

Pieces: TypeAlias = list[tuple[str, bool]]
"""Each piece has its text, and says whether it is part of the change."""

LONG = 400
"""A piece with more characters than this is shortened until the reader unfolds it."""

_WORD = rf"(?s){STAND_IN.pattern}|[^\W_]+|."
_MOST_TO_MATCH = 20_000
_MARGIN = 64
_HIGHLIGHTS = {Edit.REMOVED: Role.REMOVED_WORD, Edit.ADDED: Role.ADDED_WORD}


def only_whitespace_differs(old: str, new: str) -> bool:
    return "".join(old.split()) == "".join(new.split())


def changed_words(old: str, new: str) -> tuple[Pieces, Pieces]:
    """Texts with little in common come back whole: picking out the rest would only be noise."""
    shortest = min(len(old), len(new))
    start, end = _same_ends(old, new, shortest) if shortest > _MARGIN else (0, 0)
    middles = old[start : len(old) - end], new[start : len(new) - end]
    a, b = ([text] if len(text) > _MOST_TO_MATCH else re.findall(_WORD, text) for text in middles)
    pairs = common(a, b)
    shared = start + end + sum(len(a[i]) for i, _ in pairs)
    if shared * 3 < shortest and not only_whitespace_differs(old, new):
        return [(old, old.isspace())], [(new, new.isspace())]
    stretches = list(gaps(pairs, len(a), len(b)))
    head, tail = old[:start], old[len(old) - end :]
    return (
        _pieces(head, a, [left for left, _ in stretches], tail),
        _pieces(head, b, [right for _, right in stretches], tail),
    )


def _same_ends(old: str, new: str, shortest: int) -> tuple[int, int]:
    """Says how much of each end needs no matching. The margin keeps the nearest words whole."""
    start = bisect_left(range(shortest), True, key=lambda n: old[: n + 1] != new[: n + 1])
    end = bisect_left(range(shortest - start), True, key=lambda n: old[-n - 1 :] != new[-n - 1 :])
    return max(0, start - _MARGIN), max(0, end - _MARGIN)


def _pieces(head: str, words: list[str], changed: list[range], tail: str) -> Pieces:
    pieces, done = [], 0
    for stretch in changed:
        pieces.append((head + "".join(words[done : stretch.start]), False))
        pieces.append(("".join(words[stretch.start : stretch.stop]), True))
        head, done = "", stretch.stop
    pieces.append((head + "".join(words[done:]) + tail, False))
    return [piece for piece in pieces if piece[0]]


def is_long(pieces: Pieces) -> bool:
    return any(len(text) > LONG for text, _ in pieces)


def spans(pieces: Pieces, edit: Edit, *, quoted: bool, shorten: bool = False) -> Line:
    """Whitespace is made visible where it is the change."""
    line: list[Span] = []
    for text, changed in pieces:
        role = _HIGHLIGHTS[edit] if changed else edit.role
        if shorten and len(text) > LONG:
            kept = LONG // 4
            line += _written(text[:kept], role, quoted, changed)
            line.append(Span(f" … {len(text) - 2 * kept:,} more characters … ", Role.MUTED))
            text = text[-kept:]
        line += _written(text, role, quoted, changed)
    quote = Span('"', edit.role)
    return (quote, *line, quote) if quoted else tuple(line)


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _written(text: str, role: Role, quoted: bool, changed: bool) -> Line:
    if quoted:
        text = escaped(text)
    elif not changed:
        text = text.replace("\t", "    ")
    return masked_spans(text.replace(" ", "·") if changed and text.isspace() else text, role)
