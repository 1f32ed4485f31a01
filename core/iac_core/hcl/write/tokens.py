"""Splits valid native syntax into tokens that keep every character but the spaces between them.

The parser's scanner drops comments and decodes text, so its tokens cannot be written back.

Each token has a kind of one character, so that a run of tokens has a string as its shape, which
can be searched and remembered. Brackets and `= , . : ? ! -` are their own kinds. The others are:

    w  a word          i  the word `in`       0  a number      s  a string with no sequence
    q  opening quote   h  opening of heredoc  t  literal text  $  `${`
    Q  closing quote   H  end of heredoc      e  sequence end  %  `%{`
    o  an operator     >  `=>`                ~  `...`         ;  `::`
    c  `/* */`         #  a comment with its line end          and a newline for a line end
"""

import re
from typing import NamedTuple

from iac_core.values.text import WHITE_SPACE

OPENERS = "([{$%"
CLOSERS = ")]}e"

_NAME = r"[A-Za-z_\x80-\U0010ffff][-0-9A-Za-z_\x80-\U0010ffff]*+"
_NO_SEQUENCE = r"\$\$\{|%%\{|[$%](?!\{)"
_IN_QUOTES = rf'(?:[^"\\$%]++|\\.|{_NO_SEQUENCE})*+'
_CODE = re.compile(
    rf"""[ \t]*+(
      {_NAME} | \r?\n | "(?:{_IN_QUOTES}")? | [0-9](?:\.*+(?:[0-9]++|[eE][+-]?[0-9]))*+
    | (?:\#|//)[^\n]*+\n? | /\*.*?\*/ | <<-?{_NAME}\r?\n
    | [=!<>]= | => | && | \|\| | :: | \.\.\. | ~\}} | .
    )""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_TEXT = re.compile(_IN_QUOTES)
_HEREDOC_LINE = re.compile(rf"(?:[^$%\n]++|{_NO_SEQUENCE})*+\n?")
_SEQUENCE_START = re.compile(r"[$%]\{~?")

_BY_TEXT = {
    **{symbol: symbol for symbol in "()[]{}=,.:?!-\n"},
    **dict.fromkeys(("+", "*", "/", "%", "==", "!=", "<", ">", "<=", ">=", "&&", "||"), "o"),
    "\r\n": "\n",
    "in": "i",
    "=>": ">",
    "...": "~",
    "::": ";",
    "~}": "}",
    '"': "q",
}
_BY_START = {'"': "s", "#": "#", "/": "/", "<": "h", **dict.fromkeys("0123456789", "0")}
_NEEDS_CONTEXT = frozenset("{}/qh")


class Tokens(NamedTuple):
    """Holds a run of tokens. `kinds` has one character for each of `texts`."""

    kinds: str
    texts: list[str]


def tokenise(text: str) -> Tokens:
    kinds: list[str] = []
    texts: list[str] = []
    # For each open brace, the text that will end the template around it, or "" if it is plain.
    braces: list[str] = []
    position = 0
    while True:
        for match in _CODE.finditer(text, position):
            token = match[1]
            kind = _BY_TEXT.get(token) or _BY_START.get(token[0], "w")
            texts.append(token)
            if kind in _NEEDS_CONTEXT:
                if kind == "{":
                    braces.append("")
                elif kind == "/":
                    kind = "c" if token[1] == "*" else "#"
                elif kind != "}":
                    ending = token.lstrip("<-").rstrip("\r\n")
                    break
                elif ending := braces.pop():
                    kind = "e"
                    break
            kinds.append(kind)
        else:
            return Tokens("".join(kinds), texts)
        kinds.append(kind)
        start = match.end()
        end, closing = _literal_text(text, start, ending, starts_line=kind == "h")
        if end > start:
            kinds.append("t")
            texts.append(text[start:end])
        if closing:
            kinds.append("Q" if ending == '"' else "H")
        else:
            closing = _matched(_SEQUENCE_START, text, end)
            kinds.append(closing[0])
            braces.append(ending)
        texts.append(closing)
        position = end + len(closing)


def _literal_text(text: str, position: int, ending: str, *, starts_line: bool) -> tuple[int, str]:
    """Finds where a template's text stops, and what closes the template there, if anything."""
    if ending == '"':
        position += len(_matched(_QUOTED_TEXT, text, position))
        return position, '"' if text.startswith('"', position) else ""
    while (line := _matched(_HEREDOC_LINE, text, position)).endswith("\n"):
        if starts_line and line.strip(WHITE_SPACE) == ending:
            return position, line[:-1].removesuffix("\r")
        position += len(line)
        starts_line = True
    return position + len(line), ""


def _matched(pattern: re.Pattern[str], text: str, position: int) -> str:
    match = pattern.match(text, position)
    if match is None:
        raise ValueError("Only valid syntax can be formatted, and a template is not closed.")
    return match[0]


def depth_change(kinds: str) -> int:
    """Counts how many more brackets these tokens open than they close."""
    return sum(map(kinds.count, OPENERS)) - sum(map(kinds.count, CLOSERS))
