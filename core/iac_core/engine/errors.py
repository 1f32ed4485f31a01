"""The errors that leave the engine. Those with a class of their own a front end can cure."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, Severity, error

if TYPE_CHECKING:
    from iac_core.config.blocks import Variable
    from iac_core.masking.secrets import Secrets

_CURED_BY_INIT = ("Module not installed", "Provider not installed", "Backend not initialised")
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


@contextmanager
def fit_for_users(secrets: Secrets, said: Callable[[], Sequence[Diagnostic]]) -> Iterator[None]:
    """Lets an error out masked, after what was `said` before it, and failed I/O as an error."""
    try:
        yield
    except (DiagnosticError, OSError, UnicodeEncodeError) as problem:
        failure = problem if isinstance(problem, DiagnosticError) else _from_the_system(problem)
        masked = map(secrets.mask_diagnostic, failure.diagnostics)
        failure.diagnostics = tuple(Diagnostics([*said(), *masked]))
        failure.args = DiagnosticError(*failure.diagnostics).args
        if any(diagnostic.summary in _CURED_BY_INIT for diagnostic in failure.diagnostics):
            raise NotInitialised(*failure.diagnostics) from None
        raise failure from None


def _from_the_system(problem: OSError | UnicodeEncodeError) -> DiagnosticError:
    if isinstance(problem, UnicodeEncodeError):
        detail = "It is in an argument, an environment variable, or the name of a file or folder."
        return error("Some text is not UTF-8", detail)
    place = f"{problem.filename}: " if problem.filename else ""
    return error("Cannot read or write", f"{place}{problem.strerror or problem}.")
