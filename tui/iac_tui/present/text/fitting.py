"""This module makes a line exactly as wide as its place."""

import re

from iac_tui.present.text.lines import Line, Span, cells
from iac_tui.present.text.wrapping import line_width

_MODULE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]\.')
_LEAST_AFTER_KEY = 12
_LAST_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{1,20}$")
"""A longer run of letters and digits, such as a hash, is no word, and may be cut anywhere."""
_BEFORE_CAPITAL = re.compile(r"^[a-z]+(?=[A-Z])")


def clip(line: Line, width: int) -> Line:
    """Shortens the longest spans by whole words: a sentence at its end, a name in the middle."""
    spans = list(line)
    excess = line_width(line) - max(width, 0)
    while excess > 0:
        longest = max(range(len(spans)), key=lambda i: cells(spans[i].text))
        span, size = spans[longest], cells(spans[longest].text)
        spans[longest] = Span(_elided(span.text, size - excess), span.role)
        excess -= size - cells(spans[longest].text)
    return tuple(spans)


def spread(left: Line, right: Line, width: int) -> Line:
    """Puts `left` and `right` at the two edges. `left` gives way, down to half the width."""
    right = clip(right, max(width // 2, width - line_width(left) - 1))
    room = width - line_width(right)
    left = clip(left, room - bool(right))
    return (*left, Span(" " * (room - line_width(left))), *right)


def last_steps(address: str, width: int) -> str:
    """Keeps as many whole steps from the end of an address as fit, and always type and name."""
    starts = [dot.end() for dot in re.finditer(r'"(?:[^"\\]|\\.)*"|\.', address) if dot[0] == "."]
    choices = [address, *(f"…{address[start:]}" for start in starts[:-1])]
    fitting = (text for text in choices if cells(text) <= width)
    return next(fitting, choices[-1].removeprefix("…"))


def _elided(text: str, width: int) -> str:
    """A module's key is kept if it can be, since it may be all that tells two rows apart."""
    if width < 1:
        return ""
    key = _MODULE_KEY.search(text)
    if key is None or cells(key[0]) + _LEAST_AFTER_KEY > width:
        return _shortened(text, width - 1)
    before, after = text[: key.start()], text[key.end() :]
    room = width - cells(key[0])
    lead = before and f"…{_end(before, max(0, room - cells(after) - 1))}"
    room -= cells(lead)
    return lead + key[0] + (after if cells(after) <= room else _elided(after, room))


def _shortened(text: str, room: int) -> str:
    """Keeps what fits in the room, and adds an ellipsis. Only a lone word is ever cut."""
    if " " in text.strip() and '"' not in text:
        head, tail = _start(text, room).rstrip(" ,:;."), ""
    else:
        head = _start(text, room - cells(_end(text, room - room // 3)))
        head = "" if head in ("module", "module.") else head
        head, tail = head.rstrip("._-"), _end(text, room - cells(head)).lstrip("._-")
    return f"{head}…{tail}" if (head + tail).strip("._-/ ") else f"{_cut(text, room)}…"


def _end(text: str, width: int) -> str:
    """A long name in CamelCase is taken from one of its capitals."""
    end = _start(text[::-1], width)[::-1]
    return _BEFORE_CAPITAL.sub("", end) if text[: len(text) - len(end)][-1:].isalpha() else end


def _start(text: str, width: int) -> str:
    """Gives as many whole words from the start as fit."""
    start = _cut(text, width)
    following = text[len(start) : len(start) + 1]
    return _LAST_WORD.sub("", start) if following.isascii() and following.isalnum() else start


def _cut(text: str, width: int) -> str:
    text = text[:width]
    while cells(text) > width:
        text = text[:-1]
    return text
