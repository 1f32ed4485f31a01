"""Decodes text inside base64 and gzip, where a secret can hide and a change cannot be read."""

import zlib
from binascii import a2b_base64

from msgspec import Struct

MAX_BYTES = 16 << 20
GZIP_IN_BASE64 = "H4sI"


class Decoded(Struct, frozen=True):
    text: str
    encoding: str


def decoded(text: str) -> Decoded | None:
    """Decodes base64, perhaps of gzip, if it holds readable text of up to `MAX_BYTES`."""
    compact = text.replace("\r", "").replace("\n", "")
    try:
        if text.startswith(GZIP_IN_BASE64):
            data = gunzipped(compact, MAX_BYTES)
            return None if data is None else Decoded(data.decode(), "gzip in base64")
        inside = a2b_base64(compact, strict_mode=True).decode()
    except ValueError:
        return None
    return Decoded(inside, "base64") if inside and "".join(inside.split()).isprintable() else None


def gunzipped(text: str, most: int) -> bytes | None:
    """Unpacks base64 of exactly one gzip stream of up to `most` bytes, or returns None."""
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        content = stream.decompress(a2b_base64(text, strict_mode=True), most)
    except (ValueError, zlib.error):
        return None
    return content if stream.eof and not stream.unused_data else None
