"""Collects values for the root module's variables from every source, in order of precedence."""

import posixpath
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from iac_core.config.blocks import Variable
from iac_core.config.dropped_attributes import check_discarded_input
from iac_core.config.module import Module
from iac_core.config.variable_flag import VariableFlag
from iac_core.diagnostics import (
    DiagnosticError,
    Diagnostics,
    Range,
    Source,
    collecting,
    did_you_mean,
    error,
    raising,
)
from iac_core.hcl.body import Argument
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.eval.repeated_keys import repeated_keys
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.files import parse_expression, parse_file, read_source
from iac_core.masking.variable_files import hiding_values
from iac_core.values.model import Value
from iac_core.values.text import normalise

_PREFIX = "TF_VAR_"
_DEFAULT_FILES = ("terraform.tfvars", "terraform.tfvars.json")
_SUFFIXES = (".tfvars", ".tfvars.json")
_AUTOMATIC = (".auto.tfvars", ".auto.tfvars.json")


class _Text(Struct, frozen=True):
    text: str
    from_flag: bool


class Inputs:
    def __init__(self, given: Mapping[str, _Text | Argument | Value]) -> None:
        self._given = given

    @classmethod
    def collect(
        cls,
        folder: Path,
        environ: Mapping[str, str],
        flags: Iterable[VariableFlag],
        overlay: Mapping[str, str] = {},
    ) -> "Inputs":
        """Raises `DiagnosticError` for flags and files that cannot be read."""
        variables = {
            n.removeprefix(_PREFIX): v for n, v in environ.items() if n.startswith(_PREFIX)
        }
        return cls.of_flags(folder, [*automatic_files(folder), *flags], overlay).over(
            cls.typed(variables)
        )

    @classmethod
    def of_flags(
        cls, folder: Path, flags: Iterable[VariableFlag], overlay: Mapping[str, str] = {}
    ) -> "Inputs":
        given: dict[str, _Text | Argument] = {}
        diagnostics = Diagnostics()
        for flag in flags:
            with collecting(diagnostics):
                is_file, text = flag.is_file, flag.text
                given.update(_read_file(folder, text, overlay) if is_file else _read_flag(flag))
        diagnostics.raise_errors()
        return cls(given)

    @classmethod
    def of(cls, values: Mapping[str, Value]) -> "Inputs":
        return cls(values)

    @classmethod
    def typed(cls, answers: Mapping[str, str]) -> "Inputs":
        """Makes inputs of the user's answers to prompts, which are read like `-var` values."""
        return cls({name: _Text(text, False) for name, text in answers.items()})

    def over(self, other: "Inputs") -> "Inputs":
        return Inputs({**other._given, **self._given})

    def given(self, variable: Variable) -> Value | None:
        """Returns the value as it was given, before any conversion."""
        given = self._given.get(variable.name)
        if not isinstance(given, _Text | Argument):
            return given
        try:
            if isinstance(given, Argument):
                return constant(given.expression)
            return _parse_text(variable, given.text)
        except DiagnosticError:
            if not (variable.sensitive or variable.ephemeral):
                raise
            place = f" at {given.range}" if isinstance(given, Argument) else ""
            raise error(
                "Invalid value for input variable",
                f"The value for var.{variable.name}{place} is not a constant expression. It is "
                "secret, so it is not shown. Strings in it need double quotes.",
                variable.range,
            ) from None

    def literal(self, name: str) -> Value | None:
        """Returns the value given for a name that no variable declares."""
        given = self._given.get(name)
        if isinstance(given, Argument):
            return constant(given.expression)
        return normalise(given.text) if isinstance(given, _Text) else given

    def range(self, variable: Variable) -> Range:
        """Returns where to point when the value will not do."""
        given = self._given.get(variable.name)
        if isinstance(given, Argument) and not (variable.sensitive or variable.ephemeral):
            return given.expression.range
        return variable.range

    def missing(self, module: Module) -> list[Variable]:
        return [
            variable
            for name, variable in sorted(module.variables.items())
            if variable.default is None and name not in self._given
        ]

    def check_declared(self, module: Module, diagnostics: Diagnostics) -> None:
        for name, given in self._given.items():
            if name in module.variables:
                _check_written(module.variables[name], given, diagnostics)
                continue
            summary = "Value for undeclared variable"
            lacking = f"but the root module declares no variable {name!r}."
            if isinstance(given, Argument):
                # The diagnostic has no range, since the line may hold a secret.
                hint = did_you_mean(name, module.variables)
                diagnostics.warning(summary, f"{given.range} sets it, {lacking}{hint}")
            elif isinstance(given, _Text) and given.from_flag:
                hint = did_you_mean(name, module.variables)
                diagnostics.error(summary, f"A -var option sets it, {lacking}{hint}")


def _check_written(
    variable: Variable, given: _Text | Argument | Value, diagnostics: Diagnostics
) -> None:
    """Warns of the parts of a written value that have no effect."""
    if isinstance(given, Argument):
        expression = given.expression
    elif isinstance(given, _Text) and variable.parses_text:
        try:
            expression = _expression_of(variable, given.text)
        except DiagnosticError:
            # Reading the value reports this, without showing a secret.
            return
    else:
        return
    secret, type = variable.sensitive or variable.ephemeral, variable.constraint.type
    diagnostics.extend(key.warning() for key in repeated_keys(expression, secret=secret))
    check_discarded_input(variable.name, expression, type, diagnostics, secret=secret)


def variable_files(folder: Path) -> list[str]:
    """Lists the directory's variable files, whether or not they are read automatically."""
    return sorted(p.name for p in folder.glob("*.tfvars*") if p.name.endswith(_SUFFIXES))


def automatic_files(folder: Path, inside: str = "") -> list[VariableFlag]:
    """Lists the variable files that are read without being named, in the order of reading."""
    files = variable_files(folder / inside)
    names = [name for name in _DEFAULT_FILES if name in files]
    names += [name for name in files if name.endswith(_AUTOMATIC)]
    return [VariableFlag(True, str(Path(inside, name))) for name in names]


def _parse_text(variable: Variable, text: str) -> Value:
    if variable.parses_text:
        return constant(_expression_of(variable, text))
    return normalise(_valid_text(variable, text))


def _expression_of(variable: Variable, text: str) -> Expression:
    name = f"<value for var.{variable.name}>"
    return parse_expression(Source(name, _valid_text(variable, text)))


def _valid_text(variable: Variable, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise error(
            "Invalid value for input variable",
            f"The value for var.{variable.name} is not UTF-8 text.",
            variable.range,
        ) from None
    return text


def _read_flag(flag: VariableFlag) -> dict[str, _Text]:
    name, equals, text = flag.text.partition("=")
    if not equals:
        raise error("Invalid -var option", 'One has no "=". Write -var="NAME=VALUE".')
    if name.endswith(" "):
        raise error("Invalid -var option", f'Remove the space between {name.strip()!r} and "=".')
    return {name: _Text(text, True)}


def _source(path: Path, name: str) -> Source:
    """Reads a variable file. A pipe's text is kept, since the next plan would find it empty."""
    return _piped(path, name, path.stat().st_ino) if path.is_fifo() else read_source(path, name)


@cache
def _piped(path: Path, name: str, inode: int) -> Source:
    return read_source(path, name)


def _read_file(folder: Path, name: str, overlay: Mapping[str, str]) -> dict[str, Argument]:
    in_memory = overlay.get(posixpath.normpath(name))
    source = _source(folder / name, name) if in_memory is None else Source(name, in_memory)
    if not name.endswith((".json", ".tfvars")) and source.text.lstrip().startswith("{"):
        # The name of a file such as a pipe says nothing of its syntax.
        source = Source(f"{name} as .json", source.text)
    with hiding_values(source), raising() as diagnostics:
        return parse_file(source, cached=False).just_arguments(diagnostics)
