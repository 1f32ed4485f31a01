"""Reaches into a value by names and positions."""

from collections.abc import Iterator
from itertools import takewhile
from typing import TypeAlias

from iac_core.plans.model import Change
from iac_core.values.equality import equals
from iac_core.values.marks import mark, marked_paths, unmark
from iac_core.values.model import (
    NULL,
    MappingValue,
    Marked,
    ObjectValue,
    SequenceValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    same,
)
from iac_core.values.paths import Index, Path, at_step, path_text, step_key
from iac_core.values.rebuild import without_marks

Keys: TypeAlias = tuple[str | int | None, ...]
"""Among keys, None stands for every element."""

MEMBERSHIP: Keys = (None, -1)
"""These keys ask which elements there are, whatever they hold. No element has such a part."""


def keys_of(path: Path) -> Keys:
    """Returns the path's keys, as far as it is made of names and positions."""
    keys = takewhile(lambda key: type(key) in (str, int), map(step_key, path))
    return tuple(key for key in keys if isinstance(key, str | int))


def keys_text(name: str, keys: Keys) -> str:
    shown = takewhile(lambda key: key != MEMBERSHIP[-1], keys)
    return (name + "".join(map(_key_text, shown))).removesuffix("[*]")


def _key_text(key: str | int | None) -> str:
    return (
        "[*]" if key is None else path_text(("_", key if isinstance(key, str) else Index(key)))[1:]
    )


def part(value: Value | None, keys: Keys) -> Value | None:
    """Returns a part, with the marks of what holds it. All parts of an unknown are that unknown."""
    if value is None or not keys:
        return value
    (value, marks), key = unmark(value), keys[0]
    found: Value | None = value
    if isinstance(value, MappingValue) and key is None:
        found = ObjectValue({k: _part_or_null(v, keys[1:]) for k, v in value.items.items()})
    elif isinstance(value, SequenceValue) and key is None:
        found = TupleValue([_part_or_null(item, keys[1:]) for item in value.items])
    elif not isinstance(value, Unknown):
        # A splat takes a single value as a list of one.
        found = part(value if key is None else at_step(value, Index(key)), keys[1:])
    return None if found is None else mark(found, marks)


def _part_or_null(value: Value, keys: Keys) -> Value:
    found = part(value, keys)
    return NULL if found is None else found


def outside_secrets(change: Change, keys: Keys) -> Keys:
    """Cuts keys off at a sensitive value, since the keys within it are secret too."""
    for length in range(1, len(keys)):
        sides = (part(side, keys[:length]) for side in (change.before, change.after))
        if any(isinstance(side, Marked) for side in sides):
            return keys[:length]
    return keys


def is_known(value: Value | None) -> bool:
    return value is None or is_wholly_known(value)


def is_same(before: Value | None, after: Value | None) -> bool:
    """Tells whether two values are known to be the same. An unknown is never the same."""
    if before is None or after is None:
        return before is after
    return is_wholly_known(after) and same(before, after)


def is_equal(before: Value | None, after: Value | None) -> bool:
    """Tells whether two values are equal, whatever their marks, with null for a missing one."""
    sides = (NULL if side is None else without_marks(side) for side in (before, after))
    return (before is after and is_known(after)) or equals(*sides) is True


def changed_keys(change: Change) -> list[Keys]:
    """Lists what changed, down to the entries of maps and objects, but not inside a secret."""
    return list(_changed(change.before, change.after, ()))


def remarked_keys(change: Change) -> list[Keys]:
    paths = set(marked_paths(change.before)) ^ set(marked_paths(change.after))
    return sorted({outside_secrets(change, keys_of(path)) for path in paths}, key=str)


def _changed(before: Value, after: Value, keys: Keys) -> Iterator[Keys]:
    if isinstance(after, MappingValue) and (isinstance(before, MappingValue) or not keys):
        old = before.items if isinstance(before, MappingValue) else {}
        for name in sorted(old.keys() | after.items.keys()):
            yield from _changed(old.get(name, NULL), after.items.get(name, NULL), (*keys, name))
    elif not is_same(before, after) and not is_equal(before, after):
        yield keys
