"""Finds the line of each key in a TOML file, which `tomllib` does not keep."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from iac_core.diagnostics import Range, Source, error

Keys = tuple[str, ...]

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


class TomlFile:
    def __init__(self, source: Source, secret_keys: frozenset[str]) -> None:
        """No range shows the values that are under one of the `secret_keys`."""
        self._source = source
        self._secret_keys = secret_keys
        self._lines = source.text.split("\n")

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._source.text)
        except RecursionError:
            raise error(
                "Invalid TOML", "Its values are nested too deeply.", self._line(0)
            ) from None
        except tomllib.TOMLDecodeError as problem:
            position = _POSITION.search(str(problem))
            last = self._source.text.rstrip().count("\n")
            index = int(position[1]) - 1 if position and position[1] else last
            detail = f"{_POSITION.sub('', str(problem))}."
            raise error("Invalid TOML", detail, self._line(index, hidden=True)) from None

    def place(self, *keys: str) -> Range:
        """Returns the line that first sets the key, or else the nearest table around it."""
        while keys and keys not in self._indexes:
            keys = keys[:-1]
        index = self._indexes.get(keys, 0)
        words = {*keys, *re.findall(r"(\w+)\W*[=.]", self._lines[index])}
        return self._line(index, hidden=not self._secret_keys.isdisjoint(words))

    def _line(self, index: int, *, hidden: bool = False) -> Range:
        line = self._lines[index].rstrip()
        if hidden and not line.lstrip().startswith("["):
            name, equals, value = line.partition("=") if "=" in line else ("", "", line)
            line = name + equals + re.sub(r'[^\s"\[\]{},=]', "*", value)
        # Only this line is kept, since its neighbours may hold secrets.
        return Range(Source(self._source.name, "\n" * index + line), index, index + len(line))

    @cached_property
    def _indexes(self) -> dict[Keys, int]:
        """Maps keys to lines. A statement is the shortest run of lines that parses alone."""
        found: dict[Keys, int] = {}
        table: Keys = ()
        start = 0
        for end, line in enumerate(self._lines, 1):
            if end > start + 1 and not re.search(r"[\]}]|'''|\"\"\"", line):
                continue
            try:
                statement = tomllib.loads("\n".join(self._lines[start:end]) + "\n")
            except tomllib.TOMLDecodeError:
                continue
            is_header = self._lines[start].lstrip().startswith("[")
            for keys in _all_keys(statement, () if is_header else table):
                found.setdefault(keys, start)
                table = keys if is_header else table
            start = end
        return found


def _all_keys(table: Mapping[str, object], above: Keys) -> Iterator[Keys]:
    for key, value in table.items():
        yield (*above, key)
        if isinstance(value, dict):
            yield from _all_keys(value, (*above, key))
