"""Parses the native syntax by feeding our scanner's tokens to Lark."""

from typing import cast

import lark

from iac_core.diagnostics import Range, Source
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.errors import unexpected
from iac_core.hcl.syntax.grammar import lark_parser
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep
from iac_core.hcl.syntax.lowering import Parts
from iac_core.hcl.syntax.native_body import NativeBody
from iac_core.hcl.syntax.scanner import Scanner, Within

_MOST_PENDING = 16 * MAX_NESTING
"""No rule has this many symbols for each level, so past it there is no need to read on."""


def parse_body(source: Source) -> NativeBody:
    start = Range(source, 0, 0)
    return NativeBody.of(_parse(Scanner(source.text, start, Within.FILE), "start"), start)


def parse_text(text: str, origin: Range, *, is_template: bool) -> Expression:
    """Parses an expression or a template that starts at `origin` in its file."""
    scanner = Scanner(text, origin, Within.TEMPLATE if is_template else Within.EXPRESSION)
    expression: Expression = _parse(scanner, "lone_expression")[0]
    return expression


def _parse(scanner: Scanner, rule: str) -> Parts:
    state = lark_parser().parse_interactive(start=rule).parser_state
    feed, pending = state.feed_token, state.value_stack
    result: Parts = []
    try:
        for token in scanner.tokens():
            # Lark reads only a token's type, and its own tokens are slow to make.
            result = feed(cast("lark.Token", token), token.type == "$END")
            if len(pending) > _MOST_PENDING:
                raise too_deep(token.range)
    except lark.UnexpectedToken as failure:
        raise unexpected(token, failure.expected, scanner) from None
    return result
