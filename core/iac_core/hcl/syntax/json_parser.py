"""Reads JSON into nodes. Libraries give neither positions nor an object's repeated keys."""

import json
import re

from iac_core.diagnostics import DiagnosticError, Range, Source, error
from iac_core.hcl.nodes import Expression, JsonObject, JsonString, Literal, TupleConstructor, span
from iac_core.hcl.syntax.json_body import JsonBody
from iac_core.hcl.syntax.limits import MAX_NESTING, too_deep
from iac_core.hcl.syntax.tokens import number
from iac_core.values.model import NULL, Value

_TOKEN = re.compile(
    r"""[ \t\r\n]*+(
      "(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"
    | -?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?
    | true|false|null|.|\Z
    )""",
    re.VERBOSE | re.DOTALL,
)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": NULL}
_CAUSES = {
    "": "the file ends here",
    '"': "this string is not closed on its line, or holds a bad escape or a control character",
    "\ufeff": "the file starts with a byte-order mark (BOM), which JSON does not allow",
    "`": "this is a Markdown fence, which is no part of the JSON",
    "<": "this may be left from a merge conflict",
    "'": "JSON strings are written in double quotes",
    "/": 'JSON has no comments: use a property named "//"',
    "#": 'JSON has no comments: use a property named "//"',
}


def parse_json(source: Source) -> JsonBody:
    reader = _Reader(source)
    root = reader.value(0)
    reader.take("", "the end of the file")
    if not isinstance(root, JsonObject | TupleConstructor):
        raise error("Invalid JSON", "The file must hold an object.", root.range)
    return JsonBody(root)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._matches = _TOKEN.finditer(source.text)
        self._match = next(self._matches)
        self._text = self._match[1]

    def value(self, depth: int) -> Expression:
        text = self._text
        if text in ("{", "["):
            if depth >= MAX_NESTING:
                raise too_deep(self._advance())
            return self._object(depth + 1) if text == "{" else self._array(depth + 1)
        if text in _CONSTANTS:
            return Literal(self._advance(), _CONSTANTS[text])
        if text.isascii() and text[-1:].isdigit():
            range = self._advance()
            return Literal(range, number(text, range))
        return self._string("a value")

    def take(self, text: str, wanted: str) -> Range:
        if self._text != text:
            raise self._expected(wanted)
        return self._advance()

    def _advance(self) -> Range:
        start, end = self._match.span(1)
        self._match = next(self._matches, self._match)
        self._text = self._match[1]
        return Range(self._source, start, end)

    def _string(self, wanted: str) -> JsonString:
        text = self._text
        if len(text) < 2 or text[0] != '"':
            raise self._expected(wanted)
        text = _LONE_SURROGATE.sub("\ufffd", json.loads(text)) if "\\" in text else text[1:-1]
        return JsonString(self._advance(), text)

    def _array(self, depth: int) -> Expression:
        opener = self._advance()
        items: list[Expression] = []
        while self._text != "]":
            if items:
                self._comma("]")
            items.append(self.value(depth))
        return TupleConstructor(span(opener, self._advance()), tuple(items))

    def _object(self, depth: int) -> Expression:
        opener = self._advance()
        items: list[tuple[JsonString, Expression]] = []
        while self._text != "}":
            if items:
                self._comma("}")
            key = self._string("a property name in double quotes")
            self.take(":", "a colon")
            items.append((key, self.value(depth)))
        return JsonObject(span(opener, self._advance()), tuple(items))

    def _comma(self, closer: str) -> None:
        comma = self.take(",", f"a comma or {closer}")
        if self._text == closer:
            raise error("Invalid JSON", "JSON allows no comma after the last item.", comma)

    def _expected(self, wanted: str) -> DiagnosticError:
        cause = f", but {_CAUSES[self._text]}" if self._text in _CAUSES else ""
        if len(self._text) == 1 and self._text.isalpha():
            cause = ", but the only words that JSON has without quotes are true, false and null"
        return error("Invalid JSON", f"Expected {wanted}{cause}.", self._advance())
