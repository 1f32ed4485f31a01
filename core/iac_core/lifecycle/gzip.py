"""Our `base64gzip` gives other bytes than Go's. Switching tools must replace nothing."""

from binascii import a2b_base64
from zlib import decompressobj
from zlib import error as ZlibError

from iac_core.masking.parts import leaves
from iac_core.values.marks import mark, unmark
from iac_core.values.model import SetValue, Value
from iac_core.values.rebuild import map_parts
from iac_core.values.sets import make_set

_OPENING = "H4sI"
_MOST_BYTES = 64 * 1024 * 1024
_GZIP_WINDOW = 31


def keep_equivalent_gzip(prior: Value, config: Value) -> Value:
    """Where the prior object has the same content in other bytes, the configuration takes them."""
    packed = _packed_strings(config)
    earlier = _packed_strings(prior) if packed else set()
    if not earlier - packed:
        return config
    by_content = {_content(text): text for text in sorted(earlier - packed)}
    swaps = {
        text: by_content[content]
        for text in packed - earlier
        if (content := _content(text)) is not None and content in by_content
    }
    return _swapped(config, swaps) if swaps else config


def _packed_strings(value: Value) -> set[str]:
    return {leaf for leaf in leaves(value) if isinstance(leaf, str) and leaf.startswith(_OPENING)}


def _content(text: str) -> bytes | None:
    stream = decompressobj(_GZIP_WINDOW)
    try:
        content = stream.decompress(a2b_base64(text, strict_mode=True), _MOST_BYTES)
    except (ValueError, ZlibError):
        return None
    return content if stream.eof and not stream.unused_data else None


def _swapped(value: Value, swaps: dict[str, str]) -> Value:
    value, marks = unmark(value)
    if isinstance(value, str):
        value = swaps.get(value, value)
    elif isinstance(value, SetValue):
        value = make_set(value.type.element, [_swapped(item, swaps) for item in value.items])
    else:
        value = map_parts(value, lambda part: _swapped(part, swaps))
    return mark(value, marks)
