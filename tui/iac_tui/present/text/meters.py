"""Meters show how far something has got, and when it ran."""

import time
from datetime import datetime

from iac_tui.present.text.lines import Line, Role, Span


def progress_bar(done: int, total: int, width: int, role: Role = Role.ACCENT) -> Line:
    filled = width * min(done, total) // total if total else 0
    return Span("━" * filled, role), Span("┈" * (width - filled), Role.MUTED)


def time_bar(start: float, end: float, width: int, role: Role, *, critical: bool) -> Line:
    """Draws a timeline's row between two fractions of the run. The critical path is heavy."""
    first = min(round(start * width), width - 1)
    length = max(1, min(round(end * width), width) - first)
    bar = Span("█" * length, role) if critical else Span("━" * length, role)
    return Span(" " * first), bar, Span(" " * (width - first - length))


def age_of(stamp: str) -> str:
    """The age is empty if the text is no time, since another program may have written it."""
    try:
        return age(time.time() - datetime.fromisoformat(stamp).timestamp())
    except ValueError:
        return ""


def age(seconds: float) -> str:
    for unit, size in ("d", 86400), ("h", 3600), ("m", 60):
        if seconds >= size:
            return f"{int(seconds // size)}{unit} ago"
    return "just now" if seconds < 10 else f"{int(seconds // 10) * 10}s ago"
