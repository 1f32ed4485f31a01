"""Defines how a function declares its parameters and its result."""

from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct

from iac_core.hcl.eval.context import Function
from iac_core.hcl.nodes import Call
from iac_core.values.model import Value
from iac_core.values.types import (
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    list_of,
)


class Marks(Enum):
    """Says which of an argument's marks are taken off it and put on the result."""

    ALL = auto()
    OUTER = auto()
    """Elements keep their own. As in OpenTofu, a result left unknown by the wrapper gets none."""
    NONE = auto()


class Kinds(Struct, frozen=True):
    """Offers a choice of collection types, which no type constraint can express."""

    classes: tuple[type[Type], ...]
    description: str


STRINGS = list_of(STRING)
ORDERED = Kinds((ListType, TupleType), "a list or a tuple")
SEQUENCE = Kinds((ListType, SetType, TupleType), "a list, a set or a tuple")
MAPPING = Kinds((MapType, ObjectType), "a map or an object")


class Parameter(Struct, frozen=True):
    name: str
    type: Type = DYNAMIC
    allow_null: bool = False
    allow_unknown: bool = False
    allow_untyped: bool = False
    """Unless this is set, an argument with no type yet makes the result unknown and untyped."""
    marks: Marks = Marks.ALL
    kinds: Kinds | None = None


def text(name: str, marks: Marks = Marks.ALL) -> Parameter:
    return Parameter(name, STRING, marks=marks)


def number(name: str, marks: Marks = Marks.ALL) -> Parameter:
    return Parameter(name, NUMBER, marks=marks)


def anything(name: str, marks: Marks = Marks.ALL) -> Parameter:
    return Parameter(name, allow_null=True, allow_unknown=True, allow_untyped=True, marks=marks)


class FunctionEnvironment(Protocol):
    """Holds what the few functions that depend on more than their arguments need."""

    folder: Path
    pure: bool
    plan_time: str | None

    def built_in(self, call: Call) -> Function: ...


class FunctionSpec(Struct, frozen=True):
    body: Callable[..., Value]
    parameters: tuple[Parameter, ...]
    variadic: Parameter | None
    returns: Type | Callable[..., Type]
    """`returns` is used in place of `body` when an unknown argument leaves the result unknown."""
    nullable: bool = False
    """`nullable` says whether an unknown result makes no promise that it is not null."""
    surrounded: bool = False


Body = TypeVar("Body", bound=Callable[..., Value])


class Family(dict[str, FunctionSpec]):
    """Holds the functions of one module, by name."""

    def define(
        self,
        name: str,
        *parameters: Parameter,
        variadic: Parameter | None = None,
        returns: Type | Callable[..., Type] = STRING,
        nullable: bool = False,
        surrounded: bool = False,
    ) -> Callable[[Body], Body]:
        def register(body: Body) -> Body:
            self[name] = FunctionSpec(body, parameters, variadic, returns, nullable, surrounded)
            return body

        return register
