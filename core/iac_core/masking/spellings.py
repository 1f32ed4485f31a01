"""Lists the forms in which a secret turns up again in other text."""

import re
from binascii import b2a_base64
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

import msgspec

from iac_core.values.encoded import decoded

SHORTEST = 6
"""A secret with fewer characters than this is not looked for inside other text."""

_DEEPEST_QUOTING = 3
_NEEDS_ESCAPES = re.compile(r'[^ -~]|["\\<>&{]')
_HTML_SAFE = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def spellings(secret: str) -> set[str]:
    """Returns the secret, its lines, and the same quoted, in a URL, and into or out of base64."""
    data = secret.encode(errors="replace")
    forms = {secret, *_in_base64(data)}
    if not secret.isalnum():
        forms |= {quote(data, safe=""), quote_plus(data), *_escaped(data.decode())}
        # Logs arrive line by line.
        forms.update(line.strip() for line in secret.splitlines())
    if inside := decoded(secret):
        forms.update((inside.text, *map(str.strip, inside.text.splitlines())))
    return {form for form in forms if len(form) >= SHORTEST}


def _escaped(text: str) -> Iterator[str]:
    """Yields the text as it stands in a quoted string, and in JSON that is itself inside one."""
    if not _NEEDS_ESCAPES.search(text):
        return
    forms = {text}
    for _ in range(_DEEPEST_QUOTING):
        quoted = {msgspec.json.encode(form).decode()[1:-1] for form in forms}
        forms = quoted | {form.translate(_HTML_SAFE) for form in quoted}
        if not text.isascii():
            forms |= {_in_ascii(form) for form in quoted}
        yield from forms
        yield from (form.replace("${", "$${").replace("%{", "%%{") for form in quoted)


def _in_ascii(text: str) -> str:
    # Only a secret beyond ASCII needs `json`, so the short commands do not load it.
    import json

    return "".join(c if c.isascii() else json.dumps(c)[1:-1] for c in text)


def _in_base64(data: bytes) -> Iterator[str]:
    """Yields, for each of three alignments, the base64 that surrounding text cannot change."""
    for offset in range(3):
        encoded = b2a_base64(bytes(offset) + data, newline=False).decode()
        yield encoded[(offset * 8 + 5) // 6 : (offset + len(data)) * 8 // 6]
