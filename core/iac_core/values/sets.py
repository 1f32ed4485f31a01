"""Decides which members of a set are distinct, and the order in which they are visited."""

from collections.abc import Iterable
from functools import cmp_to_key
from operator import itemgetter

from iac_core.values.model import (
    HAS_UNKNOWN,
    MARKS,
    MapValue,
    Marked,
    Null,
    ObjectValue,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    flags_of,
)
from iac_core.values.numbers import Number, Real, compare, to_float
from iac_core.values.rebuild import without_marks
from iac_core.values.text import quoted
from iac_core.values.types import Type, set_of


def make_set(element_type: Type, items: Iterable[Value]) -> Value:
    """Marks on the members, at any depth, move to the set. The members must be of that type."""
    members = list(items)
    strings = {member for member in members if type(member) is str}
    if len(strings) == len(members):
        return SetValue(set_of(element_type), sorted(strings))
    marks = 0
    for member in members:
        marks |= flags_of(member) & MARKS
    if marks:
        members = [without_marks(member) for member in members]
    result = SetValue(set_of(element_type), _arranged(members) if len(members) > 1 else members)
    return Marked(result, marks) if marks else result


def _arranged(members: list[Value]) -> list[Value]:
    """Known members come first, then unknown ones, then a null."""
    words: set[str | bool] = set()
    numbers: set[Number] = set()
    compound: list[Value] = []
    unknown: list[Value] = []
    nulls: list[Value] = []
    negative_zero: list[Number] = []
    for member in members:
        if isinstance(member, (str, bool)):
            words.add(member)
        elif isinstance(member, Real) and not member.numerator:
            # It equals zero, but as in OpenTofu it is a member of its own.
            negative_zero = [member]
        elif isinstance(member, (int, Real)):
            numbers.add(member)
        elif isinstance(member, Unknown):
            unknown.append(member)
        elif isinstance(member, Null):
            nulls = [member]
        else:
            compound.append(member)
    return [
        *sorted(words),
        *_ascending([*negative_zero, *numbers]),
        *_by_spelling(compound),
        *unknown,
        *nulls,
    ]


def _ascending(numbers: list[Number]) -> Iterable[Number]:
    whole = [number for number in numbers if isinstance(number, int)]
    return sorted(whole) if len(whole) == len(numbers) else sorted(numbers, key=cmp_to_key(compare))


def _by_spelling(members: list[Value]) -> list[Value]:
    """Members that hold an unknown are all kept: they may yet turn out to differ."""
    result: list[Value] = []
    last_spelling, alike = "", 0
    for spelling, member in sorted(((spell(m), m) for m in members), key=itemgetter(0)):
        if spelling != last_spelling:
            last_spelling, alike = spelling, len(result)
        elif not flags_of(member) & HAS_UNKNOWN and member in result[alike:]:
            continue
        result.append(member)
    return result


def spell(value: Value) -> str:
    """Returns the text by which OpenTofu sorts. Numbers have ten digits, so it can tie."""
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, Null):
        return "~"
    if isinstance(value, bool):
        return "T" if value else "F"
    if isinstance(value, Real) and not value.numerator:
        return "-0"
    if isinstance(value, (int, Real)):
        return f"{to_float(value):.10g}".replace("-inf", "-Inf").replace("inf", "+Inf")
    if isinstance(value, ObjectValue):
        items = value.items
        return f"<{''.join([spell(items[name]) + ';' for name in sorted(items)])}>"
    if isinstance(value, MapValue):
        items = value.items
        return "{" + "".join([f"{quoted(key)}:{spell(items[key])};" for key in sorted(items)]) + "}"
    if isinstance(value, SequenceValue):
        inside = "".join([spell(item) + ";" for item in value.items])
        return f"<{inside}>" if isinstance(value, TupleValue) else f"[{inside}]"
    return "?"
