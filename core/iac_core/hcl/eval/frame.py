"""Holds the state of one evaluation, which every compiled closure is given.

A mistake does not raise. It is noted, and the closure gives a placeholder of the best type known,
because a conditional's type depends on both branches even when the untaken one fails. Most mistakes
are then dropped, by `try` or such a branch, so none is put into words until the end.
"""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from msgspec import Struct

from iac_core.diagnostics import Diagnostic, DiagnosticError, Range, Severity
from iac_core.hcl.eval.context import Context, LoopKey
from iac_core.hcl.nodes import Expression
from iac_core.values.model import UNKNOWN, Value

Explanation: TypeAlias = Callable[[bool], Iterable[Diagnostic]]
"""An explanation is told whether even unmarked values may be secret."""
_Outside: TypeAlias = tuple[dict[str, Value], bool]


class Problem(Struct, frozen=True):
    subject: Expression | None
    """`subject` is the expression whose references are worth showing."""
    explain: Explanation
    bound: dict[str, Value]
    secret: bool
    keys: tuple[LoopKey, ...]


class Frame:
    __slots__ = ("bound", "context", "loops", "problems", "resolved", "secret")

    def __init__(self, context: Context) -> None:
        self.context = context
        self.problems: list[Problem] = []
        self.bound: dict[str, Value] = {}
        """`bound` holds the variables of the enclosing loops."""
        self.resolved: dict[Expression, Value] = {}
        """`resolved` holds the references that have been followed inside loops."""
        self.secret = False
        """This is set in a loop over a marked collection, whose elements bear no mark."""
        self.loops: tuple[tuple[Expression, dict[str, Value], str, bool], ...] = ()
        """Each enclosing loop has its collection, variables, name for the key, and secrecy."""

    def enter_loop(self, collection: Expression, key_name: str, *, secret: bool) -> _Outside:
        """Starts a loop that binds its key to `key_name`. Returns what `leave_loop` restores."""
        outside = self.bound, self.secret
        self.bound, self.secret = self.bound.copy(), self.secret or secret
        self.bound[key_name] = UNKNOWN
        self.loops += ((collection, self.bound, key_name, self.secret),)
        return outside

    def leave_loop(self, outside: _Outside) -> None:
        self.bound, self.secret = outside
        self.loops = self.loops[:-1]

    def defer(self, subject: Expression | None, explain: Explanation) -> Value:
        keys = [LoopKey(of, bound[name], secret) for of, bound, name, secret in self.loops]
        self.problems.append(Problem(subject, explain, self.bound.copy(), self.secret, (*keys,)))
        return UNKNOWN

    def fail(self, subject: Expression, summary: str, detail: str) -> Value:
        return self.defer(subject, lambda _: [mistake(summary, detail, subject.range)])

    def relay(self, failure: DiagnosticError) -> Value:
        diagnostics = failure.diagnostics
        return self.defer(None, lambda _: diagnostics)


Runner: TypeAlias = Callable[[Frame], Value]
Compiled: TypeAlias = Runner | Value
"""A constant is compiled to its value."""


def runner(compiled: Compiled) -> Runner:
    if callable(compiled):
        return compiled
    value = compiled
    return lambda _: value


def mistake(summary: str, detail: str, range: Range) -> Diagnostic:
    return Diagnostic(Severity.ERROR, summary, detail, range)
