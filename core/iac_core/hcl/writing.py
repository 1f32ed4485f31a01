"""Known values written as HCL, laid out as `tofu fmt` leaves them."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from iac_core.hcl.quoting import quote
from iac_core.values.model import MappingValue, Marked, Null, SequenceValue, Unknown, Value
from iac_core.values.numbers import number_text
from iac_core.values.text import graphemes, is_identifier


def value_text(value: Value, indent: int = 0) -> str:
    """Lines after the first are indented by `indent` spaces more. Marks are ignored."""
    lines = [_Line("")]
    _write(value, lines)
    return ("\n" + " " * indent).join(_laid_out(lines))


def arguments_text(arguments: Mapping[str, Value]) -> str:
    """A line `name = value` for each, in order of name."""
    lines: list[_Line] = []
    for name in sorted(arguments):
        lines.append(_Line(name))
        _write(arguments[name], lines)
    return "".join(f"{line}\n" for line in _laid_out(lines))


class _Line:
    def __init__(self, key: str) -> None:
        self.key = key
        self.parts: list[str] = []
        self.opened = 0
        """How many more brackets the line opens than it closes."""

    def bracket(self, bracket: str) -> None:
        self.parts.append(bracket)
        self.opened += 1 if bracket in "[{" else -1


def _write(value: Value, lines: list[_Line]) -> None:
    if isinstance(value, Marked):
        _write(value.value, lines)
    elif isinstance(value, SequenceValue):
        lines[-1].bracket("[")
        for position, item in enumerate(value.items):
            if position:
                lines[-1].parts.append(", ")
            _write(item, lines)
        lines[-1].bracket("]")
    elif isinstance(value, MappingValue):
        lines[-1].bracket("{")
        for position, key in enumerate(sorted(value.items)):
            # A bare `for` just after the brace would start a for expression.
            bare = is_identifier(key) and (key != "for" or position > 0)
            lines.append(_Line(key if bare else quote(key)))
            _write(value.items[key], lines)
        if value.items:
            lines.append(_Line(""))
        lines[-1].bracket("}")
    elif isinstance(value, Unknown):
        raise ValueError("an unknown value cannot be written as HCL")
    elif isinstance(value, str):
        lines[-1].parts.append(quote(value))
    elif isinstance(value, bool | Null):
        lines[-1].parts.append("true" if value is True else "false" if value is False else "null")
    else:
        lines[-1].parts.append(number_text(value))


def _laid_out(lines: list[_Line]) -> Iterator[str]:
    """Neighbouring one-line entries have their equals signs in one column."""
    levels: list[int] = []
    for aligned, group in groupby(lines, lambda line: bool(line.key) and not line.opened):
        neighbours = list(group)
        width = max(len(graphemes(line.key)) for line in neighbours) if aligned else 0
        for line in neighbours:
            _close(levels, -line.opened)
            padding = " " * (width - len(graphemes(line.key)))
            start = f"{line.key}{padding} = " if line.key else ""
            yield "  " * len(levels) + start + "".join(line.parts)
            if line.opened > 0:
                levels.append(line.opened)


def _close(levels: list[int], count: int) -> None:
    """One level of indentation lasts until all the brackets of the line that began it close."""
    while count > 0 and levels:
        remaining = levels.pop() - count
        if remaining > 0:
            levels.append(remaining)
        count = -remaining
