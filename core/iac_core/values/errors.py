"""Defines errors about one part of a value. They name places and types, and never a value."""

from typing import Self

from iac_core.values.paths import Path, Step, path_text


class PathError(Exception):
    def __init__(self, message: str, path: Path = ()) -> None:
        super().__init__(message)
        self.message = message
        self.path = path

    def under(self, step: Step) -> Self:
        """Returns this error, as seen from the value that holds the faulty one."""
        self.path = (step, *self.path)
        return self

    def __str__(self) -> str:
        return f"at {path_text(self.path)}, {self.message}" if self.path else self.message


class ConversionError(PathError):
    """The value cannot be made into the type."""


class CodecError(PathError):
    """The value cannot be written in the format, or the data is not a value of the type."""
