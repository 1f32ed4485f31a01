"""Strings, as the language sees them."""

import unicodedata

_ESCAPES = {
    "\a": "\\a",
    "\b": "\\b",
    "\f": "\\f",
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
    "\v": "\\v",
    '"': '\\"',
    "\\": "\\\\",
}

# OpenTofu follows Unicode 15.0. Later versions join the consonants of an Indic conjunct.
_CONJUNCT = r"(?=\p{InCB=Consonant})(?<=\p{InCB=Linker}\p{InCB=Extend}*)"


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def graphemes(text: str) -> list[str]:
    """The characters as a reader would count them."""
    if text.isascii() and "\r\n" not in text:
        return list(text)
    import regex

    return [each for part in regex.split(_CONJUNCT, text) for each in regex.findall(r"\X", part)]


def quoted(text: str) -> str:
    """In double quotes with nothing unprintable, as Go's `%q` writes it. Not for HCL source."""
    if not text.isprintable() or '"' in text or "\\" in text:
        text = "".join(map(_escape, text))
    return f'"{text}"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
