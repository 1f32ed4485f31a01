"""Implements base64, gzip and URL encoding."""

import gzip
import io
import re
import zlib
from binascii import a2b_base64, b2a_base64
from functools import lru_cache
from urllib.parse import quote_plus, unquote_plus

from iac_core.functions.definitions import Family, Marks, text
from iac_core.functions.refusals import MAX_TEXT, ArgumentError, check_length

family = Family()

_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_KEEP_BYTES = "surrogateescape"


def bytes_of(text: str) -> bytes:
    """Gives back the bytes that a decoder found not to be UTF-8, as they were."""
    return text.encode(errors=_KEEP_BYTES)


def to_base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def from_base64(text: str) -> bytes:
    """Decodes base64. Line breaks may be anywhere, but the padding must be exact."""
    compact = text.replace("\n", "").replace("\r", "")
    if len(compact) % 4 or not _BASE64.fullmatch(compact):
        raise ArgumentError("the text is not standard, padded Base64", argument=0)
    return a2b_base64(compact)


@family.define("base64encode", text("text"))
def base64encode(text: str) -> str:
    return to_base64(bytes_of(text))


@family.define("base64decode", text("text", Marks.OUTER))
def base64decode(text: str) -> str:
    try:
        return from_base64(text).decode()
    except UnicodeDecodeError:
        raise ArgumentError("the decoded bytes are not UTF-8 text", argument=0) from None


@family.define("base64gzip", text("text"))
@lru_cache(maxsize=256)
def base64gzip(text: str) -> str:
    """Results are remembered, since each instance asks again in each walk."""
    # Five families use this one for base64, and only this function needs the compressor.
    from iac_core.functions.deflate.stream import gzipped

    return to_base64(gzipped(bytes_of(text)))


@family.define("base64gunzip", text("text", Marks.OUTER))
def base64gunzip(text: str) -> str:
    try:
        if not (data := from_base64(text)):
            raise EOFError
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_TEXT + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ArgumentError("the decoded bytes are not a whole gzip stream", argument=0) from None
    check_length(len(content))
    return content.decode(errors=_KEEP_BYTES)


@family.define("urlencode", text("text"))
def urlencode(text: str) -> str:
    return quote_plus(bytes_of(text))


@family.define("urldecode", text("text"))
def urldecode(text: str) -> str:
    if re.search(r"%(?![0-9A-Fa-f]{2})", text):
        raise ArgumentError("each % must be followed by two hexadecimal digits", argument=0)
    return unquote_plus(text, errors=_KEEP_BYTES)
