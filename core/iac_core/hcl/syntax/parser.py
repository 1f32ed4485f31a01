"""Parses the native syntax with Lark, on python-hcl2's grammar and our overrides of it."""

import sys
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import cast

import lark

from iac_core import cache as user_cache
from iac_core.diagnostics import Range, Source
from iac_core.hcl.nodes import Expression
from iac_core.hcl.syntax.errors import unexpected
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep
from iac_core.hcl.syntax.lowering import Lowering, Parts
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
    state = _parser().parse_interactive(start=rule).parser_state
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


@cache
def _parser() -> lark.Lark:
    grammar = _grammar()
    # The tables are pickled with the name of the class that builds the nodes.
    key = sha256(f"{lark.__version__} {sys.version} {Lowering} {grammar}".encode()).hexdigest()
    tables = user_cache.read("grammar", key)
    if tables is None:
        tables = _build_tables(grammar)
        user_cache.write("grammar", key, tables)
    # Even new tables are loaded, since that makes their names plain strings, which are faster.
    return lark.Lark.load(BytesIO(tables))


def _build_tables(grammar: str) -> bytes:
    starts = ["start", "lone_expression"]
    parser = lark.Lark(grammar, parser="lalr", lexer="basic", start=starts, transformer=Lowering())
    tables = BytesIO()
    parser.save(tables)
    return tables.getvalue()


def _grammar() -> str:
    # Importing hcl2 would take longer than parsing most configurations.
    package = find_spec("hcl2")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("python-hcl2 is not installed")
    library = Path(package.origin).with_name("hcl2.lark").read_text("utf-8")
    overrides = Path(__file__).with_name("overrides.lark").read_text("utf-8")
    # The scanner gives no such token, and allowing for it makes the tables many times larger.
    return f"{library.replace('new_line_or_comment?', '')}\n{overrides}"
