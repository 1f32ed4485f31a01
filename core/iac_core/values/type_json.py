"""Encodes types as JSON, in the form that state files and providers use."""

from functools import lru_cache

import msgspec

from iac_core.values.errors import CodecError
from iac_core.values.text import normalise
from iac_core.values.types import (
    DYNAMIC,
    PRIMITIVES,
    CollectionType,
    ObjectType,
    TupleType,
    Type,
    list_of,
    map_of,
    object_of,
    set_of,
    tuple_of,
)

_NAMED = {type.name: type for type in (*PRIMITIVES, DYNAMIC)}
_COLLECTIONS = {"list": list_of, "set": set_of, "map": map_of}


def type_to_json(type: Type) -> object:
    if isinstance(type, CollectionType):
        return [type.name, type_to_json(type.element)]
    if isinstance(type, TupleType):
        return ["tuple", [type_to_json(element) for element in type.elements]]
    if isinstance(type, ObjectType):
        attributes = {name: type_to_json(part) for name, part in type.attributes.items()}
        return ["object", attributes, *([sorted(type.optional)] if type.optional else [])]
    return type.name


def type_from_json(data: object) -> Type:
    match data:
        case str() if data in _NAMED:
            return _NAMED[data]
        case [str(kind), element] if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](type_from_json(element))
        case ["tuple", list(elements)]:
            return tuple_of(tuple(map(type_from_json, elements)))
        case ["object", dict(attributes)]:
            return _object_type(attributes, [])
        case ["object", dict(attributes), list(names)] if all(type(n) is str for n in names):
            return _object_type(attributes, names)
    raise CodecError("this is not the description of a type")


def _object_type(attributes: dict[str, object], optional: list[str]) -> Type:
    types = {normalise(name): type_from_json(part) for name, part in attributes.items()}
    return object_of(types, frozenset(map(normalise, optional)))


@lru_cache(maxsize=4096)
def type_to_bytes(type: Type) -> bytes:
    return msgspec.json.encode(type_to_json(type))


@lru_cache(maxsize=4096)
def type_from_bytes(data: bytes) -> Type:
    try:
        return type_from_json(msgspec.json.decode(data))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CodecError("this is not the description of a type") from error
