"""Writes a value on one line, for messages."""

from iac_core.values.model import (
    EPHEMERAL,
    MappingValue,
    Marked,
    Null,
    SequenceValue,
    Unknown,
    Value,
)
from iac_core.values.numbers import number_text
from iac_core.values.text import is_identifier, quoted


def literal_text(value: Value) -> str:
    """Writes a value much as HCL would, and hides the parts that are marked."""
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Null):
        return "null"
    if isinstance(value, Unknown):
        return "(known after apply)"
    if isinstance(value, Marked):
        return "(ephemeral value)" if value.marks & EPHEMERAL else "(sensitive value)"
    if isinstance(value, SequenceValue):
        return f"[{', '.join(map(literal_text, value.items))}]"
    if isinstance(value, MappingValue):
        entries = [f"{_key(key)} = {literal_text(value.items[key])}" for key in sorted(value.items)]
        return f"{{ {', '.join(entries)} }}" if entries else "{}"
    return number_text(value)


def _key(key: str) -> str:
    return key if is_identifier(key) else quoted(key)
