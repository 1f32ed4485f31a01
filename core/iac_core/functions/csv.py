"""Implements `csvdecode`. Python's own reader lets through stray quotes that OpenTofu refuses."""

import re
from collections.abc import Iterator

from iac_core.functions.definitions import Family, text
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.values.model import ListValue, ObjectValue, Value
from iac_core.values.types import DYNAMIC, STRING, list_of, object_of

family = Family()

_FIELD = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^",\n]*+))(,|\n|\Z)')


def _records(source: str) -> Iterator[tuple[int, list[str]]]:
    """Returns each record with the offset at which it starts. Empty lines are not records."""
    position = 0
    while position < len(source):
        if source[position] == "\n":
            position += 1
            continue
        start, fields, separator = position, [], ","
        while separator == ",":
            match = _FIELD.match(source, position)
            if match is None:
                raise _bad_line(source, position, "has a quote that is misplaced or never closed")
            quoted, bare, separator = match.groups()
            fields.append(bare if quoted is None else quoted.replace('""', '"'))
            position = match.end()
        yield start, fields


def _bad_line(source: str, offset: int, provider_error: str) -> ArgumentError:
    return ArgumentError(
        f"line {{}} of the CSV {provider_error}", source.count("\n", 0, offset) + 1
    )


@family.define("csvdecode", text("text"), returns=DYNAMIC)
def csvdecode(source: str) -> Value:
    source = source.removesuffix("\r").replace("\r\n", "\n")
    records = _records(source)
    _, names = next(records, (0, []))
    if not names:
        raise ArgumentError("the CSV has no header line")
    type = object_of(dict.fromkeys(names, STRING))
    if len(type.attributes) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ArgumentError("two columns of the CSV are called {}", shown(repeated))
    rows = []
    for start, fields in records:
        if len(fields) != len(names):
            raise _bad_line(source, start, "does not have one field for each column")
        rows.append(ObjectValue(dict(zip(names, fields, strict=True)), type))
    return ListValue(list_of(type), rows)
