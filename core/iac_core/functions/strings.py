"""Implements the functions on text. Lengths and positions count grapheme clusters."""

from collections.abc import Callable

from iac_core.functions.definitions import STRINGS, Family, Parameter, number, text
from iac_core.functions.refusals import ArgumentError, check_length, texts, whole
from iac_core.values.model import ListValue, Unknown, Value, is_wholly_known
from iac_core.values.numbers import Number
from iac_core.values.size import ELEMENT_SIZE
from iac_core.values.text import WHITE_SPACE, graphemes, normalise
from iac_core.values.types import BOOL, STRING

family = Family()


def _one_for_one(character: str, *mappings: Callable[[str], str]) -> str:
    """Applies Unicode's simple case mapping. Python's full one may give several characters."""
    for mapping in mappings:
        if len(mapped := mapping(character)) == 1:
            return mapped
    return character


@family.define("lower", text("text"))
def lower(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join([character.lower()[0] for character in text])


@family.define("upper", text("text"))
def upper(text: str) -> str:
    if text.isascii():
        return text.upper()
    return "".join([_one_for_one(character, str.upper, str.title) for character in text])


@family.define("title", text("text"))
def title(text: str) -> str:
    return "".join(
        _one_for_one(character, str.title) if _ends_word(before) else character
        for before, character in zip(" " + text, text, strict=False)
    )


def _ends_word(character: str) -> bool:
    if character.isascii():
        return not character.isalnum() and character != "_"
    return character in WHITE_SPACE


@family.define("chomp", text("text"))
def chomp(text: str) -> str:
    return text.rstrip("\r\n")


@family.define("trimspace", text("text"))
def trimspace(text: str) -> str:
    return text.strip(WHITE_SPACE)


family.define("trim", text("text"), text("characters"))(str.strip)
family.define("trimprefix", text("text"), text("prefix"))(str.removeprefix)
family.define("trimsuffix", text("text"), text("suffix"))(str.removesuffix)
family.define("endswith", text("text"), text("suffix"), returns=BOOL)(str.endswith)
family.define("strcontains", text("text"), text("part"), returns=BOOL, nullable=True)(
    str.__contains__
)


@family.define(
    "startswith", Parameter("text", STRING, allow_unknown=True), text("prefix"), returns=BOOL
)
def startswith(text: str | Unknown, prefix: str) -> Value:
    if isinstance(text, str):
        return text.startswith(prefix)
    known = text.refinement.prefix if text.refinement else ""
    if len(known.encode()) >= len(prefix.encode()):
        return known.startswith(prefix)
    return Unknown(BOOL)


@family.define("strrev", text("text"))
def strrev(text: str) -> str:
    return "".join(reversed(graphemes(text)))


@family.define("substr", text("text"), number("offset"), number("length"))
def substr(text: str, offset: Number, length: Number) -> str:
    start, count = whole(offset, 1), whole(length, 2)
    rest = (text if text.isascii() and "\r" not in text else graphemes(text))[start:]
    # Counting from the end, OpenTofu takes a length of zero to mean all the rest.
    if count > 0 or (count == 0 and start >= 0):
        rest = rest[:count]
    return rest if isinstance(rest, str) else "".join(rest)


@family.define("indent", number("spaces"), text("text"))
def indent(spaces: Number, text: str) -> str:
    width = whole(spaces, 0)
    if width < 0:
        raise ArgumentError("the number of spaces cannot be negative", argument=0)
    check_length(width * max(text.count("\n"), 1))
    return text.replace("\n", "\n" + " " * width)


@family.define("split", text("separator"), text("text"), returns=STRINGS)
def split(separator: str, text: str) -> Value:
    check_length(ELEMENT_SIZE * text.count(separator))
    parts = text.split(separator) if separator else list(text)
    return ListValue(STRINGS, parts if text.isascii() else list(map(normalise, parts)))


@family.define("join", text("separator"), variadic=Parameter("lists", STRINGS))
def join(separator: str, *lists: ListValue) -> Value:
    if not lists:
        raise ArgumentError("a list to join is needed after the separator")
    if not all(map(is_wholly_known, lists)):
        return Unknown(STRING)
    parts = [part for position, each in enumerate(lists, 1) for part in texts(each, position)]
    check_length(len(separator) * len(parts) + sum(map(len, parts)))
    return separator.join(parts)
