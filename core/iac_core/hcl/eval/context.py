"""Defines the context in which an expression finds its names and functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeAlias

from msgspec import Struct

from iac_core.diagnostics import error
from iac_core.hcl.nodes import Call, Expression, Traversal
from iac_core.values.model import Value

Function: TypeAlias = Callable[[Sequence[Value]], Value]


class FunctionError(Exception):
    """A function refused its arguments. The message holds no sensitive value."""

    def __init__(self, message: str, argument: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.argument = argument


class Context(Protocol):
    """Gives an expression the values of its free names, and the functions that it calls."""

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        """Returns the value of a free name, and how many of the steps finding it used up.

        Raises `DiagnosticError` if there is no such thing. Like any other error, `try` and an
        untaken branch swallow it.
        """

    def function(self, call: Call) -> Function:
        """Raises `DiagnosticError` if there is no such function. `try` and `can` are syntax."""


class _NoNames:
    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        detail = (
            "Only a constant value is allowed here. If this is meant as text, put it in quotes."
        )
        raise error("Variables not allowed", detail, traversal.range)

    def function(self, call: Call) -> Function:
        raise error(
            "Function calls not allowed", "Only a constant value is allowed here.", call.name_range
        )


NO_NAMES: Context = _NoNames()


class LoopKey(Struct, frozen=True):
    """Names the element that a `for`, a splat or a dynamic block has got to."""

    collection: Expression
    key: Value
    secret: bool


class WithNames(Struct, frozen=True, eq=False):
    """Represents a context with some more names, which hide any of the same name in it."""

    outer: Context
    names: Mapping[str, Value]
    secret: bool = False
    """If this is set, some names came from a marked value, so no message may show them."""
    keys: tuple[LoopKey, ...] = ()
    """These loops gave the names, the outermost first."""

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        value = self.names.get(traversal.root)
        return self.outer.resolve(traversal) if value is None else (value, 0)

    def function(self, call: Call) -> Function:
        return self.outer.function(call)


def with_names(
    context: Context,
    names: Mapping[str, Value],
    *,
    secret: bool = False,
    keys: tuple[LoopKey, ...] = (),
) -> Context:
    return WithNames(context, names, secret or holds_secrets(context), loop_keys(context) + keys)


def loop_keys(context: Context) -> tuple[LoopKey, ...]:
    return context.keys if isinstance(context, WithNames) else ()


def holds_secrets(context: Context) -> bool:
    return isinstance(context, WithNames) and context.secret


def is_secret_name(name: str, context: Context) -> bool:
    while isinstance(context, WithNames):
        if name in context.names:
            return context.secret
        context = context.outer
    return False
