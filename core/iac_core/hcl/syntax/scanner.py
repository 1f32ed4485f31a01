"""Splits native syntax into tokens, settling all that depends on the surrounding brackets:
whether a newline counts, whether a word is a keyword, and where a template's text resumes."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from iac_core.diagnostics import Range, error
from iac_core.hcl.nodes import span
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep
from iac_core.hcl.syntax.tokens import (
    Token,
    invalid_character,
    unescape,
    unicode_name,
)
from iac_core.values.text import WHITE_SPACE, is_identifier

# A name has letters, digits, "_" and "-", and anything beyond ASCII, which is checked afterwards.
_WORD = r"[^\x00-@\[-^`{-\x7f][^\x00-,./:-@\[-^`{-\x7f]*+"
_CODE = re.compile(
    rf"""(?:[ \t]++|/\*.*?\*/)*+(?:
      (?P<word>{_WORD})
    | (?P<newline>(?:[ \t]*+(?:\r?\n|(?:\#|//)[^\n]*+\n?))++)
    | (?P<literal>"[^"\\$%\r\n]*+"|[0-9](?:\.*+(?:[0-9]++|[eE][+-]?[0-9]))*+)
    | (?P<template>"|<<-?{_WORD}\r?\n)
    | (?P<opener>[(\[{{])
    | (?P<closer>[)\]}}]|~\}})
    | (?P<other>[=!<>]=|=>|&&|\|\||::|\.\.\.|/\*|<<|.|\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_TEXT = re.compile(r'(?:[^"\\$%\r\n]++|\\[^\r\n]|\$\$\{|%%\{|[$%](?!\{))++')
_LINE_OF_TEXT = re.compile(r"(?:[^$%\r\n]++|\$\$\{|%%\{|[$%](?!\{))*+(?:\r?\n)?")
_BROKEN_SPLAT = re.compile(r"\[(?=[ \t*\r]*+\n)\s*+\*\s*+]")
_SEQUENCE_START = re.compile(r"[$%]\{~?")

_SYMBOLS = {
    **dict.fromkeys(("+", "/", "%", "==", "!=", "<", ">", "<=", ">=", "&&", "||"), "OPERATOR"),
    "-": "MINUS",
    "*": "ASTERISK",
    "!": "NOT",
    "=": "EQ",
    ",": "COMMA",
    ".": "DOT",
    "?": "QMARK",
    ":": "COLON",
    "::": "COLONS",
    "...": "ELLIPSIS",
    "=>": "FOR_OBJECT_ARROW",
}
_CLOSERS = {")": "RPAR", "]": "RSQB", "}": "RBRACE", "~}": "STRIP_MARKER"}
_KEYWORDS = frozenset({"for", "in", "if", "else", "endif", "endfor"})
_ENDS_OPERAND = frozenset({"NAME", "LITERAL", "DBLQUOTE", "RPAR", "RSQB", "RBRACE", "ATTR_SPLAT"})
_SWALLOWS_NEWLINE = frozenset({"NEWLINE", "LBRACE", "COMMA"})


class Within(Enum):
    FILE = auto()
    EXPRESSION = auto()
    TEMPLATE = auto()
    BLOCK = auto()
    OBJECT = auto()
    TUPLE = auto()
    INDEX = auto()
    PARENTHESES = auto()
    FOR = auto()
    QUOTES = auto()
    HEREDOC = auto()
    SEQUENCE = auto()


class Bracket(Struct):
    """Represents a bracket, string or heredoc that is still open."""

    within: Within
    opener: Token
    counts_newlines: bool = False
    is_text: bool = False


class Scanner:
    def __init__(self, text: str, origin: Range, within: Within) -> None:
        """`origin` is where the text starts in its file."""
        self._text = text
        self._source = origin.source
        self._offset = origin.start
        self._position = int(text.startswith("\ufeff"))
        self._finished = False
        self.previous = Token("NEWLINE", "", self._range(0, 0))
        self.brackets = [
            Bracket(within, self.previous, within is Within.FILE, within is Within.TEMPLATE)
        ]

    def tokens(self) -> Iterator[Token]:
        """Yields tokens. A bracket changes `brackets` only after it has been yielded."""
        if self.brackets[0].is_text:
            yield Token("DBLQUOTE", "", self._range(0, 0))
        while not self._finished:
            yield from self._template() if self.brackets[-1].is_text else self._code()
        yield Token("$END", "", self._range(len(self._text), len(self._text)))

    def _range(self, start: int, end: int) -> Range:
        return Range(self._source, start + self._offset, end + self._offset)

    def _open(self, bracket: Bracket) -> None:
        if len(self.brackets) > MAX_NESTING:
            raise too_deep(bracket.opener.range)
        self.brackets.append(bracket)

    def _code(self) -> Iterator[Token]:
        """Tokens up to the next stretch of template text. This is the parser's hot loop."""
        source, offset, brackets = self._source, self._offset, self.brackets
        for match in _CODE.finditer(self._text, self._position):
            kind = match.lastgroup or ""
            text = match[kind]
            end = match.end() + offset
            token = Token("NAME", text, Range(source, end - len(text), end))
            if kind == "word":
                if text in _KEYWORDS:
                    self._find_keyword(token)
                elif not text.isascii():
                    token.text = unicode_name(text, token.range)
            elif kind == "literal":
                token.type = "LITERAL"
            elif text in _SYMBOLS:
                is_splat = text == "*" and self.previous.type == "DOT"
                token.type = "ATTR_SPLAT" if is_splat else _SYMBOLS[text]
            elif kind == "newline" or not text:
                if not brackets[-1].counts_newlines or self.previous.type in _SWALLOWS_NEWLINE:
                    continue
                token.type = "NEWLINE"
            else:
                yield from self._bracket(kind, token)
                self.previous = token
                if brackets[-1].is_text:
                    self._position = match.end()
                    return
                continue
            yield token
            self.previous = token
        self._finished = True

    def _find_keyword(self, token: Token) -> None:
        bracket, previous = self.brackets[-1], self.previous
        if previous.type == "DIRECTIVE_START":
            is_keyword = True
        elif token.text == "for":
            is_keyword = previous is bracket.opener and bracket.within in (
                Within.TUPLE,
                Within.OBJECT,
            )
            if is_keyword:
                bracket.within, bracket.counts_newlines = Within.FOR, False
        else:
            is_keyword = bracket.within in (Within.FOR, Within.SEQUENCE) and (
                self._follows_operand() or previous.type == "ELLIPSIS"
            )
        if is_keyword:
            token.type = token.text.upper()

    def _follows_operand(self) -> bool:
        return self.previous.type in _ENDS_OPERAND

    def _bracket(self, kind: str, token: Token) -> Iterator[Token]:
        if kind == "closer":
            closes_sequence = token.text == "~}" and self.brackets[-1].within is Within.SEQUENCE
            token.type = "RBRACE" if closes_sequence else _CLOSERS[token.text]
            yield token
            bracket = self.brackets.pop()
            if bracket.within is Within.INDEX and self.brackets[-1].counts_newlines:
                _refuse_broken_splat(span(bracket.opener.range, token.range))
        elif kind == "other":
            raise _stray(token)
        else:
            bracket = self._bracket_opened_by(token)
            yield token
            self._open(bracket)

    def _bracket_opened_by(self, token: Token) -> Bracket:
        match token.text:
            case "(":
                token.type = "LPAR"
                return Bracket(Within.PARENTHESES, token)
            case "[":
                token.type = "LSQB"
                return Bracket(Within.INDEX if self._follows_operand() else Within.TUPLE, token)
            case "{":
                is_block = self._follows_operand()
                token.type = "BLOCK_START" if is_block else "LBRACE"
                return Bracket(Within.BLOCK if is_block else Within.OBJECT, token, True)
        token.type = "DBLQUOTE"
        if token.text == '"':
            return Bracket(Within.QUOTES, token, is_text=True)
        if not is_identifier(heredoc_marker(token)):
            raise _stray(Token(token.type, "<<", token.range))
        return Bracket(Within.HEREDOC, token, is_text=True)

    def _template(self) -> Iterator[Token]:
        """Tokens up to the template's end, or its next interpolation or directive."""
        bracket = self.brackets[-1]
        yield from self._quoted_text() if bracket.within is Within.QUOTES else self._lines(bracket)
        start = self._position
        if sequence := _SEQUENCE_START.match(self._text, start):
            kind = "INTERP_START" if sequence[0][0] == "$" else "DIRECTIVE_START"
            token = Token(kind, sequence[0], self._range(start, sequence.end()))
            self._position = sequence.end()
            self._open(Bracket(Within.SEQUENCE, token))
        else:
            self._position = self._end_of_template(bracket)
            token = Token("DBLQUOTE", "", self._range(start, self._position))
            self.brackets.pop()
            self._finished = not self.brackets
        yield token
        self.previous = token

    def _quoted_text(self) -> Iterator[Token]:
        if match := _QUOTED_TEXT.match(self._text, self._position):
            self._position = match.end()
            range = self._range(*match.span())
            yield Token("STRING_CHARS", unescape(match[0], range), range)

    def _lines(self, bracket: Bracket) -> Iterator[Token]:
        """Yields a token for each line, since a strip marker reaches no further than its line."""
        marker = heredoc_marker(bracket.opener)
        starts_line = self.previous is bracket.opener
        for match in _LINE_OF_TEXT.finditer(self._text, self._position):
            line = match[0]
            is_whole = starts_line and line.endswith("\n")
            if not line or (marker and is_whole and line.strip(WHITE_SPACE) == marker):
                break
            yield self._raw_text(match.end())
            starts_line = True
        if not marker and self._text.startswith("\r", self._position):
            # As in OpenTofu, all of a template file after a lone carriage return is plain text.
            yield self._raw_text(len(self._text))

    def _raw_text(self, end: int) -> Token:
        start, self._position = self._position, end
        text = self._text[start:end].replace("$${", "${").replace("%%{", "%{")
        return Token("STRING_CHARS", text, self._range(start, end))

    def _end_of_template(self, bracket: Bracket) -> int:
        text, position = self._text, self._position
        if bracket.within is Within.QUOTES:
            if text.startswith('"', position):
                return position + 1
            raise error(
                "Unclosed string",
                "This string has no closing quote on its line. "
                "For a line break, write \\n or use a heredoc (<<EOT).",
                self._range(bracket.opener.range.start - self._offset, position),
            )
        if position == len(text):
            if bracket.within is Within.TEMPLATE:
                return position
            raise _unclosed_heredoc(bracket.opener, text)
        if text.startswith("\r", position) and not text.startswith("\r\n", position):
            raise invalid_character("\r", self._range(position, position + 1))
        return text.index("\n", position)


def heredoc_marker(opener: Token) -> str:
    return opener.text.lstrip("<-").rstrip("\r\n")


def _unclosed_heredoc(opener: Token, text: str) -> Exception:
    marker = heredoc_marker(opener)
    detail = f"No line holds only {marker}, so this heredoc never ends."
    if text.rpartition("\n")[2].strip(WHITE_SPACE) == marker:
        detail = f"The closing {marker} needs a newline after it, but the file ends without one."
    return error("Unclosed heredoc", detail, opener.range)


def _refuse_broken_splat(index: Range) -> None:
    if _BROKEN_SPLAT.fullmatch(index.source.text, index.start, index.end):
        raise error("Invalid splat", "Write [*] on one line.", index)


def _stray(token: Token) -> Exception:
    if token.text == "/*":
        return error("Unclosed comment", "No */ ends this comment.", token.range)
    if token.range.source.text.startswith("<<<<<<< ", token.range.start):
        detail = "Git left this marker. Keep one side, and remove the markers."
        return error("Unresolved merge conflict", detail, token.range)
    if token.text == "<<":
        detail = "A heredoc starts with << or <<-, then a name such as EOT, then the line's end."
        return error("Invalid heredoc", detail, token.range)
    return invalid_character(token.text, token.range)
