"""The syntax tree of expressions. Nodes compare by identity, so that they can key caches."""

from msgspec import Struct

from iac_core.diagnostics import Range
from iac_core.values.model import Value


class Expression(Struct, frozen=True, eq=False):
    range: Range


class Literal(Expression, frozen=True, eq=False):
    """A number, bool or null, or a string with no interpolation."""

    value: Value


class AttributeStep(Struct, frozen=True):
    range: Range
    name: str


class IndexStep(Struct, frozen=True):
    range: Range
    key: Value


Step = AttributeStep | IndexStep


class Traversal(Expression, frozen=True, eq=False):
    """A name and every constant step that follows it, such as `var.zones[0].name`."""

    root: str
    steps: tuple[Step, ...]


class RelativeTraversal(Expression, frozen=True, eq=False):
    """Constant steps after anything but a name."""

    source: Expression
    steps: tuple[Step, ...]


class Subscript(Expression, frozen=True, eq=False):
    """An index whose key is not a constant."""

    source: Expression
    key: Expression


class TupleConstructor(Expression, frozen=True, eq=False):
    items: tuple[Expression, ...]


class ObjectConstructor(Expression, frozen=True, eq=False):
    """A key written as a bare name is a `Literal`; `random.east` stays a `Traversal`."""

    items: tuple[tuple[Expression, Expression], ...]


class Call(Expression, frozen=True, eq=False):
    name: str
    """With its namespace, as in `provider::aws::arn_parse`."""
    name_range: Range
    arguments: tuple[Expression, ...]
    expand_last: bool
