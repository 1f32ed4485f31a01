"""Says in a sentence why the parser could not take a token."""

from collections.abc import Set

from iac_core.diagnostics import DiagnosticError, Range, did_you_mean, error
from iac_core.hcl.syntax.scanner import Bracket, Scanner, Within
from iac_core.hcl.syntax.tokens import Token

_CLOSING = {"(": ")", "[": "]"}
_BODIES = (Within.FILE, Within.BLOCK)
_DIRECTIVES = ("if", "else", "endif", "for", "endfor")
_FOR_FORMS = (
    "Write [for item in collection : value] or {for key, item in collection : key => value}, "
    'with any "if" last. To use the word as a key or a name, write "for" or (for).'
)
_AFTER_OPERAND = {
    Within.OBJECT: (
        "Invalid object",
        "each item is written key = value, and ends with a comma or a newline",
    ),
    Within.TUPLE: ("Missing comma", "items are separated by commas, and the last is followed by ]"),
    Within.INDEX: ("Invalid index", "an index is one expression, followed by ]"),
    Within.PARENTHESES: (
        "Missing comma or parenthesis",
        "only a function's arguments are separated by commas, and ) must follow the last",
    ),
    Within.SEQUENCE: (
        "Invalid template sequence",
        "} must end it. For a literal ${ or %{, write $${ or %%{",
    ),
    Within.EXPRESSION: ("Extra text after expression", "the expression was complete before it"),
}


def unexpected(token: Token, expected: Set[str], scanner: Scanner) -> DiagnosticError:
    bracket = scanner.brackets[-1]
    if not token.text and token.type != "DBLQUOTE" and len(scanner.brackets) > 1:
        opener = bracket.opener.text.rstrip("~")
        detail = f"The text ends before a {_CLOSING.get(opener, '}')} closes this {opener}."
        kind = "block" if bracket.within is Within.BLOCK else "bracket"
        return error(f"Unclosed {kind}", detail, bracket.opener.range)
    summary, detail = _explain(token, expected, scanner.previous, bracket)
    range = token.range
    if token.type == "NEWLINE":
        range = Range(range.source, range.start, range.start)
    return error(summary, detail, range)


def _explain(
    token: Token, expected: Set[str], previous: Token, bracket: Bracket
) -> tuple[str, str]:
    found = _describe(token)
    if previous.type == "DIRECTIVE_START":
        return "Invalid template directive", (
            "A directive is if, else, endif, for or endfor. For a literal %{, write %%{."
            + did_you_mean(token.text, _DIRECTIVES)
        )
    if previous.type == "DOT":
        return "Invalid attribute name", f"A name must follow the dot, not {found}."
    if previous.type == "COLONS" or expected == {"COLONS", "LPAR"}:
        return "Invalid function call", "Write it as provider::name::function(arguments)."
    if "NOT" in expected and (bracket.within not in _BODIES or previous.type != "NEWLINE"):
        advice = " To continue on the next line, put the whole expression in parentheses."
        return "Missing expression", (
            f"Expected an expression, but found {found}." + advice * (token.type == "NEWLINE")
        )
    if bracket.within is Within.FOR:
        return "Invalid for expression", f"Did not expect {found}. {_FOR_FORMS}"
    if expected == {"COLON"}:
        return "Incomplete conditional", f"Expected : and a second result, but found {found}."
    if bracket.within in _BODIES:
        return _in_body(token, expected, previous)
    summary, rule = _AFTER_OPERAND[bracket.within]
    return summary, f"Did not expect {found}: {rule}."


def _in_body(token: Token, expected: Set[str], previous: Token) -> tuple[str, str]:
    found = _describe(token)
    if previous.type == "NEWLINE":
        return "Missing argument or block", (
            f"A line starts with the name of an argument or a block, without quotes, not {found}."
        )
    if ("BLOCK_START" in expected and "OPERATOR" not in expected) or expected == {"EQ"}:
        return "Invalid argument or block", (
            f"Did not expect {found}. An argument is written name = value. A block is its type, "
            "any labels and { on one line, and a block inside it starts on a new line."
        )
    if token.type == "NEWLINE" or previous.type == "BLOCK_START":
        return "Invalid one-line block", (
            "A block with an argument on its first line holds only that, and ends on that line. "
            "Start a new line after the {."
        )
    return "Missing newline", f"Each argument or block ends its line, but {found} follows this one."


def _describe(token: Token) -> str:
    """Describes a token without quoting it, since a variable file with a typo may hold a secret."""
    if not token.text:
        return "the end of the text"
    if token.type == "NEWLINE":
        return "the end of the line"
    if token.type == "NAME":
        return "a name"
    if token.type == "DBLQUOTE" or token.text.startswith('"'):
        return "a string"
    return "a number" if token.type == "LITERAL" else f'"{token.text}"'
