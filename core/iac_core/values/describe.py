"""Describes types in words."""

from iac_core.values.types import DYNAMIC, CollectionType, Type


def type_name(type: Type) -> str:
    """Names a type, such as "list of string". Objects and tuples go by those words alone."""
    if isinstance(type, CollectionType):
        element = "any single type" if type.element is DYNAMIC else type_name(type.element)
        return f"{type.name} of {element}"
    return "any type" if type is DYNAMIC else type.name


def a_type_name(type: Type) -> str:
    """Names a type with its article, such as "a list of string" or "an object"."""
    if type is DYNAMIC:
        return "a value of any type"
    return f"{'an' if type.name == 'object' else 'a'} {type_name(type)}"
