"""Makes a line exactly as wide as its place."""

import re

from iac_tui.present.lines import Line, Span, cells
from iac_tui.present.wrapping import line_width


def clip(line: Line, width: int) -> Line:
    """Shortens the longest spans in the middle, since both ends of an address tell most."""
    spans = list(line)
    excess = line_width(line) - max(width, 0)
    while excess > 0:
        longest = max(range(len(spans)), key=lambda i: cells(spans[i].text))
        span, size = spans[longest], cells(spans[longest].text)
        spans[longest] = Span(_elided(span.text, size - excess), span.role)
        excess -= size - cells(spans[longest].text)
    return tuple(spans)


def spread(left: Line, right: Line, width: int) -> Line:
    """`left` at one edge and `right` at the other. `left` gives way, down to half the width."""
    right = clip(right, max(width // 2, width - line_width(left) - 1))
    room = width - line_width(right)
    left = clip(left, room - bool(right))
    return (*left, Span(" " * (room - line_width(left))), *right)


def last_steps(address: str, width: int) -> str:
    """As many whole steps from the end of an address as fit, and always one."""
    starts = [dot.end() for dot in re.finditer(r'"(?:[^"\\]|\\.)*"|\.', address) if dot[0] == "."]
    choices = [address, *(f"…{address[start:]}" for start in starts)]
    return next((text for text in choices if cells(text) <= width), choices[-1])


def _elided(text: str, width: int) -> str:
    if width < 1:
        return ""
    head = _start(text, (width - 1) // 3)
    return f"{head}…{_start(text[::-1], width - 1 - cells(head))[::-1]}"


def _start(text: str, width: int) -> str:
    text = text[:width]
    while cells(text) > width:
        text = text[:-1]
    return text
