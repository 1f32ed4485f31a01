"""Implements `format` and `formatlist`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from iac_core.functions.definitions import SEQUENCE, Family, anything, text
from iac_core.functions.format_verbs import Verb
from iac_core.functions.lists import has_unknown_length
from iac_core.functions.refusals import ArgumentError, check_length, shown
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    Refinement,
    SequenceValue,
    Unknown,
    Value,
    is_wholly_known,
)
from iac_core.values.refinements import not_null, safe_prefix
from iac_core.values.size import size_of
from iac_core.values.text import normalise
from iac_core.values.types import STRING, TupleType, list_of

family = Family()

MAX_WIDTH = 1_000_000

_DIRECTIVE = re.compile(
    r"%(?:%|([0#+ -]*+)([1-9][0-9]*)?(?:\.([0-9]*))?(?:\[([1-9][0-9]{0,8})\])?([A-Za-z]))?"
)
_Formatter: TypeAlias = Callable[[Sequence[Value]], str]


def _size(digits: str | None) -> int | None:
    if digits is None:
        return None
    digits = digits.lstrip("0") or "0"
    if len(digits) > 7 or int(digits) > MAX_WIDTH:
        raise ArgumentError(f"a width or precision is past the limit of {MAX_WIDTH:,}", argument=0)
    return int(digits)


def _parse(spec: str) -> tuple[list[str], list[Verb]]:
    """Returns the verbs, and the literal text before, between and after them."""
    literals, verbs = [""], []
    position = index = 0
    for match in _DIRECTIVE.finditer(spec):
        literals[-1] += spec[position : match.start()]
        position = match.end()
        flags, width, precision, chosen, letter = match.groups()
        if letter:
            index = int(chosen) if chosen else index + 1
            verbs.append(Verb(match[0], letter, flags, _size(width) or 0, _size(precision), index))
            literals.append("")
        elif match[0] == "%%":
            literals[-1] += "%"
        else:
            template = "the % at offset {} starts no verb; write %% for a percent sign"
            raise ArgumentError(template, match.start(), argument=0)
    literals[-1] += spec[position:]
    return literals, verbs


@lru_cache(maxsize=1024)
def _formatter(spec: str) -> _Formatter:
    literals, verbs = _parse(spec)
    check_length(sum(verb.width + (verb.precision or 0) for verb in verbs))
    needed = max((verb.argument for verb in verbs), default=0)
    template = "%s".join(literal.replace("%", "%%") for literal in literals)

    def general(values: Sequence[Value]) -> str:
        if len(values) < needed:
            lacking = next(verb for verb in verbs if verb.argument > len(values))
            raise ArgumentError("there is no value for {}", shown(lacking.text))
        if len(values) > needed:
            raise ArgumentError("no verb uses this value", argument=needed + 1)
        return template % tuple([verb.render(values[verb.argument - 1]) for verb in verbs])

    # Where Python's own verbs agree with the language's, one operation formats the whole text.
    classes = tuple(verb.native_class for verb in verbs)
    if None in classes:
        return general
    return lambda values: (
        spec % tuple(values) if tuple(map(type, values)) == classes else general(values)
    )


@family.define("format", text("format"), variadic=anything("values"))
def format_(spec: str, *values: Value) -> Value:
    for value in values:
        if type(value) is not int and type(value) is not str and not is_wholly_known(value):
            literal, percent, _ = spec.partition("%")
            return Unknown(STRING, Refinement(prefix=safe_prefix(literal) if percent else ""))
    return _formatter(spec)(values)


@family.define("formatlist", text("format"), variadic=anything("values"), returns=list_of(STRING))
def formatlist(spec: str, *values: Value) -> Value:
    count = _row_count(values)
    if count is None:
        return Unknown(list_of(STRING))
    results: list[Value] = []
    size = 0
    for index in range(count):
        row = [each.items[index] if isinstance(each, SequenceValue) else each for each in values]
        known = all(map(is_wholly_known, row))
        results.append(normalise(_formatter(spec)(row)) if known else not_null(STRING))
        check_length(size := size + size_of(results[-1]))
    return ListValue(list_of(STRING), results)


def _row_count(values: Sequence[Value]) -> int | None:
    lengths = []
    known = True
    for position, value in enumerate(values, 1):
        if isinstance(value, Unknown):
            known = known and value != UNKNOWN and not isinstance(value.type, SEQUENCE.classes)
            if isinstance(value.type, TupleType):
                lengths.append(len(value.type.elements))
        elif has_unknown_length(value):
            known = False
        elif isinstance(value, SequenceValue):
            lengths.append(len(value.items))
        if lengths and lengths[-1] != lengths[0]:
            template = "this list has {} elements, but an earlier one has {}"
            raise ArgumentError(template, lengths[-1], lengths[0], argument=position)
    return next(iter(lengths), 1) if known else None
