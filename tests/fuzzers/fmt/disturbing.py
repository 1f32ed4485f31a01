"""Disturbs the spacing of native syntax, without using the formatter's own tokens."""

from iac_core.diagnostics import DiagnosticError, Range, Source
from iac_core.hcl.syntax.scanner import Scanner, Within

BLANKS = ["", " ", " ", "  ", "\t", "     "]
COMMENTS = [" /* c */ ", " /* 店 e\u0301 */", " /* two\n lines */ "]
LINE_ENDS = [" # note", "// 注 ", "\n", "  /* c */", "\t"]
BREAKS = ["\n", "\n", "\n\n  ", " # why\n"]
_IGNORE_NEWLINES = {Within.PARENTHESES, Within.TUPLE, Within.FOR, Within.SEQUENCE}


def disturbed(text, chance, *, extras=0.0):
    """`extras` is the chance of a new comment or line break between two tokens."""
    scanner = Scanner(text, Range(Source("", text), 0, 0), Within.FILE)
    parts, done, in_text, in_heredoc_end = [], 0, False, False
    try:
        for token in scanner.tokens():
            start, end = token.range.start, token.range.end
            gap = text[done:start]
            if not in_text and not in_heredoc_end and not gap.strip(" \t\r\n"):
                gap = gap.rstrip(" \t") + (chance.choice(BLANKS) or " " * gap.endswith((" ", "\t")))
                if chance.random() < extras:
                    breaks = scanner.brackets[-1].within in _IGNORE_NEWLINES
                    choices = LINE_ENDS if token.text.startswith("\n") else COMMENTS
                    gap += chance.choice(choices + BREAKS * breaks)
            parts += gap, text[start:end]
            is_quote = token.type == "DBLQUOTE"
            in_heredoc_end = is_quote and in_text and text[start:end] != '"'
            ends_sequence = (
                token.type == "RBRACE" and scanner.brackets[-1].within is Within.SEQUENCE
            )
            in_text = ends_sequence or token.type == "STRING_CHARS" or (is_quote and not in_text)
            done = end
    except DiagnosticError:
        return text
    return "".join(parts) + text[done:]
