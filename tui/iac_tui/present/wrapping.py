"""Fitting lines to a width."""

from iac_tui.present.lines import Line, Span, cells, plain


def line_width(line: Line) -> int:
    return sum([cells(span.text) for span in line])


def wrap(line: Line, width: int, indent: int | None = None) -> list[Line]:
    """Breaks after a space where one is near, and drops nothing.

    Later lines are indented, by default as far as the first.
    """
    if not width or line_width(line) <= width:
        return [line]
    text, width = plain(line), max(width, 4)
    indent = min(len(text) - len(text.lstrip()) if indent is None else indent, width // 2)
    lines: list[list[Span]] = [[]]
    at, end = 0, _line_end(text, 0, width)
    for span in line:
        start, stop = at, at + len(span.text)
        while at < stop:
            if at == end:
                lines.append([Span(" " * indent)])
                end = _line_end(text, at, width - indent)
            until = min(end, stop)
            lines[-1].append(Span(span.text[at - start : until - start], span.role))
            at = until
    return [tuple(spans) for spans in lines]


def _line_end(text: str, start: int, room: int) -> int:
    end = min(start + room, len(text))
    while (excess := cells(text[start:end]) - room) > 0:
        end -= (excess + 1) // 2
    if end == len(text):
        return end
    return text.rfind(" ", start + (end - start) // 2, end) + 1 or end
