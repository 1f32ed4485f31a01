"""Decodes the values of stored objects."""

from msgspec import json

from iac_core.diagnostics import error
from iac_core.schema.marks import sensitive_paths
from iac_core.schema.model import BlockSchema
from iac_core.state.model import StoredObject
from iac_core.state.removed_attributes import pruned
from iac_core.values import json_codec
from iac_core.values.errors import CodecError
from iac_core.values.marks import mark_paths
from iac_core.values.model import MappingValue, SequenceValue, Value
from iac_core.values.paths import Index, Path


def decode_object(stored: StoredObject, block: BlockSchema) -> Value:
    """Decodes an object, with the marks that were stored and those that the schema gives."""
    if stored.attributes is None:
        raise error(
            "Object in an old format",
            "The state holds an object last written before Terraform 0.12. Refresh it first.",
        )
    try:
        value = _decode(stored.attributes, block)
    except CodecError as problem:
        raise error(
            "Object does not match its schema",
            f"The state holds an object that this version of {stored.provider.source} does not "
            f"describe: {problem}. A refresh lets the provider upgrade it.",
        ) from None
    paths = list(stored.sensitive_paths)
    if block.has_sensitive:
        paths += sensitive_paths(block, value)
    return mark_paths(value, paths) if paths else value


def _decode(attributes: bytes, block: BlockSchema) -> Value:
    try:
        return json_codec.decode(attributes, block.type)
    except CodecError:
        return json_codec.decode(pruned(attributes, block.type), block.type)


def peek(stored: StoredObject) -> Value:
    """Decodes an object without a schema, with the types that its JSON implies and its marks."""
    value = json_codec.decode_implied(stored.attributes or json.encode(stored.flat_attributes))
    return mark_paths(value, [_implied_path(value, path) for path in stored.sensitive_paths])


def _implied_path(value: Value, path: Path) -> Path:
    """Maps have become objects, and sets tuples. A path that gets lost covers all below it."""
    steps: list[str | Index] = []
    for step in path:
        key = step if isinstance(step, str) else step.key
        if isinstance(value, MappingValue) and value.items.keys() == {"value", "type"}:
            # This may be the wrapper of a dynamically typed value.
            break
        if isinstance(value, MappingValue) and isinstance(key, str) and key in value.items:
            steps.append(key)
            value = value.items[key]
        elif isinstance(value, SequenceValue) and type(key) is int and 0 <= key < len(value.items):
            steps.append(step)
            value = value.items[key]
        else:
            return tuple(steps) or path
    return tuple(steps)
