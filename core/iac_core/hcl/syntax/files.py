"""Reads and parses source text. The parser is imported only when something must be parsed."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, Source, error
from iac_core.hcl.body import Body
from iac_core.hcl.nodes import Expression, JsonString, Literal
from iac_core.hcl.syntax.limits import MAX_FILE_BYTES
from iac_core.hcl.syntax.native_body import NativeBody
from iac_core.hcl.syntax.parse_cache import through_cache
from iac_core.values.text import normalise

_STRAY_BYTE = "[\udc80-\udcff]"


def read_source(path: Path, name: str) -> Source:
    """Reads a file. `name` is what messages call it."""
    return decode_source(read_bytes(path, name), name)


def read_bytes(path: Path, name: str) -> bytes:
    """Reads no more of a file than `decode_source` needs to refuse it as too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as failure:
        raise error("Cannot read file", f"{name}: {failure.strerror}.") from None


def decode_source(data: bytes, name: str) -> Source:
    if len(data) > MAX_FILE_BYTES:
        detail = f"{name} is over the size limit of {MAX_FILE_BYTES >> 20} MiB. Split it up."
        raise error("File is too large", detail)
    if name.endswith(".json"):
        # OpenTofu refuses a byte-order mark in JSON, so there it is left for the parser to find.
        return _decoded(data, name)
    return _decoded(data.removeprefix(BOM_UTF8), name)


def _decoded(data: bytes, name: str) -> Source:
    try:
        return Source(name, data.decode())
    except UnicodeDecodeError:
        escaped = Source(name, data.decode(errors="surrogateescape"))
    at = _first_stray_byte(escaped)
    if at is None:
        return Source(name, re.sub(_STRAY_BYTE, "\ufffd", escaped.text))
    # The line may hold a secret, so only the place in it is shown.
    blanked = Source(name, re.sub(r"\S", "*", escaped.text[:at]) + "\ufffd")
    detail = f"{name} is not UTF-8 text. Save it with the UTF-8 encoding."
    raise error("Invalid character encoding", detail, Range(blanked, at, at + 1))


def _first_stray_byte(source: Source) -> int | None:
    """Finds a byte outside comments that is not UTF-8. OpenTofu allows any encoding in comments."""
    from iac_core.hcl.syntax.parser import parse_body
    from iac_core.hcl.syntax.scanner import Scanner, Within

    stray = re.compile(_STRAY_BYTE)
    try:
        parse_body(source)
        tokens = Scanner(source.text, Range(source, 0, 0), Within.FILE).tokens()
        spans = [(t.range.start, t.range.end) for t in tokens if t.type != "NEWLINE"]
    except DiagnosticError:
        spans = [(0, len(source.text))]
    found = (stray.search(source.text, start, end) for start, end in spans)
    return next((match.start() for match in found if match), None)


def parse_file(source: Source, *, cached: bool = True) -> Body:
    """Parses a file. One that may hold variables' values must not be `cached`."""
    return through_cache(source, _parse_file) if cached else _parse_file(source)


def parse_configuration(source: Source, diagnostics: Diagnostics) -> Body:
    """Parses a file of a module, and warns of the keys that its objects repeat."""
    body = parse_file(source)
    if isinstance(body, NativeBody):
        diagnostics.extend(key.warning() for key in body.repeated_keys)
    return body


def parse_expression(source: Source) -> Expression:
    return _parse(source.text, Range(source, 0, len(source.text)), is_template=False)


def parse_template(source: Source) -> Expression:
    return _parse(source.text, Range(source, 0, len(source.text)), is_template=True)


def parse_json_string(string: JsonString, *, is_template: bool) -> Expression:
    """Ranges are exact up to the string's first escape, and stay inside it after that."""
    range = string.range
    inside = Range(range.source, range.start + 1, range.end - 1)
    return _parse(string.text, inside, is_template=is_template)


def _parse_file(source: Source) -> Body:
    if source.name.endswith(".json"):
        from iac_core.hcl.syntax.json_parser import parse_json

        return parse_json(source)
    from iac_core.hcl.syntax.parser import parse_body

    body = parse_body(source)
    _refuse_carriage_returns(source)
    return body.with_repeated_keys()


def _refuse_carriage_returns(source: Source) -> None:
    """Refuses lines that end in CR alone, where a comment would hide all that follows it."""
    text = source.text.rstrip()
    if "\n" not in text and (at := text.find("\r")) >= 0:
        detail = f"The lines of {source.name} end with a carriage return alone. Use LF or CRLF."
        raise error("Invalid line ends", detail, Range(source, at, at + 1))


def _parse(text: str, range: Range, *, is_template: bool) -> Expression:
    if is_template and "${" not in text and "%{" not in text:
        return Literal(range, normalise(text.removeprefix("\ufeff")))
    from iac_core.hcl.syntax.parser import parse_text

    return parse_text(text, range, is_template=is_template)
