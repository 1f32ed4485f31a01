"""Expressions evaluated against a root's configuration and state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.evaluation.console import ConsoleScope
    from iac_core.values.model import Value
    from iac_core.values.types import Type


class Console:
    """A root as it was when the console was opened. Nothing that it evaluates changes anything."""

    def __init__(self, launcher: Launcher, scope: ConsoleScope) -> None:
        self._start = launcher.start
        self._scope = scope
        self.diagnostics = scope.diagnostics
        """What could not be evaluated, and so is unknown here."""

    def evaluate(self, text: str, *, remember: bool = False) -> Run[Value | Type]:
        """Gives an expression's value, or the type for `type(...)`.

        With `remember`, an expression that can hold no secret is added to the history.
        """
        return self._start(
            lambda context: operations.console.evaluate(context, self._scope, text, remember)
        )

    def complete(self, text: str) -> Run[list[str]]:
        """Gives each way to finish the name that `text` ends in, as the whole text."""
        return self._start(lambda context: operations.console.complete(self._scope, text))
