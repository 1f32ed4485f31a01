"""The syntax of CLI configuration files, which is the first version of HCL.

In that version a block and an object are the same thing, as they are in JSON. So a file is read
into the nodes of the JSON that says the same, and `a "b" { c = 1 }` is `{"a": {"b": {"c": 1}}}`.
"""

import re
from textwrap import dedent

from iac_core.diagnostics import DiagnosticError, Range, Source, error
from iac_core.hcl.nodes import Expression, JsonObject, JsonString, Literal, TupleConstructor, span
from iac_core.hcl.syntax.json_body import JsonBody
from iac_core.hcl.syntax.tokens import number, unescape

_MAX_NESTING = 50
_TOKEN = re.compile(
    r"""(?:\s++|(?:\#|//)[^\n]*+|/\*.*?\*/)*+(
      (?P<string>"(?:\$\{[^{}\n]*+\}|[^"\\\n]|\\.)*+")
    | (?P<number>-?[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?)
    | (?P<name>[^\W\d][\w.-]*+)
    | <<(?P<indented>-?)(?P<mark>\w++)\r?\n(?P<heredoc>.*?)^[ \t]*+(?P=mark)\r?$
    | .|\Z
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def parse_cli_syntax(source: Source) -> JsonBody:
    """Raises `DiagnosticError` with a detail that quotes nothing, since the file holds tokens."""
    return JsonBody(_Reader(source).object(closer="", depth=0))


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = _TOKEN.finditer(source.text)
        self._token = next(self._tokens)

    def object(self, closer: str, depth: int) -> JsonObject:
        start, items = self._range(), []
        while self._token[1] != closer:
            items.append(self._item(depth + 1))
            self._accept(",")
        return JsonObject(span(start, self._advance()), tuple(items))

    def _item(self, depth: int) -> tuple[JsonString, Expression]:
        key = self._key(depth)
        if self._accept("=") or self._token[1] == "{":
            return key, self._value(depth)
        labelled = self._item(depth + 1)
        return key, JsonObject(span(labelled[0].range, labelled[1].range), (labelled,))

    def _key(self, depth: int) -> JsonString:
        self._limit(depth)
        if name := self._token["name"]:
            return JsonString(self._advance(), name)
        return self._string('a name, "=" or a brace')

    def _value(self, depth: int) -> Expression:
        self._limit(depth)
        token, start = self._token, self._range()
        if self._accept("{"):
            return self.object("}", depth)
        if self._accept("["):
            items = []
            while self._token[1] != "]":
                items.append(self._value(depth + 1))
                if not self._accept(",") and self._token[1] != "]":
                    raise self._expected('a comma or "]"')
            return TupleConstructor(span(start, self._advance()), tuple(items))
        if token[1] in ("true", "false"):
            return Literal(self._advance(), token[1] == "true")
        if token["number"]:
            return Literal(self._advance(), number(token[1], start))
        if token["mark"]:
            text = token["heredoc"]
            return JsonString(self._advance(), dedent(text) if token["indented"] else text)
        return self._string("a value")

    def _string(self, wanted: str) -> JsonString:
        if not (quoted := self._token["string"]):
            raise self._expected(wanted)
        range = self._advance()
        return JsonString(range, unescape(quoted[1:-1], range))

    def _accept(self, symbol: str) -> bool:
        if found := self._token[1] == symbol:
            self._advance()
        return found

    def _range(self) -> Range:
        return Range(self._source, *self._token.span(1))

    def _advance(self) -> Range:
        range = self._range()
        self._token = next(self._tokens, self._token)
        return range

    def _limit(self, depth: int) -> None:
        if depth > _MAX_NESTING:
            raise self._expected(f"at most {_MAX_NESTING} levels of nesting")

    def _expected(self, wanted: str) -> DiagnosticError:
        return error("Invalid syntax", f"Expected {wanted}.", self._range())
