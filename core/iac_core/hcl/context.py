"""What an expression needs from its surroundings."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from iac_core.hcl.nodes import Call, Traversal
from iac_core.values.model import Value

Function: TypeAlias = Callable[[Sequence[Value]], Value]


class FunctionError(Exception):
    """A function refused its arguments. The message holds no sensitive value."""

    def __init__(self, message: str, argument: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.argument = argument


class Context(Protocol):
    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        """The value of a free name, and how many of the steps finding it used up.

        Raises `DiagnosticError` if there is no such thing.
        """

    def function(self, call: Call) -> Function:
        """Raises `DiagnosticError` if there is no such function. `try` and `can` are syntax."""
