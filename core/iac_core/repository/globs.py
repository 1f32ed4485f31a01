"""Matches the patterns of `-root` and `exclude`."""

import posixpath
from fnmatch import fnmatchcase


def matches(pattern: str, path: str) -> bool:
    """Matches a path. `*`, `?` and `[a-z]` stay within one part; `**` is any number of parts."""
    parts = path.split("/")
    positions = {0}
    for segment in posixpath.normpath(pattern).split("/"):
        if segment == "**":
            positions = set(range(min(positions), len(parts) + 1))
        else:
            positions = {
                at + 1 for at in positions if at < len(parts) and fnmatchcase(parts[at], segment)
            }
        if not positions:
            return False
    return len(parts) in positions
