"""Matches the patterns of `fileset`: `*`, `?`, `[a-z]`, `{a,b}`, and `**` for any depth."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from fnmatch import translate
from itertools import islice, pairwise

from iac_core.functions.refusals import ArgumentError

MAX_ALTERNATIVES = 10_000

_TOKEN = re.compile(r"\\.|\[[!^]?+(?:\\.|[^\]\\])+\]|.", re.DOTALL)


def matching_files(folder: str, pattern: str) -> Iterator[str]:
    tokens = _TOKEN.findall(pattern)
    if "[" in tokens or "\\" in tokens or "\0" in pattern:
        raise ArgumentError(
            "the pattern has an unfinished [ ] or \\, or a null character", argument=1
        )
    alternatives = list(islice(_alternatives(tokens), MAX_ALTERNATIVES + 1))
    if len(alternatives) > MAX_ALTERNATIVES:
        raise ArgumentError(
            f"the pattern passes the limit of {MAX_ALTERNATIVES:,} choices", argument=1
        )
    for choice in alternatives:
        start = "/" if choice.startswith("/") else folder
        for path in _walk(start, [segment for segment in choice.split("/") if segment]):
            if stat.S_ISREG(os.stat(path).st_mode):
                yield path


def _alternatives(pattern: list[str]) -> Iterator[str]:
    pending = [pattern]
    while pending:
        tokens = pending.pop()
        if "{" not in tokens:
            if "}" in tokens:
                raise ArgumentError("the pattern has a } that closes nothing", argument=1)
            yield "".join(tokens)
            continue
        cuts = _cuts(tokens)
        before, after = tokens[: cuts[0]], tokens[cuts[-1] + 1 :]
        pending += [before + tokens[a + 1 : b] + after for a, b in pairwise(cuts)]


def _cuts(tokens: list[str]) -> list[int]:
    """Returns where the first pair of braces opens, has its own commas, and closes."""
    cuts = [tokens.index("{")]
    depth = 0
    for position in range(cuts[0], len(tokens)):
        depth += (tokens[position] == "{") - (tokens[position] == "}")
        if depth == 0:
            return [*cuts, position]
        if depth == 1 and tokens[position] == ",":
            cuts.append(position)
    raise ArgumentError("the pattern has a { that is never closed", argument=1)


def _walk(start: str, segments: Sequence[str]) -> list[str]:
    paths = [start]
    for position, segment in enumerate(segments, 1):
        if segment == "**":
            paths = list(dict.fromkeys(each for path in paths for each in _folders(path, ())))
            if position < len(segments):
                continue
        tokens = _TOKEN.findall(segment)
        if any(token[0] in "*?[" for token in tokens):
            wanted = re.compile(translate("".join(map(_as_fnmatch, tokens)))).match
            paths = [f"{path}/{name}" for path in paths for name in _names(path) if wanted(name)]
        else:
            name = "".join(token[-1] for token in tokens)
            paths = [f"{path}/{name}" for path in paths if os.path.exists(f"{path}/{name}")]
    return paths


def _as_fnmatch(token: str) -> str:
    """Translates a token for `fnmatch`, which has no escapes and negates only with `!`."""
    if token[0] == "\\":
        return f"[{token[1]}]" if token[1] in "*?[" else token[1]
    if token[0] != "[":
        return token
    negated = token[1] in "!^"
    members = re.findall(r"\\?.", token[1 + negated : -1], re.DOTALL)
    plain = "".join(each[-1] for each in members if each not in ("\\]", "\\-"))
    return "[" + "!" * negated + "]" * ("\\]" in members) + plain + "-" * ("\\-" in members) + "]"


def _names(folder: str) -> list[str]:
    """Lists a directory. As in OpenTofu, one that cannot be listed counts as empty."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _folders(path: str, above: tuple[str, ...]) -> Iterator[str]:
    """Yields a directory and all below it. Links are followed unless they form a loop."""
    if not os.path.isdir(path) or (real := os.path.realpath(path)) in above:
        return
    yield path
    for name in _names(path):
        yield from _folders(f"{path}/{name}", (*above, real))
