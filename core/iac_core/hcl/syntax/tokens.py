"""Defines the tokens of the native syntax. Their types are the grammar's terminals."""

import re

from msgspec import Struct

from iac_core.diagnostics import Range, error
from iac_core.values.numbers import Number, parse_number
from iac_core.values.text import is_identifier, normalise

_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{")
_ESCAPED = {
    "\\n": "\n",
    "\\r": "\r",
    "\\t": "\t",
    '\\"': '"',
    "\\\\": "\\",
    "$${": "${",
    "%%{": "%{",
}


class Token(Struct, gc=False):
    type: str
    text: str
    range: Range


def unicode_name(text: str, range: Range) -> str:
    """Checks a word that the scanner took on trust because it is not all ASCII."""
    if is_identifier(text):
        return normalise(text)
    offset = 0
    if text[0].isidentifier():
        offset = next(i for i, character in enumerate(text) if not is_identifier("_" + character))
    start = range.start + offset
    raise invalid_character(text[offset], Range(range.source, start, start + 1))


def number(text: str, range: Range) -> Number:
    try:
        return parse_number(text)
    except ValueError:
        raise error("Invalid number", "This cannot be read as a number.", range) from None


def unescape(text: str, range: Range) -> str:
    """Returns the meaning of literal text between quotes."""

    def replace(match: re.Match[str]) -> str:
        escape = match[0]
        if escape in _ESCAPED:
            return _ESCAPED[escape]
        code = int(escape[2:], 16) if len(escape) > 2 else -1
        if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
            return chr(code)
        raise error(
            "Invalid escape sequence",
            'A string may hold \\n, \\r, \\t, \\", and a Unicode character as \\u with four '
            "hexadecimal digits or \\U with eight. For a backslash itself, write \\\\.",
            Range(range.source, range.start + match.start(), range.start + match.end()),
        )

    return _ESCAPE.sub(replace, text)


_ADVICE = {
    "'": "Strings are written in double quotes.",
    "`": "Strings are written in double quotes, or as a heredoc (<<EOT).",
    ";": "Put each argument on its own line, and separate items with commas.",
    "&": 'The "and" operator is &&.',
    "|": 'The "or" operator is ||.',
    "^": "There are no bitwise operators. For a power, use pow().",
    "$": "Outside a string, write the expression without ${ }.",
    "\r": "Lines must end with LF or CRLF, not a carriage return alone.",
    "\0": "The file may be binary, or saved as UTF-16. Save it as UTF-8 text.",
    "\xa0": "It is a no-break space: replace it with a plain one.",
    "\ufeff": "A byte-order mark may only start a file.",
    "“": 'Replace curly quotes with straight ones (").',
    "”": 'Replace curly quotes with straight ones (").',
}


def invalid_character(character: str, range: Range) -> Exception:
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    advice = _ADVICE.get(character, "It belongs only in a string or a comment.")
    return error("Invalid character", f"The character {shown} cannot be used here. {advice}", range)
