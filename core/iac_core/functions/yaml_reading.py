"""Implements `yamldecode`, which builds a value from libyaml's events."""

import re
from collections.abc import Iterator

import yaml

from iac_core.functions.definitions import Family, text
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.functions.wrapper import converted
from iac_core.functions.yaml_scalars import TAG_PREFIX, resolve
from iac_core.values.model import ObjectValue, TupleValue, Value
from iac_core.values.types import DYNAMIC, STRING

family = Family()

MAX_DEPTH = 100
MAX_ALIASED = 1_000_000
"""Aliases may add at most this many values to a document."""

_COLON = "\U0010fffd"
"""This private character temporarily replaces a colon that libyaml would refuse."""


class _Reader:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Value, int] | None] = {}
        self._written = self._aliased = 0
        self.line = 1

    def _next(self) -> yaml.Event:
        event = next(self._events)
        if event.start_mark is not None:
            self.line = event.start_mark.line + 1
        return event

    def document(self) -> Value:
        self._next()
        start = self._next()
        if not isinstance(start, yaml.DocumentStartEvent):
            raise ArgumentError("there is no document")
        if start.version not in (None, (1, 1)):
            raise ArgumentError("a %YAML directive can only name version 1.1")
        value = self._value(self._next(), 0)
        self._next()
        if not isinstance(self._next(), yaml.StreamEndEvent):
            raise ArgumentError("a second document starts here, and only one is allowed")
        return value

    def _value(self, event: yaml.Event, depth: int) -> Value:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "")
        if depth > MAX_DEPTH:
            raise ArgumentError(f"the nesting passes the limit of {MAX_DEPTH} levels")
        assert isinstance(event, yaml.NodeEvent)
        before = self._written + self._aliased
        self._written += 1
        if event.anchor:
            self._anchors[event.anchor] = None
        if isinstance(event, yaml.ScalarEvent):
            value = resolve(event.value, event.tag, event.style)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = TupleValue(
                [self._value(each, depth + 1) for each in self._inside(event, "seq")]
            )
        else:
            assert isinstance(event, yaml.MappingStartEvent)
            value = self._mapping(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._written + self._aliased - before
        return value

    def _inside(self, start: yaml.CollectionStartEvent, kind: str) -> Iterator[yaml.Event]:
        if start.tag and start.tag != TAG_PREFIX + kind:
            raise ArgumentError("the tag {} is not supported here", shown(start.tag))
        while not isinstance(event := self._next(), yaml.CollectionEndEvent):
            yield event

    def _alias(self, name: str) -> Value:
        anchored = self._anchors.get(name)
        if anchored is None:
            raise ArgumentError("no anchor called {} is complete before this alias", shown(name))
        self._aliased += anchored[1]
        if self._aliased > MAX_ALIASED:
            raise ArgumentError(f"aliases pass the limit of {MAX_ALIASED:,} values")
        return anchored[0]

    def _mapping(self, start: yaml.MappingStartEvent, depth: int) -> Value:
        items: dict[str, Value] = {}
        for key in self._inside(start, "map"):
            if not isinstance(key, yaml.ScalarEvent):
                raise ArgumentError("a key must be a string")
            if key.tag == TAG_PREFIX + "merge" or (key.value == "<<" and not key.tag):
                merged = self._value(self._next(), depth)
                # As in OpenTofu, and against YAML's own rule, a later key wins.
                for mapping in merged.items if isinstance(merged, TupleValue) else (merged,):
                    if not isinstance(mapping, ObjectValue):
                        raise ArgumentError("only a mapping, or a list of them, can follow <<")
                    items |= mapping.items
                continue
            # Unlike a value, a key written as a block is resolved as if it were plain.
            style = key.style if key.style in ("'", '"') else None
            name = converted(resolve(key.value, key.tag, style), STRING, 0)
            if not isinstance(name, str):
                raise ArgumentError("a key cannot be null")
            items[name] = self._value(self._next(), depth)
        return ObjectValue(items)


def _events(source: str) -> Iterator[yaml.Event]:
    r"""Returns libyaml's events, but with `\'` and `[a:, b]` read as OpenTofu reads them."""
    if "\\'" in source:
        source = _without_escaped_apostrophes(source.removeprefix("\ufeff"))
    hidden = 0
    if _COLON not in source:
        source, hidden = re.subn(r":(?<=\w:)(?=[,\]}])", _COLON, source)
    for event in yaml.parse(source, Loader=yaml.CBaseLoader):
        if hidden and isinstance(event, yaml.ScalarEvent):
            event.value = event.value.replace(_COLON, ":")
        yield event


def _without_escaped_apostrophes(source: str) -> str:
    """Only double quotes have escapes. A copy that libyaml accepts shows where they are."""
    pieces: list[str] = []
    position = 0
    for token in yaml.scan(source.replace("\\'", "_'"), Loader=yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken) and token.style == '"':
            assert token.start_mark is not None
            assert token.end_mark is not None
            start, end = token.start_mark.index, token.end_mark.index
            quoted = re.sub(r"\\(')|(\\.)", r"\1\2", source[start:end])
            pieces += source[position:start], quoted
            position = end
    return "".join(pieces) + source[position:]


@family.define("yamldecode", text("text"), returns=DYNAMIC, nullable=True)
def yamldecode(source: str) -> Value:
    reader = _Reader(_events(source))
    try:
        return reader.document()
    except ArgumentError as refusal:
        raise refusal.after(f"on line {reader.line} of the YAML, ") from None
    except yaml.MarkedYAMLError as problem:
        line = problem.problem_mark.line + 1 if problem.problem_mark else reader.line
        raise ArgumentError(
            f"on line {line} of the YAML: {{}}", problem.problem, argument=0
        ) from None
    except yaml.YAMLError:
        raise ArgumentError("the YAML holds a control character", argument=0) from None
