"""Relates types: which fit a constraint, which convert, and what several have in common."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from iac_core.values.types import (
    DYNAMIC,
    PRIMITIVES,
    STRING,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    list_of,
    map_of,
    object_of,
    part_types,
    tuple_of,
    with_element,
    without_optional,
)

_REMEMBERED = 4096
_PREFERRED_KINDS = {
    (ListType, TupleType),
    (ListType, SetType),
    (TupleType, SetType),
    (MapType, ObjectType),
}


def conforms(type: Type, constraint: Type) -> bool:
    """Tells whether the type is the constraint, with anything in the places that it leaves open."""
    if type is constraint or constraint is DYNAMIC:
        return True
    if not constraint.has_dynamic:
        return without_optional(type) is without_optional(constraint)
    return _same_shape(type, constraint) and all(
        map(conforms, part_types(type), part_types(constraint))
    )


@lru_cache(maxsize=_REMEMBERED)
def can_convert(source: Type, target: Type) -> bool:
    """Tells whether some value of the one type converts to the other."""
    if source is target or source is DYNAMIC or target is DYNAMIC:
        return True
    if target in PRIMITIVES:
        return source in PRIMITIVES and STRING in (source, target)
    if isinstance(target, ObjectType):
        return all(_can_supply(source, target, name) for name in target.attributes) and isinstance(
            source, (ObjectType, MapType)
        )
    if isinstance(target, CollectionType):
        element = element_for(source, target)
        return element is not None and all(can_convert(t, element) for t in part_types(source))
    return _same_shape(source, target) and all(
        map(can_convert, part_types(source), part_types(target))
    )


def _can_supply(source: Type, target: ObjectType, name: str) -> bool:
    if isinstance(source, MapType):
        return name in target.optional or can_convert(source.element, target.attributes[name])
    if isinstance(source, ObjectType) and name in source.attributes:
        return can_convert(source.attributes[name], target.attributes[name])
    return name in target.optional


def element_for(source: Type, target: CollectionType) -> Type | None:
    """Returns the type that the parts of `source` must take in that collection, if any."""
    keyed = isinstance(target, MapType)
    if not isinstance(source, (MapType, ObjectType) if keyed else (ListType, SetType, TupleType)):
        return None
    if target.element is not DYNAMIC:
        return target.element
    types = dict.fromkeys(part_types(source))
    element = unify(types) if types else DYNAMIC
    return None if element is DYNAMIC and len(types) > 1 and not keyed else element


def unify(types: Iterable[Type]) -> Type | None:
    """Returns the type to which all of these convert, if any. A conversion may yet fail."""
    distinct = tuple(dict.fromkeys(types))
    if len(distinct) <= 1:
        return distinct[0] if distinct else None
    return _unify(distinct)


@lru_cache(maxsize=_REMEMBERED)
def _unify(types: tuple[Type, ...]) -> Type | None:
    kinds = {type(t) for t in types if t is not DYNAMIC}
    if len(kinds) == 1 and Type not in kinds:
        return DYNAMIC if DYNAMIC in types else _unify_alike(types)
    if {ObjectType, TupleType} <= kinds:
        return None
    if kinds in ({MapType, ObjectType}, {ListType, TupleType}):
        collections = [t for t in types if isinstance(t, CollectionType) or t is DYNAMIC]
        merged = _as_collection([t for t in types if isinstance(t, (ObjectType, TupleType))])
        unified = merged and unify([*collections, merged])
        if isinstance(unified, CollectionType):
            return unified
    return next((t for t in _by_preference(types) if _takes_all(t, types)), None)


def _unify_alike(types: Sequence[Type]) -> Type | None:
    first = types[0]
    if not all(_same_shape(first, other) for other in types):
        return _as_collection(types)
    columns = [unify(column) for column in zip(*map(part_types, types), strict=True)]
    parts = tuple(part for part in columns if part is not None)
    if len(parts) < len(columns):
        return None
    unified: Type
    if isinstance(first, CollectionType):
        unified = with_element(first, parts[0])
        return unified if _takes_all(unified, types) else None
    if isinstance(first, ObjectType):
        unified = object_of(dict(zip(first.attributes, parts, strict=True)))
    else:
        unified = tuple_of(parts)
    return unified if _takes_all(unified, types) else _as_collection(types)


def _as_collection(types: Sequence[Type]) -> Type | None:
    """Returns the one map for these objects, or the one list for these tuples."""
    element = unify(part for type in types for part in part_types(type))
    if element is None:
        return None
    unified = map_of(element) if isinstance(types[0], ObjectType) else list_of(element)
    return unified if _takes_all(unified, types) else None


def _takes_all(target: Type, types: Iterable[Type]) -> bool:
    return all(can_convert(type, target) for type in types)


def _same_shape(a: Type, b: Type) -> bool:
    if isinstance(a, ObjectType) and isinstance(b, ObjectType):
        return a.attributes.keys() == b.attributes.keys()
    if isinstance(a, TupleType) and isinstance(b, TupleType):
        return len(a.elements) == len(b.elements)
    return isinstance(a, CollectionType) and type(a) is type(b)


def _by_preference(types: Sequence[Type]) -> Iterable[Type]:
    """Orders types with the more general first, and otherwise as given."""
    waiting = list(types)
    while best := [t for t in waiting if not any(_is_preferred(other, t) for other in waiting)]:
        yield from best
        waiting = [t for t in waiting if t not in best]


def _is_preferred(a: Type, b: Type) -> bool:
    if a is b or a is DYNAMIC:
        return False
    if b is DYNAMIC or (a is STRING and b in PRIMITIVES):
        return True
    if not _same_shape(a, b):
        return (type(a), type(b)) in _PREFERRED_KINDS
    ours, theirs = part_types(a), part_types(b)
    return any(map(_is_preferred, ours, theirs)) and not any(map(_is_preferred, theirs, ours))
