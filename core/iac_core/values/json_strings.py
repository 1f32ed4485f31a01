"""Reads and writes strings that hold JSON."""

from iac_core.values.errors import CodecError
from iac_core.values.json_codec import decode_implied, encode_implied
from iac_core.values.model import Collection, Value

_DEEPEST = 100
_LONGEST = 1 << 20


def document_in(value: Value) -> Value | None:
    """Returns the object or array that a string spells, if it is of a size to read."""
    if not isinstance(value, str) or len(value) > _LONGEST:
        return None
    if not value.lstrip().startswith(("{", "[")):
        return None
    try:
        document = decode_implied(value)
    except CodecError:
        return None
    return document if _is_shallow(document) else None


def encoded(document: Value) -> str:
    """Returns what `jsonencode` gives for the document."""
    return encode_implied(document).decode()


def _is_shallow(document: Value) -> bool:
    level = [document]
    for _ in range(_DEEPEST):
        level = [part for each in level if isinstance(each, Collection) for part in each.elements()]
    return not level
