"""Implements the explicit type conversions."""

from functools import partial

from iac_core.functions.definitions import Family, Marks, Parameter, anything
from iac_core.functions.refusals import ArgumentError
from iac_core.functions.wrapper import converted
from iac_core.values.describe import a_type_name
from iac_core.values.model import Value, type_of
from iac_core.values.numbers import number_text
from iac_core.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type, list_of, map_of, set_of
from iac_core.values.unify import can_convert

family = Family()

_TARGETS = {
    "tostring": STRING,
    "tonumber": NUMBER,
    "tobool": BOOL,
    "tolist": list_of(DYNAMIC),
    "toset": set_of(DYNAMIC),
    "tomap": map_of(DYNAMIC),
}


def _convert(target: Type, value: Value) -> Value:
    if type(value) is int and target is STRING:
        return number_text(value)
    return converted(value, target, 0)


def _check(target: Type, value: Value) -> Type:
    type = type_of(value)
    if type is not target and not can_convert(type, target):
        raise ArgumentError(f"{a_type_name(type)} cannot become {a_type_name(target)}", argument=0)
    return target


def _removed(replacement: str, *_: Value) -> Value:
    raise ArgumentError(f"this function is no longer in the language; write {replacement} instead")


_VALUE = Parameter("value", allow_null=True, allow_untyped=True, marks=Marks.NONE)
for _name, _target in _TARGETS.items():
    family.define(_name, _VALUE, returns=partial(_check, _target), nullable=True)(
        partial(_convert, _target)
    )

family.define("list", variadic=anything("values"))(partial(_removed, "tolist([a, b])"))
family.define("map", variadic=anything("values"))(partial(_removed, "tomap({ key = value })"))
