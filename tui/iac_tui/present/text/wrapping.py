"""This module wraps lines to a width."""

import re
from collections.abc import Iterable, Iterator

from iac_tui.present.text.lines import Line, Role, Span, cells, plain

_LONGEST_PHRASE = 32
_CARETS = re.compile(r" *\^+")


def line_width(line: Line) -> int:
    return sum([cells(span.text) for span in line])


def wrap(line: Line, width: int, indent: int | None = None) -> list[Line]:
    """Breaks between words and phrases where it can, and drops nothing.

    Later lines are indented, by default to stand clear of the first one's label or margin.
    """
    if not width or line_width(line) <= width:
        return [line]
    text, width = "".join(map(_glued, line)), max(width, 4)
    indent = min(_margin(line) if indent is None else indent, width // 2)
    lines: list[list[Span]] = [[]]
    at, end = 0, _line_end(text, 0, width, width - indent)
    for span in line:
        start, stop = at, at + len(span.text)
        while at < stop:
            if at == end:
                lines.append([Span(" " * indent)])
                end = _line_end(text, at, width - indent, width - indent)
            until = min(end, stop)
            lines[-1].append(Span(span.text[at - start : until - start], span.role))
            at = until
    return [tuple(spans) for spans in lines]


def wrap_all(lines: Iterable[Line], width: int) -> list[Line]:
    """Wraps each line. Carets stay under the part of a source line that they point at."""
    rows: list[Line] = []
    above: list[Line] = []
    for line in lines:
        if len(above) > 1 and _is_carets(line):
            rows[-len(above) :] = _underlined(above, line[-1].role)
            above = []
        else:
            rows += (above := wrap(line, width))
    return rows


def _is_carets(line: Line) -> bool:
    return len(line) > 1 and line[-2].text.endswith("│ ") and bool(_CARETS.fullmatch(line[-1].text))


def _underlined(rows: list[Line], role: Role) -> Iterator[Line]:
    """The part of a source line that a diagnostic points at is its heading, or else its end."""
    marks = [
        "".join(("^" if s.role is Role.HEADING else " ") * cells(s.text) for s in row)
        for row in rows
    ]
    if not any("^" in each for each in marks):
        marks[-1] += "^"
    for row, under in zip(rows, marks, strict=True):
        yield row
        if "^" in under:
            yield (Span(under.rstrip(), role),)


def _glued(span: Span) -> str:
    """A short styled span is a phrase, and a sign between spaces belongs to what follows it."""
    text = span.text
    if span.role is Role.PLAIN or len(text) > _LONGEST_PHRASE:
        return text
    phrase = text.lstrip() if text.startswith(" ") and text.strip() != "=" else text.strip()
    return text.replace(phrase, phrase.replace(" ", "_"))


def _margin(line: Line) -> int:
    first, text = line[0], plain(line)
    if len(line) > 1 and first.role is not Role.PLAIN and first.text.endswith(" "):
        return cells(first.text)
    return len(text) - len(text.lstrip())


def _line_end(text: str, start: int, room: int, next_room: int) -> int:
    end = min(start + room, len(text))
    while (excess := cells(text[start:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    cut = text.rfind(" ", start, end) + 1
    if not text[start:cut].strip():
        return end
    word = text[cut : cut + next_room + 1].partition(" ")[0]
    return cut if cut - start > (end - start) // 2 or cells(word) <= next_room else end
