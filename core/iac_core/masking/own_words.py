"""Tells the fixed words of a message from what it quotes.

A secret may happen to be a word that one of our messages uses. Masking it there would garble the
message, and would give the secret away to anyone who knows the sentence. The fixed words are the
string constants of the program's own modules, so no message has to mark them.
"""

import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType

_PACKAGES = ("iac_core.", "iac_tui.")
_FEWEST_WORDS = 3
"""A shorter phrase could stand around a real secret by chance, unless it is the whole message."""


def outside_own_words(text: str, stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keeps the stretches of the text that do not lie inside one of the program's phrases."""
    if not stretches:
        return stretches
    modules = [name for name in list(sys.modules) if name.startswith(_PACKAGES)]
    return [
        (start, end)
        for start, end in stretches
        if not any(
            _covers(phrase, text, start, end)
            for module in modules
            for phrase in _phrases_with(module, text[start:end])
        )
    ]


def _covers(phrase: str, text: str, start: int, end: int) -> bool:
    if phrase != text and len(phrase.split()) < _FEWEST_WORDS:
        return False
    return text.find(phrase, max(0, end - len(phrase)), start + len(phrase)) >= 0


def _phrases_with(module: str, secret: str) -> list[str]:
    phrases, joined = _phrases(module)
    return [p for p in phrases if secret in p and secret != p] if secret in joined else []


@cache
def _phrases(module: str) -> tuple[list[str], str]:
    get_code = getattr(sys.modules[module].__loader__, "get_code", None)
    code = get_code(module) if get_code else None
    phrases = [text for text in _constants(code) if " " in text]
    return phrases, "\n".join(phrases)


def _constants(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType | tuple):
        for each in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(each)
