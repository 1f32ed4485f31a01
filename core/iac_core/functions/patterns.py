"""Implements regular expressions, in RE2's syntax.

Matching is on UTF-8 bytes, which RE2 does fastest.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from iac_core.functions.definitions import Family, text
from iac_core.functions.re2_syntax import ESCAPE, for_re2, group_names
from iac_core.functions.refusals import ArgumentError, check_length, shown
from iac_core.values.model import ListValue, ObjectValue, TupleValue, Unknown, Value, null
from iac_core.values.text import normalise
from iac_core.values.types import DYNAMIC, STRING, Type, list_of, object_of, tuple_of

family = Family()

_Match: TypeAlias = "re.Match[bytes]"
"""The matches of `re2` have the interface of those of `re`."""

_REFERENCE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)\})")


class _Pattern:
    def __init__(self, pattern: str, argument: int) -> None:
        # RE2 is slow to load, and `replace` needs it only for a pattern between slashes.
        import re2

        options = re2.Options()
        options.log_errors = False
        options.max_mem = 1 << 26
        try:
            self._compiled: re.Pattern[bytes] = re2.compile(for_re2(pattern).encode(), options)
        except re2.error as problem:
            reason = shown(problem.args[0].decode(errors="replace"))
            raise ArgumentError(
                "the pattern is not valid RE2: {}", reason, argument=argument
            ) from None
        if r"\C" in re.findall(ESCAPE, pattern):
            raise ArgumentError(r"\C could match part of a character", argument=argument)
        self.groups = self._compiled.groups
        self.names = {_text(name): [n] for name, n in self._compiled.groupindex.items()}
        if len(self.names) < self.groups == len(written := group_names(pattern)):
            # RE2 lists only the first group of each name.
            self.names = {}
            for number, name in enumerate(written, 1):
                self.names.setdefault(name, []).append(number)

    def matches(self, data: bytes) -> Iterator[_Match]:
        """Yields each match. An empty one counts only if no other match ends where it is."""
        position, last_end = 0, -1
        while position <= len(data) and (match := self._compiled.search(data, position)):
            start, end = match.span()
            # RE2 finds \B between the bytes of one character.
            if not _is_inside_character(data, start) and (start < end or start != last_end):
                yield match
            position = last_end = end
            if start == end:
                position += 1
                while _is_inside_character(data, position):
                    position += 1

    def result_type(self) -> Type:
        if not self.names:
            return tuple_of((STRING,) * self.groups) if self.groups else STRING
        if sum(map(len, self.names.values())) < self.groups:
            raise ArgumentError("either every group must have its own name, or none", argument=0)
        return object_of(dict.fromkeys(self.names, STRING))

    def result(self, match: _Match) -> Value:
        if self.names:
            return ObjectValue({name: _captured(match, n[-1]) for name, n in self.names.items()})
        if self.groups:
            return TupleValue([_captured(match, n + 1) for n in range(self.groups)])
        return _captured(match, 0)

    def parts(self, replacement: str) -> list[bytes | list[int]]:
        """Splits a replacement into literal text and lists of groups.

        Of each list, the first group that matched is used. A reference to no group stands for
        nothing.
        """
        pieces = _REFERENCE.split(replacement)
        parts: list[bytes | list[int]] = [pieces[0].encode()]
        for start in range(1, len(pieces), 4):
            dollar, bare, braced, literal = pieces[start : start + 4]
            name = bare or braced or ""
            numbered = re.fullmatch("0|[1-9][0-9]{0,7}", name)
            groups = [int(name)] if numbered else self.names.get(name)
            if groups and groups[0] <= self.groups:
                parts.append(groups)
            parts.append(((dollar or "") + literal).encode())
        return parts


_compile = lru_cache(maxsize=512)(_Pattern)


def _is_inside_character(data: bytes, position: int) -> bool:
    return position < len(data) and data[position] & 0xC0 == 0x80


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else name.decode()


def _captured(match: _Match, group: int) -> Value:
    found = match.group(group)
    return null(STRING) if found is None else normalise(found.decode(errors="replace"))


def _first_matched(match: _Match, groups: list[int]) -> bytes:
    return next((found for found in map(match.group, groups) if found is not None), b"")


def _match_type(pattern: str | Unknown, _: Value) -> Type:
    return DYNAMIC if isinstance(pattern, Unknown) else _compile(pattern, 0).result_type()


@family.define("regex", text("pattern"), text("text"), returns=_match_type)
def regex(pattern: str, text: str) -> Value:
    compiled = _compile(pattern, 0)
    compiled.result_type()
    for match in compiled.matches(text.encode()):
        return compiled.result(match)
    raise ArgumentError("the pattern matches no part of the text")


@family.define(
    "regexall",
    text("pattern"),
    text("text"),
    returns=lambda pattern, text: list_of(_match_type(pattern, text)),
)
def regexall(pattern: str, text: str) -> Value:
    compiled = _compile(pattern, 0)
    type = list_of(compiled.result_type())
    return ListValue(type, list(map(compiled.result, compiled.matches(text.encode()))))


@family.define("replace", text("text"), text("old"), text("new"))
def replace(text: str, old: str, new: str) -> str:
    if len(old) > 1 and old[0] == old[-1] == "/":
        return _substitute(_compile(old[1:-1], 1), text.encode(), new)
    if len(new) > len(old):
        check_length(text.count(old) * len(new))
    return text.replace(old, new)


def _substitute(pattern: _Pattern, data: bytes, replacement: str) -> str:
    parts = pattern.parts(replacement)
    result = bytearray()
    position = 0
    for match in pattern.matches(data):
        result += data[position : match.start()]
        for part in parts:
            result += part if isinstance(part, bytes) else _first_matched(match, part)
            check_length(len(result))
        position = match.end()
    return (result + data[position:]).decode(errors="replace")
