"""This module gives a diagnostic the JSON form that editors and scripts know from OpenTofu."""

import re

from iac_core.diagnostics import Diagnostic, Range

_HEADER = re.compile(r'([\w-]+(?: +(?:"[^"]*"|[\w-]+))*) *\{')


def _position(range: Range, offset: int) -> dict[str, int]:
    line, column = range.source.position(offset)
    return {"line": line, "column": column, "byte": len(range.source.text[:offset].encode())}


def _context(at: Range) -> str | None:
    """Finds the header of the enclosing block by its text, since the file may not parse."""
    for number in range(at.line, 0, -1):
        line = at.source.line(number)
        if header := _HEADER.match(line):
            return header[1]
        if line.startswith("}") and number < at.line:
            break
    return None


def diagnostic_json(diagnostic: Diagnostic) -> dict[str, object]:
    document: dict[str, object] = {
        "severity": diagnostic.severity.value,
        "summary": diagnostic.summary,
        "detail": diagnostic.detail,
    }
    if diagnostic.address:
        document["address"] = diagnostic.address
    if at := diagnostic.range:
        start, end = _position(at, at.start), _position(at, at.end)
        code = "\n".join(map(at.source.line, range(start["line"], end["line"] + 1)))
        document["range"] = {"filename": at.source.name, "start": start, "end": end}
        document["snippet"] = {
            "context": _context(at),
            "code": code,
            "start_line": start["line"],
            "highlight_start_offset": start["column"] - 1,
            "highlight_end_offset": min(len(code), start["column"] - 1 + at.end - at.start),
            "values": [{"traversal": name, "statement": text} for name, text in diagnostic.values],
        }
    return document
