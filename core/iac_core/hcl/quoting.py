"""Text written as an HCL string."""

from iac_core.values.text import HCL_ESCAPES, quoted


def escape_templates(text: str) -> str:
    """Keeps `${` and `%{` from starting an interpolation or a directive."""
    return text.replace("${", "$${").replace("%{", "%%{")


def quote(text: str) -> str:
    """A quoted string that reads back as `text`, and holds no control character."""
    return escape_templates(quoted(text, HCL_ESCAPES))
