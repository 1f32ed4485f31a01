"""Lists the expressions of a block that can refer to something, and the references in them."""

from collections.abc import Iterator

from msgspec import Struct

from iac_core.diagnostics import Range
from iac_core.hcl.analysis import as_keyword, as_list, as_pairs, free_traversals
from iac_core.hcl.nodes import (
    AttributeStep,
    Expression,
    JsonString,
    Literal,
    RelativeTraversal,
    Subscript,
    Traversal,
    children,
)
from iac_core.refactoring.source.outline import Section, inside

_RESOURCES = ("resource", "data", "ephemeral")
_NO_REFERENCES = {
    ("variable", "type"),
    ("variable", "default"),
    ("variable", "description"),
    ("output", "description"),
    ("lifecycle", "ignore_changes"),
    ("dynamic", "iterator"),
}
_PROVIDERS = {
    *((type, "provider") for type in (*_RESOURCES, "import")),
    ("module", "providers"),
    ("run", "providers"),
}
_ADDRESSES = {
    ("import", "to"),
    ("removed", "from"),
    ("plan_options", "target"),
    ("plan_options", "replace"),
    *((f"override_{kind}", "target") for kind in ("resource", "data", "module")),
}
_LISTS = {
    *((type, "depends_on") for type in (*_RESOURCES, "module", "output")),
    ("lifecycle", "replace_triggered_by"),
    ("run", "expect_failures"),
}

Name = tuple[str, Range]


class Use(Struct, frozen=True):
    """Represents one expression in the native syntax, even if a JSON string holds it."""

    expression: Expression
    within: tuple[Section, ...]
    argument: str
    bound: frozenset[str]
    """The dynamic blocks around the expression give these names another meaning."""
    is_address: bool = False
    """An address may lead into modules, and is never evaluated."""
    is_whole: bool = True
    """This is False for a string inside a JSON array or object."""

    @property
    def reads_value(self) -> bool:
        return not self.is_address and (self.within[-1].type, self.argument) not in _LISTS

    def references(self) -> list[list[Name]]:
        """Returns the names in each reference, without its keys."""
        found = [] if self.is_address else free_traversals(self.expression)
        return [names_in(each) for each in found if each.root not in self.bound]


def names_in(node: Expression) -> list[Name]:
    if isinstance(node, Subscript):
        return names_in(node.source)
    if not isinstance(node, Traversal | RelativeTraversal):
        return []
    steps = [(step.name, step.range) for step in node.steps if isinstance(step, AttributeStep)]
    if isinstance(node, RelativeTraversal):
        return names_in(node.source) + steps
    return steps if node.root == "resource" else [(node.root, node.range), *steps]


def iterator_of(dynamic: Section) -> str:
    given = dynamic.expression("iterator")
    return (given and as_keyword(given)) or dynamic.labels[0]


def uses(
    section: Section, around: tuple[Section, ...] = (), bound: frozenset[str] = frozenset()
) -> Iterator[Use]:
    """Leaves out `moved` blocks, whose addresses are those of the past."""
    if section.type in ("moved", "required_providers") and len(around) < 3:
        return
    within = (*around, section)
    is_dynamic = section.type == "dynamic" and bool(section.labels)
    inner = bound | {iterator_of(section)} if is_dynamic else bound
    # A provider's own nested block may share its name with one of the language's.
    is_language = len([each for each in around if each.type]) < 2 or section.type == "dynamic"
    for name, argument in section.arguments.items():
        place = (section.type if is_language else "", name)
        names = bound if name == "for_each" else inner
        for expression, is_address, is_whole in _parts(place, argument.expression):
            yield Use(expression, within, name, names, is_address, is_whole)
    for child in section.sections:
        yield from uses(child, within, inner)


def _parts(place: tuple[str, str], written: Expression) -> Iterator[tuple[Expression, bool, bool]]:
    if place in _PROVIDERS:
        for item in [value for _, value in as_pairs(written) or ()] or [written]:
            yield from ((key, False, True) for key in _keys(_unquoted(item)))
    elif place in _ADDRESSES or place in _LISTS:
        for item in map(_unquoted, as_list(written) or [written]):
            yield item, place in _ADDRESSES, True
            if place in _ADDRESSES:
                yield from ((key, False, True) for key in _keys(item))
    elif place not in _NO_REFERENCES:
        if written.range.source.name.endswith(".json"):
            yield from (
                (each, False, isinstance(written, JsonString)) for each in _templates(written)
            )
        else:
            yield written, False, True


def _unquoted(item: Expression) -> Expression:
    text = item.text if isinstance(item, JsonString) else isinstance(item, Literal) and item.value
    return (isinstance(text, str) and inside(item.range, text, is_template=False)) or item


def _keys(node: Expression) -> Iterator[Expression]:
    while isinstance(node, Subscript | RelativeTraversal):
        if isinstance(node, Subscript):
            yield node.key
        node = node.source


def _templates(node: Expression) -> Iterator[Expression]:
    if isinstance(node, JsonString) and (found := inside(node.range, node.text, is_template=True)):
        yield found
    for child in children(node):
        yield from _templates(child)
