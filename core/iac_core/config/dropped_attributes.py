"""Warns of attributes that are written out for a variable, and that its type drops."""

from collections.abc import Iterator
from itertools import repeat

from iac_core.diagnostics import Diagnostics, Range, did_you_mean
from iac_core.hcl.analysis import as_list, as_pairs
from iac_core.hcl.eval.type_constraints import type_constraint
from iac_core.hcl.nodes import Call, Expression, Group, JsonString, Literal, children
from iac_core.values.text import normalise, quoted
from iac_core.values.types import CollectionType, MapType, ObjectType, TupleType, Type

_SUMMARY = "Object attribute is ignored"


def check_discarded(expression: Expression, type: Type, diagnostics: Diagnostics) -> None:
    """Warns at each dropped attribute. The warning shows its line, so the value must be public."""
    for name, range, holder in _discarded(expression, type):
        hint = did_you_mean(name, holder.attributes)
        diagnostics.warning(_SUMMARY, f'The variable\'s type has no "{name}" here.{hint}', range)


def check_discarded_input(
    variable: str, expression: Expression, type: Type, diagnostics: Diagnostics, *, secret: bool
) -> None:
    """Warns of dropped attributes without showing their lines, which may hold a secret."""
    for name, range, holder in _discarded(expression, type):
        what = "an attribute" if secret else f"the attribute {quoted(name)}"
        advice = did_you_mean(name, holder.attributes) or " Remove it, or add it to the type."
        detail = f"{range} sets {what}, which the type of var.{variable} does not have there."
        diagnostics.warning(_SUMMARY, detail + advice)


def check_optional_defaults(type: Expression, diagnostics: Diagnostics) -> None:
    """Checks the defaults that are written inside a valid type constraint."""
    if isinstance(type, Call) and type.name == "optional" and len(type.arguments) == 2:
        check_discarded(type.arguments[1], type_constraint(type.arguments[0]).type, diagnostics)
    for part in children(type):
        check_optional_defaults(part, diagnostics)


def _discarded(expression: Expression, type: Type) -> Iterator[tuple[str, Range, ObjectType]]:
    while isinstance(expression, Group):
        expression = expression.inner
    if isinstance(type, CollectionType | TupleType):
        types = type.elements if isinstance(type, TupleType) else repeat(type.element)
        for item, item_type in zip(as_list(expression) or (), types, strict=False):
            yield from _discarded(item, item_type)
    for key, value in as_pairs(expression) or ():
        if isinstance(type, MapType):
            yield from _discarded(value, type.element)
        elif isinstance(type, ObjectType) and (name := _name(key)) is not None:
            if name in type.attributes:
                yield from _discarded(value, type.attributes[name])
            else:
                yield name, key.range, type


def _name(key: Expression) -> str | None:
    if isinstance(key, JsonString):
        return None if "{" in key.text else normalise(key.text)
    return str(key.value) if isinstance(key, Literal) else None
