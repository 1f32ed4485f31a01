"""Defines the language's values.

A known string is a `str` in NFC, a bool a `bool`, a whole number an `int` (but see `Real`) and any
other number a `Real`. Since `True == 1` in Python, test for a number with `type(value) is int` and
compare with `same`. No value is changed once it is made.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeAlias

from msgspec import Struct

from iac_core.values.numbers import Real
from iac_core.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    object_of,
    tuple_of,
)

SENSITIVE = 1
EPHEMERAL = 2
MARKS = SENSITIVE | EPHEMERAL
HAS_UNKNOWN = 4


class Null(Struct, frozen=True):
    type: Type


class Refinement(Struct, frozen=True):
    """Holds what is certain about an unknown value. Each bound says whether it is inclusive."""

    not_null: bool = False
    prefix: str = ""
    lower: tuple[int | Real, bool] | None = None
    upper: tuple[int | Real, bool] | None = None
    min_length: int = 0
    max_length: int | None = None


class Unknown(Struct, frozen=True):
    type: Type
    refinement: Refinement | None = None


class Marked(Struct, frozen=True):
    """`value` is never itself `Marked`, though its elements may be."""

    value: "Value"
    marks: int


class Collection:
    """Represents any value with elements.

    What it holds at any depth is worked out once, in `flags`.
    """

    __slots__ = ("_flags", "size")
    _flags: int
    size: int
    """`size` caches the result of `size_of`, and is -1 until then."""

    @property
    def flags(self) -> int:
        flags = self._flags
        if flags < 0:
            flags = 0
            for item in self.elements():
                if type(item) not in _PLAIN:
                    flags |= flags_of(item)
            self._flags = flags
        return flags

    @property
    @abstractmethod
    def type(self) -> Type: ...

    @abstractmethod
    def elements(self) -> Iterable["Value"]: ...


class SequenceValue(Collection):
    __slots__ = ("items",)
    items: Sequence["Value"]

    def elements(self) -> Iterable["Value"]:
        return self.items

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, SequenceValue)
            and type(other) is type(self)
            and self.type is other.type
            and list(self.items) == list(other.items)
        )

    def __hash__(self) -> int:
        return hash(tuple(self.items))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items)!r})"


class MappingValue(Collection):
    """`items` is in no particular order; the language iterates in order of key."""

    __slots__ = ("items",)
    items: dict[str, "Value"]

    def elements(self) -> Iterable["Value"]:
        return self.items.values()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, MappingValue)
            and type(other) is type(self)
            and self.items == other.items
            and self.type is other.type
        )

    def __hash__(self) -> int:
        return hash(frozenset(self.items.items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.items!r})"


class ListValue(SequenceValue):
    __slots__ = ("type",)
    type: ListType

    def __init__(self, type: ListType, items: Sequence["Value"]) -> None:
        self.type = type
        self.items = items
        self._flags = self.size = -1


class SetValue(SequenceValue):
    """`items` is distinct, unmarked and in the language's order: build one with `make_set`."""

    __slots__ = ("type",)
    type: SetType

    def __init__(self, type: SetType, items: Sequence["Value"]) -> None:
        self.type = type
        self.items = items
        self._flags = self.size = -1


class TupleValue(SequenceValue):
    __slots__ = ("_type",)

    def __init__(self, items: Sequence["Value"], type: TupleType | None = None) -> None:
        self._type = type
        self.items = items
        self._flags = self.size = -1

    @property
    def type(self) -> TupleType:
        if self._type is None:
            self._type = tuple_of(tuple(map(type_of, self.items)))
        return self._type


class MapValue(MappingValue):
    __slots__ = ("type",)
    type: MapType

    def __init__(self, type: MapType, items: dict[str, "Value"]) -> None:
        self.type = type
        self.items = items
        self._flags = self.size = -1


class ObjectValue(MappingValue):
    __slots__ = ("_type",)

    def __init__(self, items: dict[str, "Value"], type: ObjectType | None = None) -> None:
        self._type = type
        self.items = items
        self._flags = self.size = -1

    @property
    def type(self) -> ObjectType:
        if self._type is None:
            self._type = object_of({name: type_of(item) for name, item in self.items.items()})
        return self._type

    def has_type(self, type: Type) -> bool:
        """Tells whether the type is already worked out, and is this one."""
        return self._type is type


Value: TypeAlias = (
    str
    | bool
    | int
    | Real
    | Null
    | Unknown
    | Marked
    | ListValue
    | SetValue
    | TupleValue
    | MapValue
    | ObjectValue
)

_PRIMITIVE_TYPES: dict[type, Type] = {str: STRING, bool: BOOL, int: NUMBER, Real: NUMBER}
_PLAIN = frozenset({*_PRIMITIVE_TYPES, Null})


@cache
def null(type: Type) -> Null:
    return Null(type)


NULL = null(DYNAMIC)
UNKNOWN = Unknown(DYNAMIC)


def type_of(value: Value) -> Type:
    primitive = _PRIMITIVE_TYPES.get(type(value))
    if primitive is not None:
        return primitive
    if isinstance(value, Marked):
        return type_of(value.value)
    # The look-up above has ruled out the primitives, faster than a test that mypy could follow.
    return value.type  # type: ignore[union-attr]


def flags_of(value: Value) -> int:
    """Returns the marks on the value or anywhere in it, and `HAS_UNKNOWN`."""
    if type(value) in _PLAIN:
        return 0
    if isinstance(value, Collection):
        return value.flags
    if isinstance(value, Marked):
        return value.marks | flags_of(value.value)
    return HAS_UNKNOWN


def is_wholly_known(value: Value) -> bool:
    return not flags_of(value) & HAS_UNKNOWN


def same(a: Value, b: Value) -> bool:
    """Tests structural equality, in which types, marks and unknowns count, unlike in `==`."""
    return a is b or (a == b and type_of(a) is type_of(b))
