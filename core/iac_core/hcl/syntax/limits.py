"""Limits the size and depth of a source file, and the size of a value."""

from iac_core.diagnostics import DiagnosticError, Range, error
from iac_core.hcl.nodes import Expression, children
from iac_core.values.size import ELEMENT_SIZE, MAX_SIZE

MAX_FILE_BYTES = 64 << 20
MAX_NESTING = 1000


def too_deep(range: Range) -> DiagnosticError:
    return error(
        "Nesting is too deep",
        f"Blocks and expressions may be nested at most {MAX_NESTING:,} levels deep. "
        "Move some of the inner parts into local values.",
        range,
    )


def too_large(node: Expression) -> DiagnosticError:
    """Builds an error to raise at once, so that `try` cannot replace the value with another."""
    return error(
        "Value is too large",
        f"The result would pass the limit of {MAX_SIZE:,} characters, where each element of a "
        f"collection counts as {ELEMENT_SIZE}. Look for a value that is repeated inside itself at "
        "each step.",
        node.range,
    )


def check_depth(expression: Expression) -> None:
    """Catches nesting that needs no brackets, such as `!!!a` or a ladder of conditionals."""
    level = [expression]
    for depth in range(MAX_NESTING + 1):
        # Each further level takes at least one character, so short nodes cannot go too deep.
        room = MAX_NESTING - depth
        level = [
            child
            for node in level
            if node.range.end - node.range.start > room
            for child in children(node)
        ]
        if not level:
            return
    raise too_deep(level[0].range)
