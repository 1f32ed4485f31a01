"""Text inside base64 and gzip, where a secret can hide and a change cannot be read."""

import zlib
from binascii import a2b_base64

from msgspec import Struct

MAX_BYTES = 16 << 20
GZIP_IN_BASE64 = "H4sI"


class Decoded(Struct, frozen=True):
    text: str
    encoding: str


def decoded(text: str) -> Decoded | None:
    """None unless it is base64, perhaps of gzip, of readable text of up to `MAX_BYTES`."""
    try:
        data = a2b_base64(text.replace("\r", "").replace("\n", ""), strict_mode=True)
        if not text.startswith(GZIP_IN_BASE64):
            inside = data.decode()
            readable = inside and "".join(inside.split()).isprintable()
            return Decoded(inside, "base64") if readable else None
        gzip = zlib.decompressobj(wbits=31)
        data = gzip.decompress(data, MAX_BYTES)
        complete = gzip.eof and not gzip.unused_data
        return Decoded(data.decode(), "gzip in base64") if complete else None
    except (ValueError, zlib.error):
        return None
