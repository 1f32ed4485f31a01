"""Redaction decides what must not be shown of one object."""

import re
from binascii import b2a_base64
from collections.abc import Hashable, Iterable
from itertools import count

from iac_core.api import MASK, SHORTEST, Mask
from iac_core.values.encoded import GZIP_IN_BASE64, decoded
from iac_core.values.model import Collection, Marked, Null, Unknown, Value
from iac_core.values.numbers import Real, number_text
from iac_core.values.parts import leaves
from iac_tui.present.diff.elements import fingerprint
from iac_tui.present.text.lines import Line, Role, Span

MASKED = Span(MASK, Role.SECRET)
STAND_IN = re.compile("[\ud800-\udfff]+")
"""A stand-in takes a secret's place in redacted text. No value can hold these code points."""


class Redaction:
    """Hides the run's secrets wherever they occur, and this object's own however short they are."""

    def __init__(self, secrets: Mask, own: Iterable[Value] = ()) -> None:
        self._secrets = secrets
        self._mock_providers: dict[str, str] = {}
        self._numbers = count()
        self._scalars: set[Hashable] = set()
        self._collections: set[Hashable] = set()
        for part in own:
            self._add(part)

    @property
    def _knows_nothing(self) -> bool:
        return not self._scalars and not self._collections and self._secrets.is_empty

    def _add(self, part: Value) -> None:
        if isinstance(part, Collection) and any(True for _ in part.elements()):
            self._collections.add(fingerprint(part))
        for leaf in leaves(part):
            # Hiding every `true` because a secret map has one would only give that one away.
            if isinstance(leaf, (Null, Unknown)) or (isinstance(leaf, bool) and leaf is not part):
                continue
            self._scalars.add(fingerprint(leaf))
            if isinstance(leaf, str):
                if len(leaf) < SHORTEST:
                    self._scalars.add(b2a_base64(leaf.encode(), newline=False).decode())
            elif isinstance(leaf, (int, Real)) and not isinstance(leaf, bool):
                self._scalars.add(number_text(leaf))
        self._scalars.discard("")

    def hides(self, value: Value) -> bool:
        """Says whether nothing at all of the value may be shown."""
        if isinstance(value, Marked):
            return not isinstance(value.value, Null)
        if self._knows_nothing:
            return False
        if isinstance(value, Collection):
            return bool(self._collections) and fingerprint(value) in self._collections
        if isinstance(value, str):
            return self._stretches(value) == [(0, len(value))]
        if fingerprint(value) in self._scalars:
            return True
        if isinstance(value, (bool, Null, Unknown)):
            return False
        return bool(self._stretches(number_text(value)))

    def secrets_in(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self._stretches(text)]

    def with_stand_ins(self, text: str) -> str:
        """Puts a stand-in for each secret, which is equal for equal secrets and only for them."""
        parts, done = [], 0
        for start, end in self._stretches(text):
            parts += [text[done:start], self._stand_in(text[start:end])]
            done = end
        return "".join([*parts, text[done:]]) if parts else text

    def mask(self, text: str) -> str:
        return STAND_IN.sub(MASK, self.with_stand_ins(text))

    def _stand_in(self, secret: str) -> str:
        if secret not in self._mock_providers:
            high, low = divmod(next(self._numbers), 1024)
            self._mock_providers.setdefault(secret, chr(0xD800 + high % 1024) + chr(0xDC00 + low))
        return self._mock_providers[secret]

    def _stretches(self, text: str) -> list[tuple[int, int]]:
        if text in self._scalars:
            return [(0, len(text))]
        # Compression, or line breaks in base64, leave no spelling to search for.
        if not self._secrets.is_empty and (text.startswith(GZIP_IN_BASE64) or "\n" in text):
            inside = decoded(text)
            if inside and self._secrets.holds(inside.text):
                return [(0, len(text))]
        return self._secrets.find(text)


def masked_spans(text: str, role: Role) -> Line:
    """Turns redacted text into spans."""
    if text.isascii():
        return (Span(text, role),)
    spans = [span for part in STAND_IN.split(text) for span in (MASKED, Span(part, role))]
    return tuple([span for span in spans[1:] if span.text])
