"""A type of backend lists its arguments in the short form that this module reads."""

from collections.abc import Mapping

from iac_core.values.types import ObjectType, Type, object_of


def arguments(names: Mapping[Type, str], **nested: Type) -> ObjectType:
    """Each text in `names` lists the arguments of one type, with white space between them."""
    types = {name: type for type, text in names.items() for name in text.split()}
    return object_of(types | nested)
