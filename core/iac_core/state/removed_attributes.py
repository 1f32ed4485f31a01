"""Drops the stored attributes that a provider has removed without raising its schema's version."""

import msgspec
from msgspec import Raw, json

from iac_core.values.types import CollectionType, MapType, ObjectType, Type


def pruned(attributes: bytes, type: Type) -> bytes:
    """Drops attributes that the type lacks. Numbers keep their digits, and mismatches remain."""
    return json.encode(_pruned(Raw(attributes), type))


def _pruned(data: Raw, type: Type) -> object:
    try:
        if isinstance(type, ObjectType):
            known, fields = type.attributes, json.decode(data, type=dict[str, Raw])
            return {name: _pruned(fields[name], known[name]) for name in fields if name in known}
        if isinstance(type, MapType):
            entries = json.decode(data, type=dict[str, Raw])
            return {key: _pruned(entry, type.element) for key, entry in entries.items()}
        if isinstance(type, CollectionType):
            return [_pruned(item, type.element) for item in json.decode(data, type=list[Raw])]
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    return data
