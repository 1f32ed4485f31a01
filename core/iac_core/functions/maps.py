"""Implements the functions on maps and objects."""

from iac_core.functions.definitions import (
    MAPPING,
    ORDERED,
    STRINGS,
    Family,
    Marks,
    Parameter,
    anything,
    text,
)
from iac_core.functions.refusals import ArgumentError, shown, texts
from iac_core.functions.wrapper import converted, require
from iac_core.values.marks import mark, unmark, unmark_deep
from iac_core.values.model import (
    ListValue,
    MappingValue,
    MapValue,
    Null,
    ObjectValue,
    SequenceValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.types import (
    DYNAMIC,
    ListType,
    MapType,
    ObjectType,
    TupleType,
    Type,
    list_of,
    map_of,
    object_of,
    tuple_of,
)

family = Family()

_MAP = Parameter("map", marks=Marks.OUTER, kinds=MAPPING)


@family.define(
    "keys", Parameter("map", allow_unknown=True, marks=Marks.OUTER, kinds=MAPPING), returns=DYNAMIC
)
def keys(mapping: MapValue | ObjectValue | Unknown) -> Value:
    if isinstance(mapping, MapValue):
        return ListValue(STRINGS, sorted(mapping.items))
    if isinstance(mapping, ObjectValue):
        return TupleValue(sorted(mapping.items))
    if isinstance(mapping.type, ObjectType):
        return TupleValue(list(mapping.type.attributes))
    return Unknown(STRINGS)


def _values_type(mapping: Unknown) -> Type:
    type = mapping.type
    if isinstance(type, ObjectType):
        return tuple_of(tuple(type.attributes.values()))
    return list_of(type.element) if isinstance(type, MapType) else DYNAMIC


@family.define("values", _MAP, returns=_values_type)
def values(mapping: MapValue | ObjectValue) -> Value:
    items = [mapping.items[key] for key in sorted(mapping.items)]
    if isinstance(mapping, MapValue):
        return ListValue(list_of(mapping.type.element), items)
    return TupleValue(items)


def _missing(key: str) -> ArgumentError:
    return ArgumentError("there is no key {}, and no default was given", shown(key), argument=1)


def _default(mapping: Value, defaults: tuple[Value, ...]) -> Value | None:
    """Returns the default of `lookup`, which must suit the map even when it is not needed."""
    if len(defaults) > 1:
        raise ArgumentError("it takes a map, a key and at most one default", argument=3)
    if not defaults:
        return None
    if isinstance(mapping, MapValue | Unknown) and isinstance(mapping.type, MapType):
        return converted(defaults[0], mapping.type.element, 2)
    return defaults[0]


def _lookup_type(mapping: Value, key: str | Unknown, *defaults: Value) -> Type:
    type, default = type_of(mapping), _default(mapping, defaults)
    if isinstance(type, MapType):
        return type.element
    if not isinstance(type, ObjectType) or isinstance(key, Unknown):
        return DYNAMIC
    if key in type.attributes:
        return type.attributes[key]
    if default is None:
        raise _missing(key)
    return type_of(default)


@family.define(
    "lookup",
    _MAP,
    text("key", Marks.OUTER),
    variadic=anything("default", Marks.NONE),
    returns=_lookup_type,
    nullable=True,
)
def lookup(mapping: MapValue | ObjectValue, key: str, *defaults: Value) -> Value:
    found = mapping.items.get(key, _default(mapping, defaults))
    if found is None:
        raise _missing(key)
    return found


def _merge_type(*mappings: Value) -> Type:
    types = []
    for position, mapping in enumerate(mappings):
        type = type_of(mapping)
        if type is DYNAMIC:
            return DYNAMIC
        require(MAPPING, mapping, position)
        types.append(type)
    if len(set(types)) == 1:
        return types[0]
    attributes: dict[str, Type] = {}
    for type, (mapping, _) in zip(types, map(unmark, mappings), strict=True):
        if isinstance(mapping, MapValue):
            attributes |= dict.fromkeys(mapping.items, mapping.type.element)
        elif isinstance(mapping, Null):
            continue
        elif isinstance(type, ObjectType):
            attributes |= type.attributes
        else:
            return DYNAMIC
    return object_of(attributes)


@family.define(
    "merge",
    variadic=Parameter("maps", allow_null=True, allow_untyped=True, marks=Marks.NONE),
    returns=_merge_type,
)
def merge(*mappings: Value) -> Value:
    items: dict[str, Value] = {}
    for mapping in mappings:
        if type(mapping) is not ObjectValue:
            return _merge_mixed(mappings)
        items |= mapping.items
    return ObjectValue(items)


def _merge_mixed(mappings: tuple[Value, ...]) -> Value:
    type = _merge_type(*mappings)
    items: dict[str, Value] = {}
    marks = 0
    for position, (mapping, outer) in enumerate(map(unmark, mappings)):
        if isinstance(mapping, Null):
            continue
        marks |= outer
        if isinstance(mapping, MappingValue):
            items |= mapping.items
        # OpenTofu stops checking types at an untyped null, so an empty list after one passes.
        elif not isinstance(mapping, SequenceValue) or mapping.items:
            require(MAPPING, mapping, position)
    return mark(MapValue(type, items) if isinstance(type, MapType) else ObjectValue(items), marks)


def _names(keys: ListValue, count: int) -> tuple[list[str], int]:
    if len(keys.items) != count:
        raise ArgumentError("there are {} keys for {} values", len(keys.items), count)
    bare, marks = unmark_deep(keys)
    assert isinstance(bare, ListValue)
    return texts(bare, 0), marks


def _zipmap_type(keys: ListValue | Unknown, values: Value) -> Type:
    type = type_of(values)
    if isinstance(type, ListType):
        return map_of(type.element)
    if isinstance(type, TupleType) and isinstance(keys, ListValue) and is_wholly_known(keys):
        names, _ = _names(keys, len(type.elements))
        return object_of(dict(zip(names, type.elements, strict=True)))
    return DYNAMIC


@family.define(
    "zipmap",
    Parameter("keys", STRINGS, marks=Marks.OUTER),
    Parameter("values", marks=Marks.OUTER, kinds=ORDERED),
    returns=_zipmap_type,
)
def zipmap(keys: ListValue, values: ListValue | TupleValue) -> Value:
    if not is_wholly_known(keys):
        return Unknown(_zipmap_type(keys, values))
    names, marks = _names(keys, len(values.items))
    items = dict(zip(names, values.items, strict=True))
    if isinstance(values, ListValue):
        return mark(MapValue(map_of(values.type.element), items), marks)
    return mark(ObjectValue(items), marks)


@family.define("transpose", Parameter("map", map_of(STRINGS)), returns=map_of(STRINGS))
def transpose(mapping: MapValue) -> Value:
    if not is_wholly_known(mapping):
        return Unknown(mapping.type)
    owners: dict[str, list[Value]] = {}
    for key in sorted(mapping.items):
        members = mapping.items[key]
        if not isinstance(members, ListValue):
            raise ArgumentError("the list for {} is null", shown(key), argument=0)
        for member in texts(members, 0):
            owners.setdefault(member, []).append(key)
    return MapValue(mapping.type, {key: ListValue(STRINGS, found) for key, found in owners.items()})
