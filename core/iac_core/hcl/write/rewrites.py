"""Replaces the outdated forms that `tofu fmt` replaces: strings that are only an interpolation,
legacy type names, and block labels that are not plainly quoted."""

import re
from collections.abc import Iterator

from iac_core.diagnostics import Range, Source
from iac_core.hcl.syntax.tokens import unescape
from iac_core.hcl.write.tokens import CLOSERS, OPENERS, Tokens, tokenise
from iac_core.values.quoting import quote
from iac_core.values.text import normalise

_TYPES = {
    "list": "list(any)",
    "map": "map(any)",
    "set": "set(any)",
    '"string"': "string",
    '"list"': "list(string)",
    '"map"': "map(string)",
}
_ITEM = re.compile(r"[\n#c]*+(?:(?P<end>\})|(?P<name>[wi])(?:c*+=c*+|(?P<labels>[wisc]*+)\{))")
_BRACKET_OR_BREAK = re.compile(rf"[{re.escape(OPENERS + CLOSERS)}\n#]")


def rewrite(tokens: Tokens) -> Tokens:
    kinds: list[str] = []
    texts: list[str] = []
    done = 0
    for start, end, replacement in _edits(tokens):
        kinds += tokens.kinds[done:start], replacement.kinds
        texts += tokens.texts[done:start] + replacement.texts
        done = end
    return Tokens("".join(kinds) + tokens.kinds[done:], texts + tokens.texts[done:])


def _edits(tokens: Tokens) -> Iterator[tuple[int, int, Tokens]]:
    """Yields runs of tokens in order, each with what replaces it."""
    kinds, texts = tokens
    blocks: list[str] = []
    position = 0
    while item := _ITEM.match(kinds, position):
        start = position = item.end()
        if item["end"]:
            blocks.pop()
        elif (labels := item["labels"]) is not None:
            blocks.append(texts[item.start("name")])
            if labels.strip("c"):
                start = item.start("labels")
                end = start + len(labels.rstrip("c"))
                quoted = [_label(texts[at]) for at in range(start, end) if kinds[at] != "c"]
                yield start, end, Tokens("s" * len(quoted), quoted)
        else:
            position = _end_of_line(kinds, start)
            shape = kinds[start:position].rstrip("c")
            end = start + len(shape)
            if blocks == ["variable"] and texts[item.start("name")] == "type":
                if len(shape) == 1 and texts[start] in _TYPES:
                    yield start, end, tokenise(_TYPES[texts[start]])
            elif shape.startswith("q$") and _is_one_interpolation(shape):
                inside = Tokens(shape[2:-2], texts[start + 2 : end - 2])
                yield start, end, _unwrapped(inside, kinds[end : position + 1])


def _end_of_line(kinds: str, start: int) -> int:
    """Finds the first line end, or closing bracket, outside the brackets opened from `start`."""
    depth = 0
    while match := _BRACKET_OR_BREAK.search(kinds, start):
        kind, start = match[0], match.end()
        if kind in OPENERS:
            depth += 1
        elif not depth:
            return match.start()
        elif kind in CLOSERS:
            depth -= 1
    return len(kinds)


def _label(text: str) -> str:
    if not text.startswith('"'):
        return quote(normalise(text))
    if text.isascii() and text.isprintable() and "\\" not in text:
        return text
    return quote(normalise(unescape(text[1:-1], Range(Source("", text), 1, len(text) - 1))))


def _is_one_interpolation(shape: str) -> bool:
    quotes = 0
    for kind in shape[2:-2]:
        quotes += (kind == "q") - (kind == "Q")
        if quotes < 0 or (not quotes and kind in "$%e"):
            return False
    return shape.endswith("eQ")


def _unwrapped(inside: Tokens, rest_of_line: str) -> Tokens:
    """An expression of several lines gets parentheses, unless it already has them."""
    kinds = inside.kinds.strip("\n")
    start = inside.kinds.index(kinds)
    needs_parentheses = "\n" in kinds and kinds[0] + kinds[-1] != "()"
    # OpenTofu's result does not parse if a line end cuts the argument or its one-line block
    # short, or if anything follows a heredoc on its last line. Parentheses mend both.
    overflow = kinds[_end_of_line(kinds, 0) :]
    if overflow.strip("#c\n") or (overflow and rest_of_line.endswith("}")):
        needs_parentheses = True
    if kinds.endswith("H") and (needs_parentheses or rest_of_line != "\n"):
        kinds, needs_parentheses = f"{kinds}\n", True
    texts = inside.texts[start : start + len(kinds)]
    return Tokens(f"({kinds})", ["(", *texts, ")"]) if needs_parentheses else Tokens(kinds, texts)
