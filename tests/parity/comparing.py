"""Compares facts, allowing for values that vary from run to run."""

import hashlib
from collections.abc import Iterator
from typing import Any

VARIES = "\0varies"


def mask(first: Any, second: Any) -> Any:
    """The first of two reference runs, with each leaf that differs between them marked."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return {key: mask(first[key], second[key]) for key in first}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [mask(a, b) for a, b in zip(first, second, strict=True)]
    if first == second:
        return first
    if isinstance(first, str) and len(first) > 7:  # it may be a generated key: keep only a digest
        return {VARIES: hashlib.sha256(first.encode()).hexdigest()[:12]}
    return {VARIES: first}


def differences(want: Any, got: Any, path: str, seen: dict[str, Any]) -> Iterator[str]:
    """A value that varies from run to run may be anything of its type, but the same throughout."""
    if isinstance(want, dict) and VARIES in want:
        value = want[VARIES]
        if type(value) is not type(got):
            yield f"{path}: want some {type(value).__name__}, got {got!r}"
        elif isinstance(value, str) and len(value) > 7 and seen.setdefault(value, got) != got:
            yield f"{path}: want {seen[value]!r}, as earlier in this run, got {got!r}"
    elif isinstance(want, dict) and isinstance(got, dict):
        for key in want | got:
            if key not in want or key not in got:
                yield f"{path}/{key}: {'missing' if key in want else 'not expected'}"
            else:
                yield from differences(want[key], got[key], f"{path}/{key}", seen)
    elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        for index, (a, b) in enumerate(zip(want, got, strict=True)):
            yield from differences(a, b, f"{path}/{index}", seen)
    elif want != got or type(want) is not type(got):
        yield f"{path}: want {want!r}, got {got!r}"
