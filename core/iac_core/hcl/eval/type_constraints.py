"""Decodes type constraints, such as `list(object({ port = optional(number, 80) }))`."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError, did_you_mean, error
from iac_core.hcl.analysis import as_keyword, as_list, as_native, as_pairs
from iac_core.hcl.eval.evaluate import constant
from iac_core.hcl.nodes import Call, Expression
from iac_core.values.convert import convert
from iac_core.values.errors import ConversionError
from iac_core.values.marks import mark, unmark
from iac_core.values.model import (
    ListValue,
    MapValue,
    Marked,
    Null,
    ObjectValue,
    Refinement,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    type_of,
)
from iac_core.values.refinements import refine
from iac_core.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    Type,
    list_of,
    map_of,
    object_of,
    set_of,
    tuple_of,
    with_element,
)
from iac_core.values.unify import unify

_SUMMARY = "Invalid type specification"
_KEYWORDS = {"string": STRING, "number": NUMBER, "bool": BOOL, "any": DYNAMIC}
_COLLECTIONS = {"list": list_of, "set": set_of, "map": map_of}
_FORMS = {
    **{name: f"{name}(string)" for name in _COLLECTIONS},
    **{name: f"{name}, with no parentheses" for name in _KEYWORDS},
    "object": "object({ name = string })",
    "tuple": "tuple([string, number])",
    "optional": "an attribute's type: object({ port = optional(number, 80) })",
}


class TypeConstraint(Struct, frozen=True):
    type: Type
    defaults: Mapping[str, Value] = {}
    parts: Mapping[str | int | None, "TypeConstraint"] = {}
    """These parts have defaults. A key is an attribute, a position, or None for every element."""

    def apply(self, value: Value) -> Value:
        """Fills in the defaults, then converts. Raises `ConversionError`."""
        return convert(self.fill(value), self.type)

    def fill(self, value: Value) -> Value:
        if not (self.defaults or self.parts):
            return value
        if isinstance(value, Marked):
            return mark(self.fill(value.value), value.marks)
        filled: TupleValue | ObjectValue
        if isinstance(value, (ListValue, SetValue, TupleValue)):
            filled = TupleValue([self._fill_part(*entry) for entry in enumerate(value.items)])
        elif isinstance(value, (MapValue, ObjectValue)):
            items = {name: self._fill_part(name, item) for name, item in value.items.items()}
            for name, default in self.defaults.items():
                items[name] = _or_default(items.get(name), default)
            filled = ObjectValue(items)
        else:
            return value
        return filled if isinstance(value, (TupleValue, ObjectValue)) else _like(value, filled)

    def _fill_part(self, key: str | int, value: Value) -> Value:
        part = self.parts.get(key) or self.parts.get(None)
        return part.fill(value) if part else value


def _or_default(given: Value | None, default: Value) -> Value:
    if given is None:
        return default
    value, marks = unmark(given)
    if isinstance(value, Null):
        return default
    if isinstance(value, Unknown) and not isinstance(default, Null):
        promise = replace(value.refinement or Refinement(), not_null=True)
        return mark(refine(value.type, promise), marks)
    return given


def _like(original: ListValue | SetValue | MapValue, filled: TupleValue | ObjectValue) -> Value:
    """Rebuilds the same kind of collection, if the filled elements still share a type."""
    if not filled.items:
        return original
    element = unify(map(type_of, filled.elements()))
    try:
        return convert(filled, with_element(original.type, element)) if element else filled
    except ConversionError:
        return filled


def type_constraint(expression: Expression) -> TypeConstraint:
    """Decodes a variable's constraint, which may be a bare `list` or `map`."""
    node = as_native(expression)
    keyword = as_keyword(node)
    if keyword in ("list", "map"):
        return TypeConstraint(_COLLECTIONS[keyword](DYNAMIC))
    return _constraint(node)


def exact_constraint(expression: Expression) -> TypeConstraint:
    """Decodes a constraint in which `list` and `map` must name their element type."""
    return _constraint(as_native(expression))


def _constraint(node: Expression) -> TypeConstraint:
    keyword = as_keyword(node)
    if keyword in _KEYWORDS:
        return TypeConstraint(_KEYWORDS[keyword])
    if not isinstance(node, Call) or len(node.arguments) != 1:
        raise _invalid(node)
    argument = node.arguments[0]
    if node.name in _COLLECTIONS:
        element = _constraint(argument)
        return _composite(_COLLECTIONS[node.name](element.type), {None: element}, {})
    if node.name == "tuple" and (items := as_list(argument)) is not None:
        elements = [_constraint(item) for item in items]
        return _composite(tuple_of(tuple(e.type for e in elements)), dict(enumerate(elements)), {})
    if node.name == "object" and (pairs := as_pairs(argument)) is not None:
        return _object(pairs)
    raise _invalid(node)


def _object(pairs: Sequence[tuple[Expression, Expression]]) -> TypeConstraint:
    parts: dict[str, TypeConstraint] = {}
    defaults: dict[str, Value] = {}
    optional = set()
    for key, node in pairs:
        name = as_keyword(key)
        if name is None:
            raise error(_SUMMARY, "An attribute's name is written without quotes.", key.range)
        if name in parts:
            raise error(_SUMMARY, f'The attribute "{name}" is listed twice.', key.range)
        if isinstance(node, Call) and node.name == "optional" and 1 <= len(node.arguments) <= 2:
            optional.add(name)
            parts[name] = _constraint(node.arguments[0])
            for default in node.arguments[1:]:
                defaults[name] = _default(default, parts[name])
        else:
            parts[name] = _constraint(node)
    type = object_of({name: part.type for name, part in parts.items()}, frozenset(optional))
    return _composite(type, dict(parts.items()), defaults)


def _default(node: Expression, constraint: TypeConstraint) -> Value:
    try:
        return constraint.fill(convert(constant(node), constraint.type))
    except ConversionError as failure:
        detail = f"The default does not fit the attribute's type: {failure}."
        raise error("Invalid default for optional attribute", detail, node.range) from None


def _composite(
    type: Type, parts: dict[str | int | None, TypeConstraint], defaults: Mapping[str, Value]
) -> TypeConstraint:
    return TypeConstraint(type, defaults, {k: p for k, p in parts.items() if p.defaults or p.parts})


def _invalid(node: Expression) -> DiagnosticError:
    name = node.name if isinstance(node, Call) else as_keyword(node)
    if name is None:
        detail = "A type is written without quotes, such as string or list(number)."
    elif name in _FORMS:
        detail = f"This is written as {_FORMS[name]}."
    else:
        detail = f'There is no type "{name}".{did_you_mean(name, _FORMS)}'
    return error(_SUMMARY, detail, node.range)
