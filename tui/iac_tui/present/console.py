"""Values are written here as OpenTofu's `console` and `output` print them, for scripts to read."""

from collections.abc import Mapping

from iac_core.api import NO_SECRETS, Mask
from iac_core.state.model import StoredOutput
from iac_core.values.literal import literal_text
from iac_core.values.model import MappingValue, Null, SequenceValue, Value, type_of
from iac_core.values.numbers import Real
from iac_core.values.quoting import closing_marker
from iac_core.values.text import quoted
from iac_core.values.types import DYNAMIC, PRIMITIVES, CollectionType, ObjectType, TupleType, Type
from iac_tui.present.text.lines import safe


def value_text(value: Value, secrets: Mask = NO_SECRETS) -> str:
    """The text may hold newlines and tabs, but no other control character."""
    return _text(value, "", secrets)


def result_text(result: Value | Type, secrets: Mask) -> str:
    return type_text(result) if isinstance(result, Type) else value_text(result, secrets)


def outputs_text(outputs: Mapping[str, StoredOutput], secrets: Mask = NO_SECRETS) -> str:
    """The text has no final newline."""
    return "\n".join(
        f"{safe(name)} = {'<sensitive>' if output.sensitive else value_text(output.value, secrets)}"
        for name, output in sorted(outputs.items())
    )


def _text(value: Value, indent: str, secrets: Mask) -> str:
    inner = indent + "  "
    if isinstance(value, str):
        text = secrets.mask(value)
        return _heredoc(text, indent) if "\n" in text else quoted(text)
    if isinstance(value, Null):
        return _null(value.type)
    if isinstance(value, SequenceValue):
        parts, brackets = [f"{_text(item, inner, secrets)}," for item in value.items], "[]"
    elif isinstance(value, MappingValue):
        entries = sorted(value.items.items())
        parts, brackets = (
            [f"{_text(k, inner, secrets)} = {_text(v, inner, secrets)}" for k, v in entries],
            "{}",
        )
    else:
        is_number = type(value) in (int, Real)
        return secrets.mask(literal_text(value)) if is_number else literal_text(value)
    inside = "".join(f"\n{inner}{part}" for part in parts) + (f"\n{indent}" if parts else "")
    text = brackets[0] + inside + brackets[1]
    kind = type_of(value)
    return f"to{kind.name}({text})" if isinstance(kind, CollectionType) else text


def _null(type: Type) -> str:
    if type in PRIMITIVES:
        return f"to{type.name}(null)"
    if isinstance(type, CollectionType):
        return f"to{type.name}(null) /* of {_friendly(type.element)} */"
    return "null" if type is DYNAMIC else f"null /* {type.name} */"


def _friendly(type: Type) -> str:
    return (
        f"{type.name} of {_friendly(type.element)}"
        if isinstance(type, CollectionType)
        else type.name
    )


def _heredoc(text: str, indent: str) -> str:
    lines = ["\t".join(map(safe, line.split("\t"))) for line in text.split("\n")]
    marker = closing_marker(lines)
    return f"\n{indent}".join([f"{'<<-' if indent else '<<'}{marker}", *lines, marker])


def type_text(type: Type, indent: str = "") -> str:
    """Writes a type as the console's `type()` prints it."""
    inner = f"{indent}    "
    if isinstance(type, CollectionType):
        return f"{type.name}({type_text(type.element, indent)})"
    if isinstance(type, ObjectType):
        rows = [f"{safe(name)}: {type_text(each, inner)}" for name, each in type.attributes.items()]
        return f"object({{{_indented(rows, indent)}}})"
    if isinstance(type, TupleType):
        return f"tuple([{_indented([type_text(each, inner) for each in type.elements], indent)}])"
    return type.name


def _indented(rows: list[str], indent: str) -> str:
    return "".join(f"\n{indent}    {row}," for row in rows) + f"\n{indent}" * bool(rows)
