"""Finds keys that are written twice in one object, where the last one silently wins."""

from collections.abc import Iterator

from msgspec import Struct

from iac_core.diagnostics import Diagnostic, Range, Severity
from iac_core.hcl.nodes import (
    Call,
    Expression,
    Group,
    JsonObject,
    Literal,
    ObjectConstructor,
    Traversal,
    children,
)
from iac_core.values.literal import literal_text


class RepeatedKey(Struct, frozen=True):
    first: Range
    again: Range
    secret: bool

    def warning(self) -> Diagnostic:
        """Builds a warning with no range, since the line that it would show may hold a secret."""
        key = "a key" if self.secret else f"the key {self.again.text}"
        detail = (
            f"{self.again} sets {key}, which the same object already sets on line "
            f"{self.first.line}. Only the last value is used. Remove or rename one of them."
        )
        return Diagnostic(Severity.WARNING, "Duplicate object key", detail)


def repeated_keys(expression: Expression, *, secret: bool) -> Iterator[RepeatedKey]:
    """Yields repeated keys. A JSON object is skipped, since evaluating it refuses them."""
    pending = [(expression, secret)]
    while pending:
        node, secret = pending.pop()
        if isinstance(node, (Literal, Traversal)):
            continue
        if isinstance(node, Call):
            secret = secret or node.name.removeprefix("core::") == "sensitive"
        elif isinstance(node, ObjectConstructor) and not isinstance(node, JsonObject):
            seen: dict[object, Expression] = {}
            for key, _ in node.items:
                if (first := seen.setdefault(_identity(key), key)) is not key:
                    yield RepeatedKey(first.range, key.range, secret)
        pending += [(child, secret) for child in reversed(children(node))]


def _identity(key: Expression) -> object:
    """Returns what two keys share if they surely give one name. A call, as of uuid, may not."""
    while isinstance(key, Group):
        key = key.inner
    if isinstance(key, Literal):
        return key.value if isinstance(key.value, str) else literal_text(key.value)
    return key if "(" in key.range.text else (key.range.text,)
