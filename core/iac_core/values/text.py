"""Handles strings as the language sees them."""

import unicodedata
from collections.abc import Mapping

HCL_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u2028\u2029\u202f\u205f\u3000"
)
"""This is Unicode's white space. Python's own adds four control characters."""

_GO_ESCAPES = {
    **{chr(code): f"\\x{code:02x}" for code in (*range(0x20), 0x7F)},
    "\a": "\\a",
    "\b": "\\b",
    "\f": "\\f",
    "\v": "\\v",
    **HCL_ESCAPES,
}

# Names may hold these letters, which Python leaves out because NFKC changes them.
_UNSTABLE_LETTERS = dict.fromkeys(
    (
        0x37A,
        0xE33,
        0xEB3,
        0x309B,
        0x309C,
        0xFDFA,
        0xFDFB,
        0xFF9E,
        0xFF9F,
        *range(0xFC5E, 0xFC64),
        *range(0xFE70, 0xFE7F, 2),
    ),
    "_",
)

# OpenTofu follows Unicode 15.0. Later versions join the consonants of an Indic conjunct.
_CONJUNCT = r"(?=\p{InCB=Consonant})(?<=\p{InCB=Linker}\p{InCB=Extend}*)"


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def is_identifier(text: str) -> bool:
    if not text.isascii():
        text = text.translate(_UNSTABLE_LETTERS)
    return not text.startswith("-") and text.replace("-", "_").isidentifier()


def graphemes(text: str) -> list[str]:
    """Returns the characters as a reader would count them."""
    if text.isascii() and "\r\n" not in text:
        return list(text)
    # regex is slow to load, and ASCII text does not need it.
    import regex

    return [each for part in regex.split(_CONJUNCT, text) for each in regex.findall(r"\X", part)]


def quoted(text: str, escapes: Mapping[str, str] = _GO_ESCAPES) -> str:
    """Quotes text with nothing unprintable, as Go's `%q` does. The result is not HCL source."""
    if not text.isprintable() or '"' in text or "\\" in text:
        text = "".join([escapes.get(character) or _printable(character) for character in text])
    return f'"{text}"'


def _printable(character: str) -> str:
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
