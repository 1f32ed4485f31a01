"""`yamlencode`. OpenTofu's emitter descends from libyaml, so libyaml lays the text out."""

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


def _plain(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return number_text(value) if isinstance(value, int | Real) else "null"


def _events(value: Value) -> Iterator[yaml.Event]:
    if isinstance(value, SequenceValue):
        yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value.items:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, MappingValue):
        yield yaml.MappingStartEvent(None, None, True, flow_style=False)
        for key in sorted(value.items):
            yield from _events(key)
            yield from _events(value.items[key])
        yield yaml.MappingEndEvent()
    elif isinstance(value, str):
        yield yaml.ScalarEvent(None, None, (True, True), value, style="|" if "\n" in value else '"')
    else:
        yield yaml.ScalarEvent(None, None, (True, True), _plain(value))


@family.define("yamlencode", Parameter("value", allow_null=True, allow_untyped=True), nullable=True)
def yamlencode(value: Value) -> Value:
    if not is_wholly_known(value):
        return Unknown(STRING)
    if not isinstance(value, str | SequenceValue | MappingValue):
        return f"{_plain(value)}\n...\n"
    events = [
        yaml.StreamStartEvent(),
        yaml.DocumentStartEvent(explicit=False),
        *_events(value),
        yaml.DocumentEndEvent(explicit=False),
        yaml.StreamEndEvent(),
    ]
    text: str = yaml.emit(events, Dumper=yaml.CDumper, allow_unicode=True)
    # libyaml ends a document that keeps blank lines with "..."; OpenTofu does not.
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text
