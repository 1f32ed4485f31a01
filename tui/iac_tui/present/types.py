"""A type as the console's `type()` prints it."""

from iac_core.values.types import CollectionType, ObjectType, TupleType, Type
from iac_tui.present.text.lines import safe


def type_text(type: Type, indent: str = "") -> str:
    inner = f"{indent}    "
    if isinstance(type, CollectionType):
        return f"{type.name}({type_text(type.element, indent)})"
    if isinstance(type, ObjectType):
        rows = [f"{safe(name)}: {type_text(each, inner)}" for name, each in type.attributes.items()]
        return f"object({{{_block(rows, indent)}}})"
    if isinstance(type, TupleType):
        return f"tuple([{_block([type_text(each, inner) for each in type.elements], indent)}])"
    return type.name


def _block(rows: list[str], indent: str) -> str:
    return "".join(f"\n{indent}    {row}," for row in rows) + f"\n{indent}" * bool(rows)
