"""Analyses an expression without evaluating it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from iac_core.diagnostics import DiagnosticError
from iac_core.hcl.nodes import (
    Call,
    Expression,
    For,
    JsonString,
    Literal,
    ObjectConstructor,
    Traversal,
    TupleConstructor,
    children,
    keyword_of,
)
from iac_core.hcl.syntax.files import parse_json_string


def free_traversals(expression: Expression) -> list[Traversal]:
    """Lists the references that no `for` inside the expression binds, in the order written."""
    found: list[Traversal] = []
    _find_free(expression, frozenset(), found)
    return found


def _find_free(node: Expression, bound: frozenset[str | None], found: list[Traversal]) -> None:
    if isinstance(node, Traversal):
        if node.root not in bound:
            found.append(node)
    elif isinstance(node, For):
        collection, *rest = children(node)
        _find_free(collection, bound, found)
        for child in rest:
            _find_free(child, bound | {node.key_name, node.value_name}, found)
    else:
        for child in parts_of(node):
            if not isinstance(child, Literal):
                _find_free(child, bound, found)


def makes_assumptions(node: Expression) -> bool:
    """Tells whether an expression calls one of the `assume…` functions."""
    if isinstance(node, Call) and node.name.removeprefix("core::").startswith("assume"):
        return True
    return any(map(makes_assumptions, parts_of(node)))


def provider_calls(expression: Expression) -> Iterator[Call]:
    """Yields each call of a provider's function, in the order written."""
    pending = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, Call) and node.name.startswith("provider::"):
            yield node
        pending += reversed(parts_of(node))


def parts_of(node: Expression) -> tuple[Expression, ...]:
    """Returns the expressions directly inside one, with a JSON string read as a template."""
    if not isinstance(node, JsonString):
        return children(node)
    try:
        return (as_template(node),)
    except DiagnosticError:
        # Evaluating it reports this.
        return ()


@lru_cache(maxsize=1 << 16)
def as_template(string: JsonString) -> Expression:
    return parse_json_string(string, is_template=True)


def as_native(expression: Expression) -> Expression:
    """Reads a JSON string as a native expression, if it is one. All else is unchanged."""
    if not isinstance(expression, JsonString):
        return expression
    try:
        return parse_json_string(expression, is_template=False)
    except DiagnosticError:
        return expression


def as_traversal(expression: Expression) -> Traversal | None:
    node = as_native(expression)
    if isinstance(node, Literal) and (word := keyword_of(node)):
        return Traversal(node.range, word, ())
    return node if isinstance(node, Traversal) else None


def as_keyword(expression: Expression) -> str | None:
    traversal = as_traversal(expression)
    return traversal.root if traversal and not traversal.steps else None


def as_list(expression: Expression) -> Sequence[Expression] | None:
    return expression.items if isinstance(expression, TupleConstructor) else None


def as_pairs(expression: Expression) -> Sequence[tuple[Expression, Expression]] | None:
    return expression.items if isinstance(expression, ObjectConstructor) else None
