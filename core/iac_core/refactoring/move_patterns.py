"""Indexes addresses with wildcards for keys, so that each need not be compared with each."""

from collections.abc import Iterator
from enum import Enum
from typing import Generic, TypeAlias, TypeVar

from iac_core.addresses.resources import Key, ResourceName

T = TypeVar("T")


class Wildcard(Enum):
    ANY = "*"


ANY = Wildcard.ANY
Pattern: TypeAlias = tuple[tuple[str | ResourceName, Key | Wildcard], ...]
"""A pattern is a list of module calls and, last, perhaps a resource, each with its key."""


class PatternIndex(Generic[T]):
    __slots__ = ("_children", "_items")

    def __init__(self) -> None:
        self._items: list[T] = []
        self._children: dict[str | ResourceName, dict[Key | Wildcard, PatternIndex[T]]] = {}

    def add(self, pattern: Pattern, item: T) -> None:
        node = self
        for name, key in pattern:
            keyed = node._children.setdefault(name, {})
            if key not in keyed:
                keyed[key] = PatternIndex()
            node = keyed[key]
        node._items.append(item)

    def covering(self, pattern: Pattern) -> Iterator[T]:
        """Yields what was added under anything that can match the pattern, or the start of it."""
        for level in self._levels(pattern):
            for node in level:
                yield from node._items

    def matching(self, pattern: Pattern, *, and_below: bool = False) -> list[T]:
        *_, level = self._levels(pattern)
        found = []
        while level:
            node = level.pop()
            found += node._items
            if and_below:
                level += [child for keyed in node._children.values() for child in keyed.values()]
        return found

    def _levels(self, pattern: Pattern) -> Iterator[list["PatternIndex[T]"]]:
        level = [self]
        yield level
        for name, key in pattern:
            level = [
                keyed[match]
                for node in level
                if (keyed := node._children.get(name))
                for match in (keyed if key is ANY else (key, ANY))
                if match in keyed
            ]
            yield level
