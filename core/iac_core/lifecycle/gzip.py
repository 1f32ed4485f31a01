"""Keeping `base64gzip` from showing changes that are none.

Our compressor and OpenTofu's give different bytes for the same text. Left alone, that would update
or replace every resource whose state the other wrote.
"""

from collections.abc import Iterator

from iac_core.masking.encoded import GZIP_IN_BASE64, gunzipped
from iac_core.masking.parts import leaves
from iac_core.schema.model import BlockSchema
from iac_core.schema.objects import map_elements
from iac_core.values.marks import mark, unmark
from iac_core.values.model import Collection, Marked, Null, SetValue, Value
from iac_core.values.paths import Step, at_step

_MAX_CONTENT = 64 << 20


def keep_equivalent_gzip(block: BlockSchema, prior: Value, config: Value) -> Value:
    """The configuration with the prior's string wherever both are gzip of the same content."""
    if isinstance(prior, Null) or not _holds_gzip(config):
        return config

    def keep(name: Step, item: Value) -> Value:
        attribute = block.attributes.get(name) if isinstance(name, str) else None
        return item if attribute and attribute.write_only else _keep_part(prior, name, item)

    return map_elements(config, keep)


def _holds_gzip(value: Value) -> bool:
    if isinstance(value, Marked):
        value = value.value
    if not isinstance(value, Collection):
        return isinstance(value, str) and value.startswith(GZIP_IN_BASE64)
    for item in value.elements():
        if type(item) is str:
            if item.startswith(GZIP_IN_BASE64):
                return True
        elif type(item) is not Null and _holds_gzip(item):
            return True
    return False


def _keep_part(prior: Value, step: Step, config: Value) -> Value:
    before = at_step(unmark(prior)[0], step) if _holds_gzip(config) else None
    if before is None or before == config:
        return config
    if isinstance(unmark(config)[0], (str, SetValue)):
        # A set's members have no address, so any string in the prior set may stand in.
        return _swapped(config, {_content(text): text for text in _gzip_strings(before)})
    return map_elements(config, lambda inner, item: _keep_part(before, inner, item))


def _swapped(value: Value, by_content: dict[bytes | None, str]) -> Value:
    inner, marks = unmark(value)
    if not isinstance(inner, str):
        return map_elements(value, lambda _, item: _swapped(item, by_content))
    content = _content(inner) if inner.startswith(GZIP_IN_BASE64) else None
    return value if content is None else mark(by_content.get(content, inner), marks)


def _gzip_strings(value: Value) -> Iterator[str]:
    return (
        leaf for leaf in leaves(value) if isinstance(leaf, str) and leaf.startswith(GZIP_IN_BASE64)
    )


def _content(text: str) -> bytes | None:
    return gunzipped(text, _MAX_CONTENT)
