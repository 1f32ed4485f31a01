"""Shares the room of one comment among the parts of a document."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

LIMIT = 64_000
"""This counts bytes, so it holds however a service counts characters. GitHub takes 65,536."""
_SHARE = 1_500
_LONGEST_LINE = 500
_TICKS = re.compile("`+")

Part: TypeAlias = Callable[[int], str]
"""A part gives the fullest text that fits the room, which is never less than `_SHARE`."""


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def fitted(parts: Sequence[Part], by_importance: Iterable[Part]) -> str:
    """Each part has a small share, and what is left goes to the most important first."""
    texts = {part: part(_SHARE) for part in parts}
    for part in by_importance:
        others = sum(size(text) + 2 for other, text in texts.items() if other is not part)
        texts[part] = part(max(_SHARE, LIMIT - others))
    return "\n\n".join(filter(None, texts.values())) + "\n"


def fullest(most: int, text_of: Callable[[int], str], room: int) -> str | None:
    """Returns the text of the highest number up to `most` that fits. Texts grow with the number."""
    if size(whole := text_of(most)) <= room:
        return whole
    too_many = bisect_left(range(most), True, key=lambda count: size(text_of(count)) > room)
    return text_of(too_many - 1) if too_many else None


def listing(title: str, lines: Sequence[str]) -> Part:
    """Makes a part that keeps its first lines, and counts the others."""

    def text_of(shown: Sequence[str]) -> str:
        left = [f"… {len(lines) - len(shown):,} more lines"] * (len(shown) < len(lines))
        return f"#### {title}\n\n{fenced([*shown, *left], 'text')}" if lines else ""

    def part(room: int) -> str:
        if size(whole := text_of(lines)) <= room:
            return whole
        short = [clipped(line) for line in lines[:room]]
        return fullest(len(short), lambda count: text_of(short[:count]), room) or ""

    return part


def clipped(text: str, most: int = _LONGEST_LINE) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def fenced(lines: Iterable[str], language: str) -> str:
    text = "\n".join(lines)
    fence = "`" * max(3, _most_ticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def code(text: str) -> str:
    """The text must be one line."""
    ticks, gap = "`" * (_most_ticks(text) + 1), " " * ("`" in text)
    return f"{ticks}{gap}{text}{gap}{ticks}"


def _most_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)
