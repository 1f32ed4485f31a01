"""Writes blocks and expressions as source text.

This chooses the lines; the formatter lays them out.

`margin` is how far the formatter will indent a line, which only a heredoc's text must know.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from iac_core.hcl.write.formatter import INDENT, lay_out
from iac_core.values.quoting import closing_marker, escape_templates, quote
from iac_core.values.text import is_identifier

_LONGEST_LIST = 60
"""A list that takes more characters gets a line for each element."""


class CallCode(Struct, frozen=True):
    function: str
    argument: "Expr"


class Heredoc(Struct, frozen=True):
    text: str
    """The text is printable, and ends in a newline."""


Expr: TypeAlias = "str | CallCode | Heredoc | list[Expr] | dict[str, Expr]"
"""A `str` is source text of one line, not a string to be quoted."""


class BlockCode(Struct, frozen=True):
    type: str
    labels: tuple[str, ...] = ()
    arguments: Mapping[str, Expr] = {}
    blocks: Sequence["BlockCode"] = ()
    meta: Mapping[str, Expr] = {}
    """`meta` holds arguments such as `for_each`, which stand apart at the top."""


def string_code(text: str) -> Expr:
    """Writes a string, as a heredoc if it has several lines and needs no escapes."""
    if "\n" not in text.strip("\n") or not text.replace("\n", "").replace("\t", "").isprintable():
        return quote(text)
    return Heredoc(text) if text.endswith("\n") else CallCode("chomp", Heredoc(f"{text}\n"))


def blocks_text(blocks: Iterable[BlockCode]) -> str:
    return lay_out("\n".join(_block(block, "") for block in blocks))


def _block(block: BlockCode, margin: str) -> str:
    inner = margin + INDENT
    paragraphs = [_entries(block.meta.items(), inner), *_paragraphs(block.arguments, inner)]
    paragraphs += [_block(each, inner) for each in block.blocks]
    body = "\n".join(filter(None, paragraphs))
    header = " ".join([block.type, *map(quote, block.labels)])
    return f"{header} {{\n{body}}}\n" if body else f"{header} {{}}\n"


def _paragraphs(arguments: Mapping[str, Expr], margin: str) -> Iterator[str]:
    """The arguments of one line come first, and then each longer one by itself."""
    long = {name: code for name, code in arguments.items() if "\n" in _text(code, margin)}
    yield _entries([entry for entry in arguments.items() if entry[0] not in long], margin)
    for entry in long.items():
        yield _entries([entry], margin)


def _entries(entries: Iterable[tuple[str, Expr]], margin: str) -> str:
    return "".join(f"{key} = {_text(code, margin)}\n" for key, code in entries)


def _text(code: Expr, margin: str) -> str:
    if isinstance(code, str):
        return code
    if isinstance(code, Heredoc):
        return _heredoc(code.text, margin)
    if isinstance(code, CallCode):
        closing = "\n)" if isinstance(code.argument, Heredoc) else ")"
        return f"{code.function}({_text(code.argument, margin)}{closing}"
    if isinstance(code, list):
        return _list(code, margin)
    entries = _entries([(_key(key), item) for key, item in code.items()], margin + INDENT)
    return f"{{\n{entries}}}" if code else "{}"


def _key(key: str) -> str:
    # A bare `for` just after the brace would start a for expression.
    return key if is_identifier(key) and key != "for" else quote(key)


def _list(items: list[Expr], margin: str) -> str:
    inner = margin + INDENT
    # No comma can follow the last line of a heredoc.
    texts = [quote(i.text) if isinstance(i, Heredoc) else _text(i, inner) for i in items]
    line = ", ".join(texts)
    if "\n" not in line and (len(line) <= _LONGEST_LIST or len(items) == 1):
        return f"[{line}]"
    return "[\n" + "".join(f"{text},\n" for text in texts) + "]"


def _heredoc(text: str, margin: str) -> str:
    lines = escape_templates(text).split("\n")[:-1]
    marker = closing_marker(lines)
    # `<<-` takes off the margin that all lines share, and passes over those of blanks alone.
    if any(map(str.isspace, lines)) or all(line[0].isspace() for line in lines if line):
        return "\n".join([f"<<{marker}", *lines, marker])
    indented = [line and margin + INDENT + line for line in lines]
    return "\n".join([f"<<-{marker}", *indented, margin + marker])
