"""Reasons why a run cannot start that a front end can do something about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity

if TYPE_CHECKING:
    from iac_core.config.blocks import Variable

CURED_BY_INIT = ("Module not installed", "Provider not installed", "Backend not initialised")
"""The summaries of the errors that make a `NotInitialised`."""


class NotInitialised(DiagnosticError):
    """`init` has yet to install something."""


class NoConfiguration(DiagnosticError):
    def __init__(self) -> None:
        detail = (
            "This folder has no .tf or .tofu files. Go to one that has, or try `iac-tui demo`. To "
            "remove what a state still holds, use `destroy`."
        )
        super().__init__(Diagnostic(Severity.ERROR, "No configuration files", detail))


class MissingVariables(DiagnosticError):
    def __init__(self, variables: Sequence[Variable]) -> None:
        super().__init__(
            *(
                Diagnostic(
                    Severity.ERROR,
                    "No value for required variable",
                    f'"{variable.name}" has no default. Set it with -var, -var-file or '
                    f"TF_VAR_{variable.name}.",
                    variable.range,
                )
                for variable in variables
            )
        )
        self.variables = list(variables)
