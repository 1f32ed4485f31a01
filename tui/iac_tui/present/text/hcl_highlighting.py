"""Generated HCL has one construct to a line, so it is highlighted without a parser."""

import re

from iac_tui.present.text.lines import Line, Role, Span, plain, text_lines

_TOKEN = r"""(?x)
        (?P<text>"(?:[^"\\]|\\.)*+")
      | (?P<comment>(?:\#|//).*)
      | <<-?(?P<heredoc>[\w-]+)$
      | (?P<block>[\w-]+)(?=(?:\ "[^"]*")*\ \{)
      | (?P<constant>(?:\d[\d.]*|true|false|null)(?![\w-]))
      | [\w.-]+ | \s+ | ."""
_ROLES = {
    "text": Role.CREATE,
    "comment": Role.MUTED,
    "heredoc": Role.MUTED,
    "block": Role.ACCENT,
    "constant": Role.READ,
}


def code_lines(code: str, indent: str = "") -> list[Line]:
    lines: list[Line] = []
    closing = ""
    for text in map(plain, text_lines(code, indent=indent)):
        if closing:
            closes = text.strip() == closing
            lines.append((Span(text, _ROLES["heredoc" if closes else "text"]),))
            closing = "" if closes else closing
            continue
        tokens = list(re.finditer(_TOKEN, text))
        lines.append(tuple(Span(t[0], _ROLES.get(t.lastgroup or "", Role.PLAIN)) for t in tokens))
        closing = (tokens[-1]["heredoc"] or "") if tokens else ""
    return lines
