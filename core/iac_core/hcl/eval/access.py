"""Takes an attribute or an element from a value."""

from iac_core.diagnostics import Diagnostic, DiagnosticError, Range, did_you_mean
from iac_core.hcl.eval.frame import mistake
from iac_core.values.convert import convert
from iac_core.values.describe import a_type_name
from iac_core.values.errors import ConversionError
from iac_core.values.literal import literal_text
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    UNKNOWN,
    ListValue,
    MappingValue,
    Marked,
    Null,
    ObjectValue,
    TupleValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.numbers import Real
from iac_core.values.refinements import length_bounds
from iac_core.values.types import (
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
)

_IF_ABSENT = " If it may be absent, give a fallback with try()."
_IF_NULL = " If it may be null, test for that first or give a fallback with try()."


def get_attribute(value: Value, name: str, range: Range) -> Value:
    found = find_attribute(value, name)
    if found is None:
        raise DiagnosticError(no_attribute(value, name, range, secret=False))
    return found


def get_index(value: Value, key: Value, range: Range) -> Value:
    found = find_element(value, key)
    if found is None:
        raise DiagnosticError(no_element(value, key, range, secret=False))
    return found


def find_attribute(value: Value, name: str) -> Value | None:
    if isinstance(value, MappingValue):
        return value.items.get(name)
    if isinstance(value, Marked):
        found = find_attribute(value.value, name)
        return None if found is None else mark(found, value.marks)
    if not isinstance(value, Unknown):
        return None
    type = value.type
    if isinstance(type, ObjectType):
        return Unknown(type.attributes[name]) if name in type.attributes else None
    if isinstance(type, MapType):
        return Unknown(type.element)
    return UNKNOWN if type is DYNAMIC else None


def find_element(value: Value, key: Value) -> Value | None:
    if type(key) is int and isinstance(value, (TupleValue, ListValue)):
        return value.items[key] if 0 <= key < len(value.items) else None
    if type(key) is str and isinstance(value, MappingValue):
        return value.items.get(key)
    value, marks = unmark(value)
    key, key_marks = unmark(key)
    if isinstance(value, Null) or isinstance(key, Null):
        return None
    if DYNAMIC in (type_of(key), type_of(value)):
        return mark(UNKNOWN, marks)
    converted = _as_key(key, type_of(value))
    found = None if converted is None else _look_up(value, converted)
    if found is None:
        return None
    # As in OpenTofu, a key's marks pass only to what a known key finds in anything but an object.
    if isinstance(value, (ObjectValue, Unknown)) or isinstance(key, Unknown):
        return mark(found, marks)
    return mark(found, marks | key_marks)


def _as_key(key: Value, type: Type) -> Value | None:
    if not isinstance(type, (ListType, TupleType, MapType, ObjectType)):
        return None
    try:
        return convert(key, NUMBER if isinstance(type, (ListType, TupleType)) else STRING)
    except ConversionError:
        return None


def _look_up(value: Value, key: Value) -> Value | None:
    if not isinstance(value, Unknown) and not isinstance(key, Unknown):
        if isinstance(key, Real):
            return find_element(value, 0) if key == 0 else None
        return find_element(value, key)
    type = type_of(value)
    if isinstance(type, (ListType, MapType)):
        return Unknown(type.element)
    if isinstance(type, TupleType) and not isinstance(key, Unknown):
        return find_element(TupleValue([Unknown(element) for element in type.elements]), key)
    return UNKNOWN


def no_attribute(value: Value, name: str, range: Range, *, secret: bool) -> Diagnostic:
    value, marks = unmark(value)
    type = type_of(value)
    if isinstance(value, Null):
        detail = f'This value is null, so it has no "{name}".{_IF_NULL}'
        return mistake("Attribute of null value", detail, range)
    if isinstance(type, (ObjectType, MapType)):
        advice = _advice(value, name, secret or bool(marks))
        if isinstance(type, MapType):
            return mistake("Missing map element", f'This map has no key "{name}".{advice}', range)
        detail = f'This object has no attribute "{name}".{advice}'
    else:
        detail = f"This value is {a_type_name(type)}, which has no attributes."
        if isinstance(type, (ListType, SetType, TupleType)):
            detail += f" For that of every element, write [*].{name}."
        if isinstance(type, (ListType, TupleType)):
            detail += f" For that of one, give its index, as in [0].{name}."
    return mistake("Unsupported attribute", detail, range)


def no_element(value: Value, key: Value, range: Range, *, secret: bool) -> Diagnostic:
    value, marks = unmark(value)
    key, key_marks = unmark(key)
    detail = _why_no_element(value, key, secret or bool(marks | key_marks))
    return mistake("Invalid index", detail, range)


def _why_no_element(value: Value, key: Value, secret: bool) -> str:
    type = type_of(value)
    if isinstance(value, Null):
        return f"This value is null, so it has no elements.{_IF_NULL}"
    if isinstance(key, Null):
        return "The key is null."
    if isinstance(type, SetType):
        return "A set has no order or keys. Loop over it, or convert it with tolist() or sort()."
    if not isinstance(type, (ListType, TupleType, MapType, ObjectType)):
        return f"This value is {a_type_name(type)}, which has no elements."
    converted = _as_key(key, type)
    if converted is None:
        wanted = "number" if isinstance(type, (ListType, TupleType)) else "string"
        return f"The key of {a_type_name(type)} is a {wanted}, not {a_type_name(type_of(key))}."
    if secret:
        return f"This {type.name} has no such element.{_IF_ABSENT}"
    if isinstance(converted, str):
        advice = _advice(value, converted, secret)
        return f"This {type.name} has no key {literal_text(converted)}.{advice}"
    count = length_bounds(value)[0]
    extent = f"its indexes are the whole numbers from 0 to {count - 1}" if count else "it is empty"
    return f"This {type.name} has no element {literal_text(converted)}: {extent}.{_IF_ABSENT}"


def _advice(value: Value, name: str, secret: bool) -> str:
    if secret:
        return _IF_ABSENT
    if isinstance(value, MappingValue):
        return did_you_mean(name, value.items) or _IF_ABSENT
    type = type_of(value)
    return did_you_mean(name, type.attributes if isinstance(type, ObjectType) else ())
