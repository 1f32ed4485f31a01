"""Implements `jsonencode` and `jsondecode`."""

import json
import re

from iac_core.functions.definitions import Family, anything, text
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.hcl.syntax.limits import MAX_NESTING
from iac_core.values.errors import CodecError
from iac_core.values.json_codec import encode_implied, from_plain
from iac_core.values.model import Refinement, Unknown, Value, is_wholly_known, type_of
from iac_core.values.numbers import NumberError, parse_number
from iac_core.values.text import WHITE_SPACE
from iac_core.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type

family = Family()

_BLANKS = " \t\r\n"
_ESCAPE = r"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))"
"""The pattern's group matches a surrogate that has no partner."""

_OPENERS = {"string": '"', "object": "{", "map": "{", "tuple": "[", "list": "[", "set": "["}
_TYPES_BY_OPENER = {
    '"': STRING,
    **dict.fromkeys("tf", BOOL),
    **dict.fromkeys("-.0123456789", NUMBER),
    **dict.fromkeys("{[n", DYNAMIC),
}


def json_text(value: Value) -> str:
    try:
        return encode_implied(value).decode()
    except CodecError as problem:
        raise ArgumentError("the value cannot be written as JSON: {}", problem) from None


@family.define("jsonencode", anything("value"))
def jsonencode(value: Value) -> Value:
    if is_wholly_known(value):
        return json_text(value)
    if isinstance(value, Unknown) and not (value.refinement and value.refinement.not_null):
        return Unknown(STRING)
    return Unknown(STRING, Refinement(prefix=_OPENERS.get(type_of(value).name, "")))


def _decoded_type(source: Unknown) -> Type:
    opener = source.refinement.prefix.lstrip(WHITE_SPACE)[:1] if source.refinement else ""
    if opener and opener not in _TYPES_BY_OPENER:
        raise ArgumentError("no JSON starts with {}", shown(opener), argument=0)
    return _TYPES_BY_OPENER.get(opener, DYNAMIC)


@family.define("jsondecode", text("text"), returns=_decoded_type, nullable=True)
def jsondecode(source: str) -> Value:
    # msgspec can neither report a repeated key nor take half of a surrogate pair.
    decoder = json.JSONDecoder(
        object_pairs_hook=_object,
        parse_int=parse_number,
        parse_float=parse_number,
        parse_constant=_no_constant,
    )
    source = re.sub(_ESCAPE, lambda match: "\\ufffd" if match[1] else match[0], source)
    try:
        data, end = decoder.raw_decode(source, len(source) - len(source.lstrip(_BLANKS)))
        # OpenTofu reads no further than a stray closing bracket.
        if source[end:].lstrip(_BLANKS)[:1] not in "]}":
            raise json.JSONDecodeError("More follows the value", source, end)
        _check_depth(data)
        return from_plain(data)
    except (json.JSONDecodeError, NumberError, CodecError) as problem:
        raise ArgumentError("the text is not valid JSON: {}", problem, argument=0) from None
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> ArgumentError:
    return ArgumentError(f"the nesting passes the limit of {MAX_NESTING:,} levels", argument=0)


def _check_depth(data: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        nested = (each for each in level if isinstance(each, dict | list))
        level = [
            part for each in nested for part in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return
    raise _too_deep()


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    entries: dict[str, object] = {}
    for key, item in pairs:
        if key in entries and type_of(from_plain(entries[key])) is not type_of(from_plain(item)):
            raise ArgumentError("the key {} is repeated with another type", shown(key), argument=0)
        entries[key] = item
    return entries


def _no_constant(name: str) -> None:
    raise ArgumentError("JSON has no {}", name, argument=0)
