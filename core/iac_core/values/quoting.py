"""Writes text as an HCL string."""

from collections.abc import Iterable

from iac_core.values.text import HCL_ESCAPES, quoted


def escape_templates(text: str) -> str:
    """Keeps `${` and `%{` from starting an interpolation or a directive."""
    return text.replace("${", "$${").replace("%{", "%%{")


def quote(text: str) -> str:
    """Returns a quoted string that reads back as `text`, and holds no control character."""
    return escape_templates(quoted(text, HCL_ESCAPES))


def closing_marker(lines: Iterable[str]) -> str:
    """Returns a word to end a heredoc with, which none of its lines would end it by."""
    marker, taken = "EOT", {line.strip() for line in lines}
    while marker in taken:
        marker += "_"
    return marker
