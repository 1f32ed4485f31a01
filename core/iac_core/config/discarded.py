"""Warns of attributes that are written out for a variable, and that its type drops."""

from itertools import repeat

from iac_core.diagnostics import Diagnostics, did_you_mean
from iac_core.hcl.analysis import as_list, as_pairs
from iac_core.hcl.nodes import Expression, Literal
from iac_core.values.types import CollectionType, MapType, ObjectType, TupleType, Type


def check_discarded(expression: Expression, type: Type, diagnostics: Diagnostics) -> None:
    """Not for a secret's value, since a warning shows its line."""
    if isinstance(type, CollectionType | TupleType):
        types = type.elements if isinstance(type, TupleType) else repeat(type.element)
        for item, item_type in zip(as_list(expression) or (), types, strict=False):
            check_discarded(item, item_type, diagnostics)
    for key, value in as_pairs(expression) or ():
        if isinstance(type, MapType):
            check_discarded(value, type.element, diagnostics)
        elif isinstance(type, ObjectType) and isinstance(key, Literal):
            name, known = str(key.value), type.attributes
            if name in known:
                check_discarded(value, known[name], diagnostics)
            else:
                detail = f'The variable\'s type has no "{name}" here.{did_you_mean(name, known)}'
                diagnostics.warning("Object attribute is ignored", detail, key.range)
