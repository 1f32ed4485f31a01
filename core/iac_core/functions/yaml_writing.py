"""Implements `yamlencode`. OpenTofu's emitter descends from libyaml, so libyaml lays it out."""

import os
import re
from collections.abc import Iterator

import yaml

from iac_core.functions.definitions import Family, Parameter
from iac_core.values.model import (
    MappingValue,
    SequenceValue,
    Unknown,
    Value,
    is_wholly_known,
)
from iac_core.values.numbers import Real, number_text
from iac_core.values.types import STRING

family = Family()

_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', '0abtnvfre"\\N_LP', strict=True))


def _plain(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return number_text(value) if isinstance(value, int | Real) else "null"


def _escaped(character: str) -> str:
    code = ord(character)
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    return (
        f"\\x{code:02X}" if code < 256 else f"\\u{code:04X}" if code < 65536 else f"\\U{code:08X}"
    )


def _events(value: Value, verbatim: dict[str, str]) -> Iterator[yaml.Event]:
    if isinstance(value, SequenceValue):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value.items:
            yield from _events(item, verbatim)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, MappingValue):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        for key in sorted(value.items):
            yield from _events(key, verbatim)
            yield from _events(value.items[key], verbatim)
        yield yaml.MappingEndEvent()
    elif isinstance(value, str):
        if value.startswith("\ufeff"):
            # OpenTofu escapes every character after a byte order mark, and libyaml will not.
            token = os.urandom(16).hex()
            verbatim[token], value = "".join(map(_escaped, value)), token
        yield yaml.ScalarEvent(None, None, (True, True), value, style="|" if "\n" in value else '"')
    else:
        yield yaml.ScalarEvent(None, None, (True, True), _plain(value))


@family.define("yamlencode", Parameter("value", allow_null=True, allow_untyped=True), nullable=True)
def yamlencode(value: Value) -> Value:
    if not is_wholly_known(value):
        return Unknown(STRING)
    if not isinstance(value, str | SequenceValue | MappingValue):
        return f"{_plain(value)}\n...\n"
    verbatim: dict[str, str] = {}
    events = [
        yaml.StreamStartEvent(),
        yaml.DocumentStartEvent(explicit=False),
        *_events(value, verbatim),
        yaml.DocumentEndEvent(explicit=False),
        yaml.StreamEndEvent(),
    ]
    text: str = yaml.emit(events, Dumper=yaml.CDumper, allow_unicode=True)
    if verbatim:
        text = re.sub('(?<=")[0-9a-f]{32}(?=")', lambda m: verbatim.get(m[0], m[0]), text)
    # libyaml ends a document that keeps blank lines with "..."; OpenTofu does not.
    return re.sub(r"(?<=[\n\u2028\u2029])\.\.\.\n\Z", "", text)
