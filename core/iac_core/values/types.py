"""Types. Each is interned, so `is` compares them: build them only with the functions here."""

from collections.abc import Iterable, Mapping
from functools import cache


class Type:
    __slots__ = ("has_dynamic", "has_optional", "name")

    def __init__(self, name: str, parts: Iterable["Type"] = ()) -> None:
        self.name = name
        self.has_dynamic = name == "dynamic"
        self.has_optional = False
        for part in parts:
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


@cache
def list_of(element: Type) -> ListType:
    return ListType("list", element)


@cache
def set_of(element: Type) -> SetType:
    return SetType("set", element)


@cache
def map_of(element: Type) -> MapType:
    return MapType("map", element)


@cache
def tuple_of(elements: tuple[Type, ...]) -> TupleType:
    return TupleType(elements)


def object_of(attributes: Mapping[str, Type], optional: frozenset[str] = frozenset()) -> ObjectType:
    return _object_of(tuple(sorted(attributes.items())), optional)


@cache
def _object_of(attributes: tuple[tuple[str, Type], ...], optional: frozenset[str]) -> ObjectType:
    return ObjectType(dict(attributes), optional)
