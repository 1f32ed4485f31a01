"""Defines types. Each is interned, so `is` compares them: build them only with these functions."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import overload


class Type:
    __slots__ = ("has_dynamic", "has_optional", "name", "part_count")

    def __init__(self, name: str, parts: Iterable["Type"] = ()) -> None:
        self.name = name
        self.has_dynamic = name == "dynamic"
        self.has_optional = False
        self.part_count: int = 0
        """`part_count` counts parts at every depth, as if the type were written out."""
        for part in parts:
            self.part_count += 1 + part.part_count
            self.has_dynamic |= part.has_dynamic
            self.has_optional |= part.has_optional

    def __repr__(self) -> str:
        return "any" if self is DYNAMIC else self.name


class CollectionType(Type):
    __slots__ = ("element",)

    def __init__(self, name: str, element: Type) -> None:
        super().__init__(name, (element,))
        self.element = element

    def __repr__(self) -> str:
        return f"{self.name}({self.element!r})"


class ListType(CollectionType):
    __slots__ = ()


class SetType(CollectionType):
    __slots__ = ()


class MapType(CollectionType):
    __slots__ = ()


class TupleType(Type):
    __slots__ = ("elements",)

    def __init__(self, elements: tuple[Type, ...]) -> None:
        super().__init__("tuple", elements)
        self.elements = elements

    def __repr__(self) -> str:
        return f"tuple({list(self.elements)!r})"


class ObjectType(Type):
    """`attributes` is in name order. Only type constraints have `optional` ones."""

    __slots__ = ("attributes", "optional")

    def __init__(self, attributes: dict[str, Type], optional: frozenset[str]) -> None:
        super().__init__("object", attributes.values())
        self.attributes = attributes
        self.optional = optional
        self.has_optional |= bool(optional)

    def __repr__(self) -> str:
        parts = (
            f"{name} = optional({type!r})" if name in self.optional else f"{name} = {type!r}"
            for name, type in self.attributes.items()
        )
        return f"object({{{', '.join(parts)}}})"


STRING = Type("string")
NUMBER = Type("number")
BOOL = Type("bool")
DYNAMIC = Type("dynamic")
PRIMITIVES = (STRING, NUMBER, BOOL)


# `setdefault` is atomic, so two threads that race to make a type still get the same one.
_lists: dict[Type, ListType] = {}
_sets: dict[Type, SetType] = {}
_maps: dict[Type, MapType] = {}
_tuples: dict[tuple[Type, ...], TupleType] = {}
_objects: dict[tuple[tuple[tuple[str, Type], ...], frozenset[str]], ObjectType] = {}


@cache
def list_of(element: Type) -> ListType:
    return _lists.setdefault(element, ListType("list", element))


@cache
def set_of(element: Type) -> SetType:
    return _sets.setdefault(element, SetType("set", element))


@cache
def map_of(element: Type) -> MapType:
    return _maps.setdefault(element, MapType("map", element))


@cache
def tuple_of(elements: tuple[Type, ...]) -> TupleType:
    return _tuples.setdefault(elements, TupleType(elements))


def object_of(attributes: Mapping[str, Type], optional: frozenset[str] = frozenset()) -> ObjectType:
    return _object_of(tuple(attributes.items()), optional)


@cache
def _object_of(attributes: tuple[tuple[str, Type], ...], optional: frozenset[str]) -> ObjectType:
    ordered = tuple(sorted(attributes))
    return _objects.setdefault((ordered, optional), ObjectType(dict(ordered), optional))


@overload
def without_optional(type: ObjectType) -> ObjectType: ...
@overload
def without_optional(type: Type) -> Type: ...
def without_optional(type: Type) -> Type:
    """Returns the type that values have once they are converted to this constraint."""
    return _without_optional(type) if type.has_optional else type


@cache
def _without_optional(type: Type) -> Type:
    if isinstance(type, CollectionType):
        return with_element(type, without_optional(type.element))
    if isinstance(type, TupleType):
        return tuple_of(tuple(map(without_optional, type.elements)))
    if isinstance(type, ObjectType):
        return object_of({name: without_optional(part) for name, part in type.attributes.items()})
    return type


def with_element(kind: CollectionType, element: Type) -> CollectionType:
    """Returns the same kind of collection, of another element."""
    if isinstance(kind, ListType):
        return list_of(element)
    return set_of(element) if isinstance(kind, SetType) else map_of(element)


def part_types(type: Type) -> Iterable[Type]:
    """Returns the types of the elements or attributes."""
    if isinstance(type, CollectionType):
        return (type.element,)
    if isinstance(type, TupleType):
        return type.elements
    return type.attributes.values() if isinstance(type, ObjectType) else ()
