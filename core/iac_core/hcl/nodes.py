"""Defines the syntax tree of expressions. Nodes compare by identity, so they can key caches."""

from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

from msgspec import Struct

from iac_core.diagnostics import Range
from iac_core.values.model import Null, Value
from iac_core.values.paths import Index, Path


class Expression(Struct, frozen=True, eq=False):
    range: Range


class Literal(Expression, frozen=True, eq=False):
    """Represents a number, bool or null, or a string with no interpolation."""

    value: Value


class BareKey(Literal, frozen=True, eq=False):
    """Represents an object key written as a name, without quotes."""


class AttributeStep(Struct, frozen=True):
    range: Range
    name: str


class IndexStep(Struct, frozen=True):
    range: Range
    key: Value


Step = AttributeStep | IndexStep


class Traversal(Expression, frozen=True, eq=False):
    """Represents a name and every constant step that follows it, such as `var.zones[0].name`."""

    root: str
    steps: tuple[Step, ...]


class RelativeTraversal(Expression, frozen=True, eq=False):
    """Represents constant steps after anything but a name."""

    source: Expression
    steps: tuple[Step, ...]


class Subscript(Expression, frozen=True, eq=False):
    """Represents an index whose key is not a constant."""

    source: Expression
    key: Expression


class TupleConstructor(Expression, frozen=True, eq=False):
    items: tuple[Expression, ...]


class ObjectConstructor(Expression, frozen=True, eq=False):
    """A key written as a bare name is a `BareKey`; `random.east` stays a `Traversal`."""

    items: tuple[tuple[Expression, Expression], ...]


class Call(Expression, frozen=True, eq=False):
    name: str
    """The name includes its namespace, as in `provider::aws::arn_parse`."""
    name_range: Range
    arguments: tuple[Expression, ...]
    expand_last: bool


class Group(Expression, frozen=True, eq=False):
    """A group is parentheses, or a template that is one interpolation.

    Either hides what it holds from the places that read an expression's form instead of evaluating
    it.
    """

    inner: Expression


class Unary(Expression, frozen=True, eq=False):
    operator: str
    operand: Expression


class OperatorChain(Expression, frozen=True, eq=False):
    """Applies operators of one precedence from the left. It is flat, so length is not depth."""

    operands: tuple[Expression, ...]
    operators: tuple[str, ...]


class Conditional(Expression, frozen=True, eq=False):
    condition: Expression
    if_true: Expression
    if_false: Expression


class For(Expression, frozen=True, eq=False):
    """A `for` expression makes an object if it has a `key`, and otherwise a tuple."""

    key_name: str | None
    value_name: str
    collection: Expression
    key: Expression | None
    value: Expression
    condition: Expression | None = None
    grouped: bool = False


class Splat(Expression, frozen=True, eq=False):
    source: Expression
    each: Expression
    """`each` holds the steps that start from a `SplatItem`."""


class SplatItem(Expression, frozen=True, eq=False):
    """Represents the element that the nearest splat is working on."""


class Template(Expression, frozen=True, eq=False):
    parts: tuple[Expression, ...]


class Join(Expression, frozen=True, eq=False):
    """Represents a template's `for` directive."""

    loop: For


class JsonString(Expression, frozen=True, eq=False):
    """A JSON string is a template, an expression or plain text, depending on where it is used."""

    text: str


class JsonObject(ObjectConstructor, frozen=True, eq=False):
    """Unlike in the native syntax, no two keys may give the same name."""

    items: tuple[tuple[JsonString, Expression], ...]


_CHILDREN: dict[type[Expression], Callable[[Any], tuple[Expression, ...]]] = {
    # The second argument of `convert` is a type, in which `string` refers to nothing.
    Call: lambda n: n.arguments[:1] if n.name in ("convert", "core::convert") else n.arguments,
    Template: attrgetter("parts"),
    OperatorChain: attrgetter("operands"),
    TupleConstructor: attrgetter("items"),
    **dict.fromkeys((ObjectConstructor, JsonObject), lambda n: tuple(chain.from_iterable(n.items))),
    Conditional: attrgetter("condition", "if_true", "if_false"),
    RelativeTraversal: lambda n: (n.source,),
    Group: lambda n: (n.inner,),
    Unary: lambda n: (n.operand,),
    Subscript: attrgetter("source", "key"),
    Splat: attrgetter("source", "each"),
    For: lambda n: tuple(filter(None, (n.collection, n.key, n.value, n.condition))),
    Join: lambda n: (n.loop,),
}


def children(node: Expression) -> tuple[Expression, ...]:
    """Returns the expressions directly inside one, in the order written."""
    inside = _CHILDREN.get(type(node))
    return inside(node) if inside else ()


def span(first: Range, last: Range) -> Range:
    return Range(first.source, first.start, last.end)


def keyword_of(literal: Literal) -> str | None:
    """Returns the word that a literal is written as, if it is one."""
    value = literal.value
    if isinstance(literal, BareKey):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if isinstance(value, Null) else None


def path_of(steps: Iterable[Step]) -> Path:
    return tuple([s.name if isinstance(s, AttributeStep) else Index(s.key) for s in steps])
