"""Checks a backend's settings against the arguments that it takes."""

import os
from collections.abc import Mapping
from pathlib import Path

from iac_core.diagnostics import DiagnosticError, Range, did_you_mean, error
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.model import MappingValue, Null, ObjectValue, SequenceValue, Value, null
from iac_core.values.types import ObjectType

_TRUE, _FALSE = ("1", "t", "true"), ("0", "f", "false")


def conform(name: str, value: Value, owner: ObjectType, range: Range | None = None) -> Value:
    """Converts one setting to its argument's type. An unknown name is refused at any depth."""
    type = owner.attributes.get(name)
    if type is None:
        hint = did_you_mean(name, owner.attributes)
        raise error("Unsupported argument", f'"{name}" is not supported here.{hint}', range)
    if isinstance(type, ObjectType) and isinstance(value, MappingValue):
        return conform_all(value.items, type, range)
    try:
        return convert(value, type)
    except ConversionError as problem:
        raise error("Invalid argument", f'"{name}" is not valid: {problem}.', range) from None


def conform_all(
    settings: Mapping[str, Value], type: ObjectType, range: Range | None = None
) -> ObjectValue:
    items: dict[str, Value] = {name: null(part) for name, part in type.attributes.items()}
    for name, value in settings.items():
        if not isinstance(value, Null):
            items[name] = conform(name, value, type, range)
    return ObjectValue(items, type)


class Options:
    """Reads conformed settings. Where one is not set, the named environment variables are tried."""

    def __init__(
        self,
        owner: str,
        settings: Mapping[str, Value],
        environ: Mapping[str, str],
        range: Range | None = None,
    ) -> None:
        self.environ = environ
        self._owner = owner
        self._settings = {n: v for n, v in settings.items() if not isinstance(v, Null)}
        self._range = range

    def __contains__(self, name: str) -> bool:
        return name in self._settings

    def invalid(self, detail: str) -> DiagnosticError:
        return error("Invalid settings", f"In {self._owner}, {detail}.", self._range)

    def at_most_one(self, *names: str) -> None:
        given = [f'"{name}"' for name in names if name in self]
        if len(given) > 1:
            raise self.invalid(f"{' and '.join(given)} cannot be set together")

    def text(self, name: str, *variables: str, default: str = "") -> str:
        if name in self:
            return str(self._settings[name])
        return next(filter(None, map(self.environ.get, variables)), default)

    def required(self, name: str, *variables: str) -> str:
        if text := self.text(name, *variables):
            return text
        elsewhere = f", or {variables[0]} in the environment" if variables else ""
        raise self.invalid(f'"{name}" must be set{elsewhere}')

    def flag(self, name: str, *variables: str, default: bool = False) -> bool:
        text = self.text(name, *variables, default=str(default)).lower()
        if text not in _TRUE + _FALSE:
            raise self.invalid(f'"{name}" must be true or false')
        return text in _TRUE

    def number(self, name: str, *variables: str, default: int = 0) -> int:
        text = self.text(name, *variables, default=str(default))
        if not text.isdecimal():
            raise self.invalid(f'"{name}" must be a whole number that is not negative')
        return int(text)

    def texts(self, name: str) -> list[str]:
        value = self._settings.get(name)
        items = value.items if isinstance(value, SequenceValue) else ()
        return [item for item in items if isinstance(item, str)]

    def mapping(self, name: str) -> dict[str, str]:
        return {key: item for key, item in self._inside(name).items() if isinstance(item, str)}

    def nested(self, name: str) -> "Options":
        return Options(f'"{name}" of {self._owner}', self._inside(name), self.environ, self._range)

    def blocks(self, name: str) -> list["Options"]:
        value, owner = self._settings.get(name), f'"{name}" of {self._owner}'
        blocks = value.items if isinstance(value, SequenceValue) else ()
        bodies = (block.items for block in blocks if isinstance(block, MappingValue))
        return [Options(owner, body, self.environ, self._range) for body in bodies]

    def path(self, text: str, folder: Path) -> Path:
        """A path in a setting is relative to the root's folder, and may start with `~`."""
        if text.startswith("~/") and (home := self.environ.get("HOME")):
            text = home + text[1:]
        return folder / os.path.expanduser(text)

    def file(self, text: str, folder: Path) -> bytes:
        """The result is the content of the file that a setting names."""
        try:
            return self.path(text, folder).read_bytes()
        except (OSError, ValueError) as problem:
            reason = problem.strerror if isinstance(problem, OSError) else problem
            raise self.invalid(f"the file {text} cannot be read: {reason}") from None

    def renamed(self, names: Mapping[str, str]) -> "Options":
        settings = {new: self._settings[old] for old, new in names.items() if old in self}
        return Options(self._owner, settings, self.environ, self._range)

    def with_environ(self, environ: Mapping[str, str]) -> "Options":
        return Options(self._owner, self._settings, environ, self._range)

    def _inside(self, name: str) -> Mapping[str, Value]:
        value = self._settings.get(name)
        return value.items if isinstance(value, MappingValue) else {}
