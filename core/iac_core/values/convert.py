"""Converts a value to a type.

The walk follows the value, not its type, so that no type is built for a literal that is only
passing through, and an error names the very element at fault.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from iac_core.values.describe import a_type_name
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark
from iac_core.values.model import (
    ListValue,
    MappingValue,
    MapValue,
    Marked,
    Null,
    ObjectValue,
    Refinement,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    null,
    type_of,
)
from iac_core.values.numbers import NumberError, Real, number_text, parse_number
from iac_core.values.paths import Index
from iac_core.values.refinements import length_bounds, refine
from iac_core.values.sets import make_set
from iac_core.values.text import quoted
from iac_core.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    list_of,
    map_of,
    object_of,
    part_types,
    tuple_of,
    with_element,
    without_optional,
)
from iac_core.values.unify import can_convert, element_for, unify

_PRIMITIVE: dict[type, Type] = {str: STRING, bool: BOOL, int: NUMBER, Real: NUMBER}
_BOOLS = {"true": True, "1": True, "false": False, "0": False}


def convert(value: Value, target: Type) -> Value:
    """Raises `ConversionError`. Marks stay where they are, but that a set takes its members'."""
    if target is DYNAMIC or _PRIMITIVE.get(type(value)) is target:
        return value
    if isinstance(value, (ObjectValue, MapValue)):
        if isinstance(target, ObjectType):
            return _to_object(value, target)
        if isinstance(target, MapType):
            return _to_map(value, target)
    elif isinstance(value, (TupleValue, ListValue, SetValue)):
        if isinstance(target, (ListType, SetType)):
            return _to_list_or_set(value, target)
        if isinstance(target, TupleType) and isinstance(value, TupleValue):
            return _to_tuple(value, target)
    elif isinstance(value, (Null, Unknown)):
        return value if value.type is target else _retyped(value, target)
    elif isinstance(value, Marked):
        return _convert_marked(value, target)
    else:
        return _to_primitive(value, target)
    raise _mismatch(type_of(value), target)


@cache
def null_attributes(type: ObjectType) -> dict[str, Value]:
    """Returns a null for each attribute. The result is shared: copy it before changing it."""
    return {name: null(without_optional(part)) for name, part in type.attributes.items()}


def settle(items: Sequence[Value], element: Type) -> tuple[Type, Sequence[Value]]:
    """Returns the one type of these elements, which are of the constraint `element`.

    Nulls and unknowns that have no type yet take the type of the others.
    """
    if not element.has_dynamic or not items:
        return without_optional(element), items
    types = set(map(type_of, items))
    if len(types) == 1:
        return types.pop(), items
    types.discard(DYNAMIC)
    if len(types) > 1:
        raise _no_common_type()
    common = types.pop()
    return common, [convert(item, common) for item in items]


def _convert_marked(value: Marked, target: Type) -> Value:
    try:
        return mark(convert(value.value, target), value.marks)
    except ConversionError as error:
        # The keys of a marked value are as secret as the rest of it.
        if error.path:
            raise ConversionError(f"in one of its parts, {error.message}") from None
        raise


def _to_primitive(value: str | int | Real, target: Type) -> Value:
    if target is STRING and not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else number_text(value)
    if target is NUMBER and isinstance(value, str):
        try:
            return parse_number(value)
        except NumberError as error:
            raise ConversionError(f"a number is required, but {error}") from None
    if target is BOOL and isinstance(value, str):
        if value not in _BOOLS:
            raise ConversionError('a bool is required, and only "true" or "false" converts to one')
        return _BOOLS[value]
    raise _mismatch(type_of(value), target)


def _to_object(value: MappingValue, target: ObjectType) -> Value:
    if isinstance(value, ObjectValue) and value.has_type(without_optional(target)):
        return value
    wanted, given = target.attributes, value.items
    items = null_attributes(target).copy()
    found = 0
    for name, item in given.items():
        part = wanted.get(name)
        if part is not None:
            found += 1
            try:
                items[name] = convert(item, part)
            except ConversionError as error:
                raise error.under(name if isinstance(value, ObjectValue) else Index(name)) from None
    if found < len(wanted) and (missing := wanted.keys() - given.keys() - target.optional):
        raise _missing(missing)
    result = ObjectValue(items, None if target.has_dynamic else without_optional(target))
    return _without_marked_nulls(result, value) if Marked in map(type, given.values()) else result


def _without_marked_nulls(result: ObjectValue, source: MappingValue) -> Value:
    """Unmarks null attributes when the object changes type, as OpenTofu does."""
    if isinstance(source, ObjectValue) and source.type is result.type:
        return result
    items = {name: _unmarked_if_null(item) for name, item in result.items.items()}
    return ObjectValue(items, result.type)


def _unmarked_if_null(item: Value) -> Value:
    return item.value if isinstance(item, Marked) and isinstance(item.value, Null) else item


def _loses_marked_nulls(value: Value, target: Type) -> bool:
    """In OpenTofu, null elements keep their marks only on the way from a tuple to a list."""
    return isinstance(target, SetType) or not isinstance(value, TupleValue)


def _to_map(value: MapValue | ObjectValue, target: MapType) -> Value:
    if isinstance(value, MapValue) and value.type is target:
        return value
    element = _element(value, target)
    items: dict[str, Value] = {}
    for key, item in value.items.items():
        try:
            items[key] = convert(item, element)
        except ConversionError as error:
            raise error.under(Index(key)) from None
    if not element.has_dynamic:
        return MapValue(map_of(without_optional(element)), items)
    elements: Sequence[Value] = list(items.values())
    if isinstance(element, (CollectionType, ObjectType)):
        elements = _unified(elements)
    element, elements = settle(elements, element)
    return MapValue(map_of(element), dict(zip(items, elements, strict=True)))


def _to_list_or_set(value: ListValue | SetValue | TupleValue, target: ListType | SetType) -> Value:
    if not isinstance(value, TupleValue) and value.type is target:
        return value
    element = _element(value, target)
    items: Sequence[Value] = _convert_each(value.items, [element] * len(value.items))
    if element.has_dynamic and isinstance(value, TupleValue) and isinstance(target, ListType):
        items = _unified(items)
    if Marked in map(type, items) and _loses_marked_nulls(value, target):
        items = list(map(_unmarked_if_null, items))
    element, items = settle(items, element)
    if isinstance(target, SetType):
        return make_set(element, items)
    if isinstance(value, SetValue) and length_bounds(value)[0] < len(items):
        return Unknown(list_of(element))
    return ListValue(list_of(element), items)


def _to_tuple(value: TupleValue, target: TupleType) -> Value:
    if len(value.items) != len(target.elements):
        raise _mismatch(value.type, target)
    return TupleValue(_convert_each(value.items, target.elements))


def _convert_each(items: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    converted: list[Value] = []
    try:
        for item, type in zip(items, types, strict=True):
            converted.append(convert(item, type))
    except ConversionError as error:
        raise error.under(Index(len(converted))) from None
    return converted


def _element(
    value: ListValue | SetValue | TupleValue | MapValue | ObjectValue, target: CollectionType
) -> Type:
    if not value.items and not can_convert(value.type, target):
        raise _mismatch(value.type, target)
    if target.element is not DYNAMIC:
        return target.element
    element = element_for(value.type, target)
    if element is None:
        raise _no_common_type()
    return element


def _unified(items: Sequence[Value]) -> Sequence[Value]:
    if not items:
        return items
    common = unify(map(type_of, items))
    if common is None:
        raise _no_common_type()
    return _convert_each(items, [common] * len(items))


def _retyped(value: Null | Unknown, target: Type) -> Value:
    source = value.type
    if not can_convert(source, target):
        raise _mismatch(source, target)
    result = _filled(without_optional(target), source)
    if isinstance(value, Null):
        return null(result)
    if result is source and not target.has_dynamic:
        return value
    not_null = value.refinement is not None and value.refinement.not_null
    fewest, most = length_bounds(value) if isinstance(result, CollectionType) else (0, None)
    if isinstance(result, SetType):
        fewest = min(fewest, 1)
    return refine(result, Refinement(not_null=not_null, min_length=fewest, max_length=most))


def _filled(target: Type, source: Type | None) -> Type:
    """Returns the target, with the places that it leaves open taken from the source."""
    if source is None or source is DYNAMIC or not target.has_dynamic:
        return target
    if isinstance(target, CollectionType):
        return with_element(target, _filled(target.element, unify(part_types(source))))
    if isinstance(target, TupleType):
        if not isinstance(source, TupleType) or len(source.elements) != len(target.elements):
            return target
        return tuple_of(tuple(map(_filled, target.elements, source.elements)))
    if isinstance(target, ObjectType):
        attributes = target.attributes.items()
        return object_of({name: _filled(t, _attribute(source, name)) for name, t in attributes})
    return source


def _attribute(source: Type, name: str) -> Type | None:
    if isinstance(source, ObjectType):
        return source.attributes.get(name)
    return source.element if isinstance(source, MapType) else None


def _mismatch(source: Type, target: Type) -> ConversionError:
    if isinstance(source, ObjectType) and isinstance(target, ObjectType):
        if missing := target.attributes.keys() - source.attributes.keys() - target.optional:
            return _missing(missing)
        for name, type in target.attributes.items():
            if not can_convert(source.attributes.get(name, type), type):
                return _mismatch(source.attributes[name], type).under(name)
    if isinstance(source, TupleType) and isinstance(target, TupleType):
        wanted, given = len(target.elements), len(source.elements)
        if wanted != given:
            return ConversionError(f"a tuple of length {wanted} is required, not of length {given}")
    if a_type_name(source) == a_type_name(target):
        return ConversionError(f"{target!r} is required, and this {source.name} has other parts")
    return ConversionError(f"{a_type_name(target)} is required, not {a_type_name(source)}")


def _missing(names: Iterable[str]) -> ConversionError:
    *others, last = map(quoted, sorted(names))
    if others:
        return ConversionError(f"the attributes {', '.join(others)} and {last} are required")
    return ConversionError(f"the attribute {last} is required")


def _no_common_type() -> ConversionError:
    return ConversionError("the elements must all have one type, and these have none in common")
