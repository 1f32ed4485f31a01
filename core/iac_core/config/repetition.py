"""Decodes `count`, `for_each` and `enabled`."""

from iac_core.config.block_reader import BlockReader
from iac_core.config.blocks import Repetition
from iac_core.diagnostics import DiagnosticError, Range, error
from iac_core.values.describe import type_name
from iac_core.values.model import (
    EPHEMERAL,
    SENSITIVE,
    MappingValue,
    Marked,
    Null,
    SetValue,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.types import DYNAMIC, STRING, MapType, ObjectType, SetType


def repetition(
    parts: BlockReader, lifecycle: BlockReader | None, *, module: bool = False
) -> Repetition | None:
    """Decodes `count`, `for_each` or `enabled`. Of two kinds, the one that OpenTofu obeys wins."""
    found = []
    if count := parts.expression("count"):
        found.append(Repetition("count", count))
    if for_each := parts.expression("for_each"):
        found.append(Repetition("for_each", for_each))
    if lifecycle:
        lifecycle.keep_original("enabled")
        if enabled := lifecycle.expression("enabled"):
            found.insert(len(found) if module else int(bool(count)), Repetition("enabled", enabled))
    if len(found) > 1:
        kinds = " and ".join(f'"{each.kind}"' for each in found)
        detail = f"This block has {kinds}, but only one may say how many instances there are."
        range = found[1].expression.range
        if len({each.expression.range.source.name for each in found}) == len(found):
            detail += f' An override cannot take one away, and "{found[0].kind}" is the one obeyed.'
            parts.diagnostics.warning("Conflicting meta-arguments", detail, range)
        else:
            parts.diagnostics.error("Conflicting meta-arguments", detail, range)
    return found[0] if found else None


def for_each_items(value: Value, range: Range) -> dict[str, Value] | None:
    """Returns `each.value` by key, in order of key, or None while the keys are unknown."""

    def invalid(detail: str) -> DiagnosticError:
        return error("Invalid for_each argument", detail, range)

    if isinstance(value, Marked):
        if value.marks & (SENSITIVE | EPHEMERAL):
            kind = "sensitive" if value.marks & SENSITIVE else "ephemeral"
            raise invalid(f"The value is {kind}, and its keys would show in addresses.")
        value = value.value
    type = type_of(value)
    if isinstance(value, Null):
        raise invalid("The value is null. For no instances, give an empty map or set.")
    if type is not DYNAMIC and not isinstance(type, MapType | ObjectType | SetType):
        raise invalid(
            f"This must be a map or a set of strings, but its type is {type_name(type)}. "
            "toset() makes a set of a list."
        )
    if isinstance(value, MappingValue):
        return {key: value.items[key] for key in sorted(value.items)}
    if not isinstance(value, SetValue) or not is_wholly_known(value):
        return None
    if value.items and value.type.element is not STRING:
        raise invalid(f"A set must be of strings, but this is a {type_name(type)}.")
    keys = [key for key in value.items if isinstance(key, str)]
    if len(keys) < len(value.items):
        raise invalid("The set holds a null, which cannot be a key.")
    return {key: key for key in keys}
