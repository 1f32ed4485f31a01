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
    if indent is None:
        text = plain(line)
        indent = len(text) - len(text.lstrip())
    width = max(width, 4)
    indent = min(indent, width // 2)
    lines: list[list[Span]] = [[]]
    room = width
    for span in line:
        text, start = span.text, 0
        while start < len(text):
            end = start + _fitting(text[start : start + room + 1], room, width - indent)
            lines[-1].append(Span(text[start:end], span.role))
            room -= cells(text[start:end])
            if end < len(text):
                lines.append([Span(" " * indent)])
                room = width - indent
            start = end
    return [tuple(spans) for spans in lines]


def _fitting(text: str, room: int, full: int) -> int:
    """How many of its characters go on a line that has `room` columns left of `full`."""
    count = min(room, len(text))
    while (excess := cells(text[:count]) - room) > 0:
        count -= (excess + 1) // 2
    if count == len(text):
        return count
    after_space = text.rfind(" ", 0, count) + 1
    return after_space if room - after_space < full // 3 and (after_space or room < full) else count
