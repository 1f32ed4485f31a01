"""Decides where the tokens of one line have a space between them, and where it has columns."""

from functools import cache, lru_cache
from typing import NamedTuple

from iac_core.hcl.write.tokens import CLOSERS, OPENERS, depth_change

_BEFORE_NEGATION = "^([{=:,?o-!"
"""A minus sign after one of these is a negation. `^` stands for the start of the line."""


class LinePlan(NamedTuple):
    """Says how every line with the same kinds of tokens is written."""

    opens: int
    """`opens` counts the brackets that the line leaves open, as far as indentation goes."""
    equals: int
    """`equals` is the index of the equals sign that lines up with its neighbours, or 0."""
    comment: int
    """`comment` is the index of the comment that lines up with its neighbours, or 0."""
    gaps: tuple[str, ...]
    """`gaps` is what comes before each token."""


@lru_cache(maxsize=1 << 14)
def plan_line(kinds: str) -> LinePlan:
    comment = len(kinds) - 1 if kinds[-1] in "#c" else 0
    equals = max(kinds.find("=", 1), 0)
    if depth_change(kinds[equals:]):
        equals = 0
    # Brackets from a heredoc onwards do not indent what follows.
    opens = depth_change(kinds[: equals or None].partition("h")[0])
    gaps = ["", *map(_gap, "^" + kinds, kinds, kinds[1:])]
    for column in filter(None, (equals, comment)):
        gaps[column] = " "
    return LinePlan(opens, equals, comment, tuple(gaps))


@cache
def _gap(earlier: str, left: str, right: str) -> str:
    return " " if _is_spaced(earlier, left, right) else ""


def _is_spaced(earlier: str, left: str, right: str) -> bool:
    is_word = left in "wi"
    if right in "\n.,~tQH" or left in ".tqh" or (is_word and right in "(;"):
        return False
    if left == "," or (left == "i" and earlier in "wi"):
        return True
    if left == "-":
        return earlier not in _BEFORE_NEGATION
    if left == "!" or left + right in ("{}", ";w", ";i", "e$", "e%"):
        return False
    if right == "[" and (is_word or left in "0" + CLOSERS):
        return False
    if left == "{" or right == "}" or left + right in ("${", "%{", "}e"):
        return True
    return left not in OPENERS and right not in CLOSERS
