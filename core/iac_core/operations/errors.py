"""The errors that leave an operation. A caller can cure those that have a class of their own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from iac_core.config.blocks import Variable
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, Diagnostics, Severity, error
from iac_core.masking.secrets import Secrets


class NotInitialised(DiagnosticError):
    """`init` has yet to install a module or a provider, or to set up the backend."""


class NoConfiguration(DiagnosticError):
    """The root's directory has no configuration files."""

    def __init__(self) -> None:
        detail = (
            "This directory has no .tf or .tofu files. Go to one that has, or try `iac-tui demo`. "
            "To plan or apply the roots below this one, add -all. To remove what a state still "
            "holds, use `destroy`."
        )
        super().__init__(
            Diagnostic(Severity.ERROR, "No configuration files", detail, code=Code.NO_CONFIGURATION)
        )


class MissingVariables(DiagnosticError):
    """Required `variables` have no value. Give them as `answers`, and try again."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        super().__init__(
            *(
                Diagnostic(
                    Severity.ERROR,
                    "No value for required variable",
                    f'The root module input variable "{variable.name}" is not set, and has no '
                    "default value. Set it with -var, -var-file or "
                    f"TF_VAR_{variable.name}.",
                    variable.range,
                    code=Code.MISSING_VARIABLE,
                )
                for variable in variables
            )
        )
        self.variables = list(variables)


@contextmanager
def masking_errors(secrets: Secrets, earlier: Callable[[], Sequence[Diagnostic]]) -> Iterator[None]:
    """Lets an error out masked, after the `earlier` diagnostics. Failed I/O becomes an error."""
    try:
        yield
    except (DiagnosticError, OSError, UnicodeEncodeError) as problem:
        failure = problem if isinstance(problem, DiagnosticError) else _from_the_system(problem)
        masked = map(secrets.mask_diagnostic, failure.diagnostics)
        failure.diagnostics = tuple(Diagnostics([*earlier(), *masked]))
        failure.args = DiagnosticError(*failure.diagnostics).args
        if any(each.code is Code.NOT_INITIALISED for each in failure.diagnostics):
            raise NotInitialised(*failure.diagnostics) from None
        raise failure from None


def _from_the_system(problem: OSError | UnicodeEncodeError) -> DiagnosticError:
    if isinstance(problem, UnicodeEncodeError):
        detail = (
            "It is in an argument, an environment variable, or the name of a file or directory."
        )
        return error("Some text is not UTF-8", detail)
    place = f"{problem.filename}: " if problem.filename else ""
    return error("Cannot read or write", f"{place}{problem.strerror or problem}.")
