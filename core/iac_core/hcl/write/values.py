"""Writes known values as HCL."""

from collections.abc import Mapping

from iac_core.hcl.write.formatter import lay_out
from iac_core.values.model import MappingValue, Marked, Null, SequenceValue, Unknown, Value
from iac_core.values.numbers import number_text
from iac_core.values.quoting import quote
from iac_core.values.text import is_identifier


def value_text(value: Value, indent: int = 0) -> str:
    """Lines after the first are indented by `indent` spaces more. Marks are ignored."""
    text = _plain(value)
    return lay_out(text).replace("\n", "\n" + " " * indent) if "\n" in text else text


def arguments_text(arguments: Mapping[str, Value]) -> str:
    """Writes a line `name = value` for each argument, in order of name."""
    return lay_out("".join(f"{name} = {_plain(arguments[name])}\n" for name in sorted(arguments)))


def _plain(value: Value) -> str:
    if isinstance(value, Marked):
        return _plain(value.value)
    if isinstance(value, SequenceValue):
        return f"[{', '.join(map(_plain, value.items))}]"
    if isinstance(value, MappingValue):
        entries: list[str] = []
        for key in sorted(value.items):
            # A bare `for` just after the brace would start a for expression.
            bare = is_identifier(key) and (key != "for" or bool(entries))
            entries.append(f"{key if bare else quote(key)} = {_plain(value.items[key])}\n")
        return "{\n" + "".join(entries) + "}" if entries else "{}"
    if isinstance(value, Unknown):
        raise ValueError("an unknown value cannot be written as HCL")
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, bool | Null):
        return "true" if value is True else "false" if value is False else "null"
    return number_text(value)
