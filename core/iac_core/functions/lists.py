"""Implements the functions that make one list or tuple out of others."""

from iac_core.functions.definitions import (
    ORDERED,
    SEQUENCE,
    STRINGS,
    Family,
    Marks,
    Parameter,
    number,
)
from iac_core.functions.refusals import ArgumentError, plus, texts, whole
from iac_core.functions.wrapper import converted, require
from iac_core.values.convert import settle
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    Marked,
    ObjectValue,
    Refinement,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    type_of,
)
from iac_core.values.numbers import Number, compare
from iac_core.values.types import (
    DYNAMIC,
    NUMBER,
    ListType,
    SetType,
    TupleType,
    Type,
    list_of,
    tuple_of,
)
from iac_core.values.unify import unify

family = Family()

MAX_RANGE = 1024
ANY_LIST = list_of(DYNAMIC)


def has_unknown_length(value: Value) -> bool:
    """Tells whether a length is unknown, as it is for a set whose unknown members may be equal."""
    if isinstance(value, SetValue):
        return len(value.items) > 1 and not is_wholly_known(value)
    return isinstance(value, Unknown)


def _common_list_type(sequences: tuple[Value, ...]) -> Type | None:
    types = []
    for sequence in sequences:
        if not isinstance(sequence, ListValue | Unknown) or not isinstance(sequence.type, ListType):
            return None
        types.append(sequence.type)
    return types[0] if len(set(types)) == 1 else unify(types)


def _concat_type(*sequences: ListValue | TupleValue | Unknown) -> Type:
    if common := _common_list_type(sequences):
        return common
    elements: list[Type] = []
    for position, sequence in enumerate(sequences):
        require(ORDERED, sequence, position)
        if isinstance(sequence.type, TupleType):
            elements += sequence.type.elements
        elif isinstance(sequence, ListValue):
            elements += [sequence.type.element] * len(sequence.items)
        else:
            return DYNAMIC
    return tuple_of(tuple(elements))


@family.define("concat", variadic=Parameter("lists", marks=Marks.OUTER), returns=_concat_type)
def concat(*sequences: Value) -> Value:
    if not sequences:
        raise ArgumentError("at least one list is needed")
    common = _common_list_type(sequences)
    items: list[Value] = []
    for position, sequence in enumerate(sequences):
        alike = sequence if common is None else converted(sequence, common, position)
        if isinstance(alike, ListValue | TupleValue):
            items += alike.items
        else:
            require(ORDERED, alike, position)
    if not isinstance(common, ListType):
        joined = TupleValue(items)
        sizes = [each.size for each in sequences if isinstance(each, SequenceValue)]
        if common is None and min(sizes) >= 0:
            # Measuring every element again would make a list that doubles slow to refuse.
            joined.size = sum(sizes)
        return joined
    return list_holding(common, items)


def list_holding(type: ListType, items: list[Value]) -> ListValue:
    """Returns a list whose elements settle whatever its type leaves open."""
    try:
        element, settled = settle(items, type.element)
    except ConversionError as problem:
        raise ArgumentError(problem.message) from None
    return ListValue(list_of(element), settled)


@family.define("flatten", Parameter("list", marks=Marks.OUTER), returns=DYNAMIC)
def flatten(sequence: Value) -> Value:
    if not isinstance(sequence, SequenceValue):
        if not is_wholly_known(sequence):
            return UNKNOWN
        raise ArgumentError(f"{SEQUENCE.description} is needed", argument=0)
    flat = _Flattening()
    flat.add(sequence)
    return mark(TupleValue(flat.items) if flat.known else UNKNOWN, flat.marks)


class _Flattening:
    def __init__(self) -> None:
        self.items: list[Value] = []
        self.marks = 0
        self.known = True

    def add(self, sequence: ListValue | SetValue | TupleValue) -> None:
        if has_unknown_length(sequence):
            self.known = False
            return
        for item in sequence.items:
            if type(item) is str or type(item) is ObjectValue:
                self.items.append(item)
                continue
            bare, marks = unmark(item)
            if isinstance(bare, SequenceValue):
                self.marks |= marks
                self.add(bare)
            elif isinstance(bare, Unknown) and isinstance(bare.type, SEQUENCE.classes):
                self.marks |= marks
                self.known = False
            elif bare == UNKNOWN and not isinstance(item, Marked):
                self.known = False
            else:
                self.items.append(item)


@family.define("compact", Parameter("list", STRINGS), returns=STRINGS)
def compact(strings: ListValue) -> Value:
    if not is_wholly_known(strings):
        return Unknown(STRINGS)
    return ListValue(STRINGS, [item for item in strings.items if isinstance(item, str) and item])


@family.define("distinct", Parameter("list", ANY_LIST), returns=type_of)
def distinct(values: ListValue) -> Value:
    if not is_wholly_known(values):
        return Unknown(values.type)
    return ListValue(values.type, list(dict.fromkeys(values.items)))


@family.define("sort", Parameter("list", STRINGS, allow_unknown=True), returns=STRINGS)
def sort(strings: ListValue | Unknown) -> Value:
    if isinstance(strings, Unknown):
        return strings
    if not is_wholly_known(strings):
        length = len(strings.items)
        return Unknown(STRINGS, Refinement(min_length=length, max_length=length))
    return ListValue(STRINGS, sorted(texts(strings, 0)))


def _reverse_type(sequence: Unknown) -> Type:
    type = sequence.type
    if isinstance(type, TupleType):
        return tuple_of(type.elements[::-1])
    return list_of(type.element) if isinstance(type, SetType) else type


@family.define(
    "reverse", Parameter("list", marks=Marks.OUTER, kinds=SEQUENCE), returns=_reverse_type
)
def reverse(sequence: ListValue | SetValue | TupleValue) -> Value:
    if isinstance(sequence, TupleValue):
        return TupleValue(sequence.items[::-1])
    return ListValue(list_of(sequence.type.element), sequence.items[::-1])


@family.define(
    "chunklist",
    Parameter("list", ANY_LIST, marks=Marks.OUTER),
    number("size", Marks.OUTER),
    returns=lambda values, _: list_of(values.type),
)
def chunklist(values: ListValue, size: Number) -> Value:
    step = whole(size, 1) or len(values.items) or 1
    if step < 0:
        raise ArgumentError("the size cannot be negative", argument=1)
    starts = range(0, len(values.items), step)
    chunks = [ListValue(values.type, values.items[start : start + step]) for start in starts]
    return ListValue(list_of(values.type), chunks)


def _bound(index: Number | Unknown, length: int | None, argument: int) -> int | None:
    if isinstance(index, Unknown):
        return None
    position = whole(index, argument)
    if position < 0:
        raise ArgumentError("an index cannot be negative", argument=argument)
    if length is not None and position > length:
        raise ArgumentError("{} is past the end, at {}", position, length, argument=argument)
    return position


def _span(start: Number | Unknown, end: Number | Unknown, length: int | None) -> slice:
    first, last = _bound(start, length, 1), _bound(end, length, 2)
    if first is not None and last is not None and first > last:
        raise ArgumentError("the start cannot come after the end", argument=1)
    return slice(first, last)


def _slice_type(sequence: Value, start: Number | Unknown, end: Number | Unknown) -> Type:
    type = type_of(sequence)
    if not isinstance(type, TupleType):
        _span(start, end, len(sequence.items) if isinstance(sequence, ListValue) else None)
        return type
    span = _span(start, end, len(type.elements))
    return DYNAMIC if None in (span.start, span.stop) else tuple_of(type.elements[span])


@family.define(
    "slice",
    Parameter("list", marks=Marks.OUTER, kinds=ORDERED),
    number("start"),
    number("end"),
    returns=_slice_type,
)
def slice_(sequence: ListValue | TupleValue, start: Number, end: Number) -> Value:
    items = sequence.items[_span(start, end, len(sequence.items))]
    return ListValue(sequence.type, items) if isinstance(sequence, ListValue) else TupleValue(items)


@family.define("range", variadic=number("bounds"), returns=list_of(NUMBER))
def range_(*bounds: Number) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise ArgumentError("it takes an end; a start and an end; or a start, an end and a step")
    current, end = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else compare(end, current) or 1
    direction = -1 if compare(step, 0) < 0 else 1
    if compare(current, end) == direction:
        raise ArgumentError("the step leads away from the end", argument=1)
    items: list[Value] = []
    if type(current) is int and type(end) is int and type(step) is int and step:
        items += range(current, end, step)[: MAX_RANGE + 1]
    else:
        while compare(end, current) == direction and len(items) <= MAX_RANGE:
            items.append(current)
            current = plus(current, step)
    if len(items) > MAX_RANGE:
        raise ArgumentError(f"a range can hold at most {MAX_RANGE} numbers; use a larger step")
    return ListValue(list_of(NUMBER), items)
