"""Compares values, and finds which member of a set another stands for."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from iac_core.schema.objects import map_elements
from iac_core.values.model import ObjectValue, Unknown, Value, is_wholly_known, same
from iac_core.values.paths import Path

Problem: TypeAlias = tuple[Path, str]
"""A problem is a path and a clause. It quotes no value, since any may be an unmarked secret."""


def alike(a: Value, b: Value) -> bool:
    """Tells whether two values are the same, apart from the refinements of their unknowns."""
    if same(a, b):
        return True
    return not is_wholly_known(a) and not is_wholly_known(b) and same(_unrefined(a), _unrefined(b))


def _unrefined(value: Value) -> Value:
    if isinstance(value, Unknown):
        return Unknown(value.type)
    if is_wholly_known(value):
        return value
    return map_elements(value, lambda _, item: _unrefined(item))


class MemberIndex:
    """Looks up a set's objects by some of their attributes, to save trying every pair."""

    def __init__(self, members: Sequence[Value]) -> None:
        self._members = members
        self._tables: dict[tuple[str, ...], dict[object, list[int]]] = {}

    def resembling(self, pattern: Value) -> Sequence[int]:
        """Returns the positions of members that agree with what is known of the pattern."""
        if isinstance(pattern, ObjectValue):
            items = pattern.items
            return self.agreeing(pattern, (name for name in items if is_wholly_known(items[name])))
        return self.agreeing(pattern, ()) if is_wholly_known(pattern) else range(len(self._members))

    def agreeing(self, pattern: Value, names: Iterable[str]) -> Sequence[int]:
        """Returns the positions of members that match the pattern in these attributes."""
        names = tuple(names)
        table = self._tables.get(names)
        if table is None:
            table = self._tables[names] = {}
            for position, member in enumerate(self._members):
                table.setdefault(_key(member, names), []).append(position)
        return table.get(_key(pattern, names), ())


def _key(member: Value, names: tuple[str, ...]) -> object:
    return tuple(map(member.items.get, names)) if isinstance(member, ObjectValue) else member
