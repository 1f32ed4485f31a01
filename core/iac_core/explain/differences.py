"""The parts of an object that a change touches."""

from collections.abc import Iterator
from itertools import takewhile

from iac_core.explain.uses import Keys
from iac_core.plans.model import Change
from iac_core.values.equality import equals
from iac_core.values.marks import marked_paths, unmark_deep
from iac_core.values.model import NULL, MappingValue, Value
from iac_core.values.paths import Path, step_key


def keys_of(path: Path) -> Keys:
    """As far as the path is made of names and positions."""
    keys = takewhile(lambda key: isinstance(key, str | int), map(step_key, path))
    return tuple(key for key in keys if isinstance(key, str | int))


def changed_keys(change: Change) -> list[Keys]:
    """Down to the entries of maps and objects, but not into anything sensitive."""
    return list(_changed(change.before, change.after, ()))


def remarked_keys(change: Change) -> list[Keys]:
    paths = set(marked_paths(change.before)) ^ set(marked_paths(change.after))
    return sorted(map(keys_of, paths), key=str)


def _changed(before: Value, after: Value, keys: Keys) -> Iterator[Keys]:
    if isinstance(after, MappingValue) and (isinstance(before, MappingValue) or not keys):
        old = before.items if isinstance(before, MappingValue) else {}
        for name in sorted(old.keys() | after.items.keys()):
            yield from _changed(old.get(name, NULL), after.items.get(name, NULL), (*keys, name))
    elif equals(unmark_deep(before)[0], unmark_deep(after)[0]) is not True:
        yield keys
