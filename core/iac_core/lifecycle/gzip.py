"""Keeps `base64gzip` from showing changes that are none.

Another compressor, or another version of one, gives different bytes for the same text. Left alone,
that would update or replace every resource whose state the other wrote.
"""

import re
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator
from hashlib import sha256

from iac_core.schema.model import BlockSchema
from iac_core.schema.objects import map_elements
from iac_core.values.marks import mark, unmark
from iac_core.values.model import Collection, Marked, Null, SetValue, Value
from iac_core.values.parts import leaves
from iac_core.values.paths import Step, at_step

_MAX_BYTES = 256 << 20
"""At most this much is decoded for one string. Past that it is compared as it is written."""
_MAX_LAYERS = 6
_SHORTEST = 24
_MAY_HOLD_BASE64 = re.compile(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_SHORTEST}}}")
# The letter of an escape, as in the "\n" of JSON, is no part of the base64 that follows it.
_BASE64 = rb"\\[nrt]|([A-Za-z0-9+/]{%d,}={0,2})" % _SHORTEST
_GZIP = b"H4sIAAAAAA"
"""This starts a gzip header with no name and no time, which would be content of their own."""


def keep_equivalent_gzip(block: BlockSchema, prior: Value, config: Value) -> Value:
    """Puts the prior's string into the configuration wherever only their compression differs."""
    if isinstance(prior, Null) or not _may_hold_gzip(config):
        return config

    def keep(name: Step, item: Value) -> Value:
        attribute = block.attributes.get(name) if isinstance(name, str) else None
        return item if attribute and attribute.write_only else _keep_part(prior, name, item)

    return map_elements(config, keep)


def _may_hold_gzip(value: Value) -> bool:
    if isinstance(value, Marked):
        value = value.value
    if not isinstance(value, Collection):
        return isinstance(value, str) and bool(_MAY_HOLD_BASE64.search(value))
    for item in value.elements():
        if type(item) is str:
            if len(item) >= _SHORTEST and _MAY_HOLD_BASE64.search(item):
                return True
        elif type(item) is not Null and _may_hold_gzip(item):
            return True
    return False


def _keep_part(prior: Value, step: Step, config: Value) -> Value:
    before = at_step(unmark(prior)[0], step)
    if before is None or before == config or not _may_hold_gzip(config):
        return config
    if isinstance(unmark(config)[0], (str, SetValue)):
        # A set's members have no address, so any string in the prior set may be kept.
        stored = dict.fromkeys(leaf for leaf in leaves(before) if isinstance(leaf, str))
        by_content = {_content(text): text for text in stored if _may_hold_gzip(text)}
        return _swapped(config, stored, by_content)
    return map_elements(config, lambda inner, item: _keep_part(before, inner, item))


def _swapped(value: Value, stored: dict[str, None], by_content: dict[bytes, str]) -> Value:
    inner, marks = unmark(value)
    if not isinstance(inner, str):
        return map_elements(value, lambda _, item: _swapped(item, stored, by_content))
    if inner in stored or not _may_hold_gzip(inner):
        return value
    return mark(by_content.get(_content(inner), inner), marks)


def _content(text: str) -> bytes:
    return _Unpacker().digest(text.encode(), _MAX_LAYERS)


class _Unpacker:
    """Gives two texts one digest only if they differ in nothing but how gzip packed their parts."""

    def __init__(self) -> None:
        self._room = _MAX_BYTES

    def digest(self, data: bytes, layers: int) -> bytes:
        digest, position = sha256(), 0
        for start, end, encoding, content in self._encoded_parts(data) if layers else ():
            digest.update(sha256(data[position:start]).digest())
            digest.update(encoding + self.digest(content, layers - 1))
            position = end
        digest.update(sha256(data[position:]).digest())
        return digest.digest()

    def _encoded_parts(self, data: bytes) -> Iterator[tuple[int, int, bytes, bytes]]:
        for run in re.finditer(_BASE64, data):
            if not run[1]:
                continue
            position, end = run.span()
            while (start := data.find(_GZIP, position, end)) >= 0:
                if (member := self._gzip_member(data[start:end])) is None:
                    break
                position = start + member[0]
                yield start, position, b"gzip", member[1]
            if position == run.start() and (content := self._decoded(run[1])) is not None:
                yield position, end, b"text", content

    def _decoded(self, text: bytes) -> bytes | None:
        """Decodes base64, or returns None unless the text is exactly what `base64encode` gives."""
        self._room -= len(text)
        if self._room <= 0 or len(text) % 4:
            return None
        try:
            data = a2b_base64(text, strict_mode=True)
        except ValueError:
            return None
        return data if b2a_base64(data, newline=False) == text else None

    def _gzip_member(self, text: bytes) -> tuple[int, bytes] | None:
        """Returns how much of the text one gzip member takes up, and what that member holds."""
        self._room -= len(text)
        if self._room <= 0:
            return None
        stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
        try:
            data = a2b_base64(text[: len(text) & ~3])
            content = stream.decompress(data, self._room)
        except (ValueError, zlib.error):
            return None
        self._room -= len(content)
        written = b2a_base64(data[: len(data) - len(stream.unused_data)], newline=False)
        return (len(written), content) if stream.eof and text.startswith(written) else None
