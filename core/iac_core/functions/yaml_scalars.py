"""Resolves a YAML scalar: YAML 1.2's numbers, with the booleans and timestamps of 1.1."""

import re
from collections.abc import Callable

from iac_core.functions.encodings import from_base64
from iac_core.functions.refusals import ArgumentError, shown
from iac_core.functions.timestamps import moment_of
from iac_core.values.model import NULL, Value
from iac_core.values.numbers import INFINITY, NEGATIVE_INFINITY, parse_number
from iac_core.values.text import normalise

TAG_PREFIX = "tag:yaml.org,2002:"


def _spellings(words: str, value: Value) -> dict[str, Value]:
    cases = (str.lower, str.title, str.upper)
    return {case(word): value for word in words.split() for case in cases}


_WORDS = {
    "": NULL,
    **_spellings("~ null", NULL),
    **_spellings("y yes true on", True),
    **_spellings("n no false off", False),
    **_spellings(".inf +.inf", INFINITY),
    **_spellings("-.inf", NEGATIVE_INFINITY),
}
_NUMBER = re.compile(
    r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+"
    r"|\.[0-9]+[pP][-+]?[0-9]+"
)
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:(?:([Tt])| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(?(4)(Z|[-+]\d\d:\d\d)))?",
    re.ASCII,
)
_RESOLVED_FIRST = re.compile(r"[-+.0-9yYnNtTfFoO~]|\Z")
"""In OpenTofu, how a scalar that starts like this is written outranks most tags."""


def resolve(text: str, tag: str | None, style: str | None) -> Value:
    kind = tag.removeprefix(TAG_PREFIX) if tag else ""
    if tag and (kind == tag or kind not in _READERS):
        raise ArgumentError("the tag {} is not supported", shown(tag))
    if not tag and style:
        return normalise(text)
    if kind not in ("str", "binary") and _RESOLVED_FIRST.match(text):
        if style in ("'", '"'):
            return normalise(text)
        if text in _WORDS:
            return _WORDS[text]
        if not tag and text in (".nan", ".NaN", ".NAN"):
            raise ArgumentError("NaN is not a number of this language")
        if kind in ("", "timestamp") and (timestamp := _timestamp(text)):
            return timestamp
        if _NUMBER.fullmatch(text):
            kind = "float"
    value = _READERS[kind](text)
    if value is None:
        raise ArgumentError(f"{{}} is not a valid {kind}", shown(text))
    return value


def _timestamp(text: str) -> str | None:
    match = _TIMESTAMP.fullmatch(text)
    if match is None:
        return None
    fields = [match[group] or "0" for group in (1, 2, 3, 5, 6, 7)]
    moment = moment_of(fields, None, match[8])
    return str(moment) if moment else None


def _number(text: str) -> Value | None:
    digits = text.replace("_", "")
    try:
        if re.match(r"[-+]?0[box]", digits, re.IGNORECASE):
            number = int(digits, 0)
            return number if -(1 << 63) <= number < 1 << 64 else None
        return parse_number(digits)
    except ValueError:
        return None


def _binary(text: str) -> str:
    from_base64(text)
    return text


_READERS: dict[str, Callable[[str], Value | None]] = {
    "": normalise,
    "str": normalise,
    "binary": _binary,
    "int": _number,
    "float": _number,
    "timestamp": _timestamp,
    "null": lambda _: NULL,
    # Every valid spelling has been found among the words.
    "bool": lambda _: None,
}
