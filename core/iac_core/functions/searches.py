"""Implements the functions that look through values for an answer."""

from iac_core.functions.definitions import (
    ORDERED,
    SEQUENCE,
    Family,
    Marks,
    Parameter,
    anything,
    number,
)
from iac_core.functions.lists import ANY_LIST, has_unknown_length
from iac_core.functions.refusals import ArgumentError, whole
from iac_core.functions.wrapper import converted, require
from iac_core.values.convert import convert
from iac_core.values.equality import equals
from iac_core.values.errors import ConversionError
from iac_core.values.model import (
    ListValue,
    MappingValue,
    Null,
    Refinement,
    SequenceValue,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    null,
    type_of,
)
from iac_core.values.numbers import Number
from iac_core.values.refinements import length_of
from iac_core.values.text import graphemes
from iac_core.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    CollectionType,
    ObjectType,
    TupleType,
    Type,
    list_of,
)
from iac_core.values.unify import unify

family = Family()


@family.define(
    "length",
    Parameter("value", allow_unknown=True, allow_untyped=True, marks=Marks.OUTER),
    returns=NUMBER,
)
def length(value: Value) -> Value:
    if isinstance(value, SequenceValue | MappingValue) and not isinstance(value, SetValue):
        return len(value.items)
    if isinstance(value, str):
        return len(graphemes(value))
    type = type_of(value)
    if isinstance(type, CollectionType):
        return length_of(value)
    if isinstance(type, TupleType):
        return len(type.elements)
    if isinstance(type, ObjectType):
        return len(type.attributes)
    if type is DYNAMIC:
        return Unknown(NUMBER)
    if isinstance(value, Unknown) and type is STRING:
        prefix = value.refinement.prefix if value.refinement else ""
        return Unknown(NUMBER, Refinement(lower=(len(graphemes(prefix)), True)))
    raise ArgumentError(f"a {type.name} has no length; strings and collections do", argument=0)


def _wrapped(index: Number, length: int) -> int:
    position = whole(index, 1)
    if not length:
        raise ArgumentError("an empty list has no element to give", argument=0)
    return position % length


def _element_type(sequence: Value, index: Number | Unknown) -> Type:
    type = type_of(sequence)
    if isinstance(type, TupleType) and not isinstance(index, Unknown):
        return type.elements[_wrapped(index, len(type.elements))]
    return type.element if isinstance(type, CollectionType) else DYNAMIC


@family.define(
    "element",
    Parameter("list", marks=Marks.OUTER, kinds=ORDERED),
    number("index"),
    returns=_element_type,
    nullable=True,
)
def element(sequence: ListValue | TupleValue, index: Number) -> Value:
    return sequence.items[_wrapped(index, len(sequence.items))]


def _one_type(sequence: Value) -> Type:
    type = type_of(sequence)
    if isinstance(type, CollectionType):
        return type.element
    if isinstance(type, TupleType) and len(type.elements) <= 1:
        return type.elements[0] if type.elements else DYNAMIC
    raise ArgumentError("there is more than one element", argument=0)


@family.define("one", Parameter("list", kinds=SEQUENCE), returns=_one_type, nullable=True)
def one(sequence: ListValue | SetValue | TupleValue) -> Value:
    if has_unknown_length(sequence):
        return Unknown(_one_type(sequence))
    if len(sequence.items) > 1:
        raise ArgumentError("there is more than one element", argument=0)
    return sequence.items[0] if sequence.items else null(_one_type(sequence))


@family.define("alltrue", Parameter("list", list_of(BOOL)), returns=BOOL)
def alltrue(conditions: ListValue) -> Value:
    first = next((item for item in conditions.items if item is not True), True)
    return Unknown(BOOL) if isinstance(first, Unknown) else first is True


@family.define("anytrue", Parameter("list", list_of(BOOL)), returns=BOOL)
def anytrue(conditions: ListValue) -> Value:
    return True in conditions.items or (not is_wholly_known(conditions) and Unknown(BOOL))


@family.define(
    "contains",
    Parameter("list"),
    Parameter("value", allow_null=True, allow_untyped=True),
    returns=BOOL,
)
def contains(sequence: Value, wanted: Value) -> Value:
    if not isinstance(sequence, SequenceValue):
        raise ArgumentError(f"{SEQUENCE.description} is needed", argument=0)
    if isinstance(wanted, str) and is_wholly_known(sequence):
        return wanted in sequence.items
    answers = {equals(wanted, item) for item in sequence.items} - {False}
    return True in answers or (bool(answers) and Unknown(BOOL))


@family.define("index", Parameter("list"), Parameter("value"), returns=NUMBER)
def index(sequence: Value, wanted: Value) -> Value:
    if not isinstance(sequence, ListValue | TupleValue):
        raise ArgumentError(f"{ORDERED.description} is needed", argument=0)
    for position, item in enumerate(sequence.items):
        answer = equals(item, wanted)
        if answer is not False:
            return position if answer is True else Unknown(NUMBER)
    raise ArgumentError("the value is not in the list", argument=1)


@family.define("coalesce", variadic=anything("values"), returns=DYNAMIC)
def coalesce(*values: Value) -> Value:
    types = list(map(type_of, values))
    common = types[0] if len(set(types)) == 1 else unify(types)
    if common is None and values:
        raise ArgumentError("the arguments have no type in common")
    for value in values:
        try:
            candidate = convert(value, common or DYNAMIC)
        except ConversionError:
            # OpenTofu passes over a value that does not fit the type that it chose.
            continue
        if isinstance(candidate, Unknown):
            return Unknown(common or DYNAMIC)
        if not isinstance(candidate, Null) and candidate != "":
            return candidate
    raise ArgumentError("every argument is null or an empty string")


@family.define("coalescelist", variadic=anything("lists"), returns=DYNAMIC)
def coalescelist(*sequences: Value) -> Value:
    for position, sequence in enumerate(sequences):
        if isinstance(sequence, Unknown):
            break
        require(ORDERED, sequence, position)
    for sequence in sequences:
        if isinstance(sequence, Unknown):
            return Unknown(DYNAMIC)
        if isinstance(sequence, SequenceValue) and sequence.items:
            return sequence
    raise ArgumentError("every argument is null or empty")


def _key_type(keys: Value, wanted: Value) -> Type:
    common = unify([type_of(keys), type_of(wanted)])
    if common is None:
        raise ArgumentError("the keys and the wanted keys have no type in common")
    return common


def _matchkeys_type(values: Value, keys: Value, wanted: Value) -> Type:
    _key_type(keys, wanted)
    return type_of(values)


@family.define(
    "matchkeys",
    Parameter("values", ANY_LIST),
    Parameter("keys", ANY_LIST),
    Parameter("wanted", ANY_LIST),
    returns=_matchkeys_type,
)
def matchkeys(values: ListValue, keys: ListValue, wanted: ListValue) -> Value:
    common = _key_type(keys, wanted)
    if len(values.items) != len(keys.items):
        raise ArgumentError("there must be as many keys as values", argument=1)
    if wanted.items and not all(map(is_wholly_known, (values, keys))):
        return Unknown(values.type)
    candidates, targets = converted(keys, common, 1), converted(wanted, common, 2)
    assert isinstance(candidates, ListValue) and isinstance(targets, ListValue)
    known = set(targets.items)
    found = [
        value for key, value in zip(candidates.items, values.items, strict=True) if key in known
    ]
    if not is_wholly_known(targets):
        # OpenTofu answers with a known, empty list as soon as one comparison is unknown.
        for key in candidates.items:
            answers = (equals(key, target) for target in targets.items)
            if isinstance(next((each for each in answers if each is not False), False), Unknown):
                return ListValue(values.type, [])
    return ListValue(values.type, found)
