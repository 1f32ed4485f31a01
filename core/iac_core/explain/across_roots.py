"""Joins a trail that ends at another root's output to the trails of that output."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.explain.model import Cause, CauseKind, Link, Trail

_MOST_CAUSES = 4
"""An output passes on at most this many causes, or trails would multiply at each root."""


class TrailJoiner:
    """Names one root in its trails. Links that trails share stay shared."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._copies: dict[tuple[Link, Link | None], Link] = {}

    def joined(self, trail: Trail, onward: Sequence[Trail]) -> list[Trail]:
        """`onward` holds the trails of the output that this one ends at, if it ends at one."""
        cause = trail.cause
        by_cause: dict[Cause, Trail] = {}
        for each in onward:
            by_cause.setdefault(each.cause, each)
        if by_cause:
            return [
                Trail(
                    replace(each.cause, certain=each.cause.certain and cause.certain),
                    self._copy(trail, each.first),
                )
                for each in list(by_cause.values())[:_MOST_CAUSES]
            ]
        if cause.kind is CauseKind.OTHER_ROOT:
            cause = replace(cause, happening="has changed since it was last read")
        return [Trail(replace(cause, root=cause.root or self._root), self._copy(trail, None))]

    def _copy(self, trail: Trail, tail: Link | None) -> Link:
        rest = tail
        for link in reversed(list(trail)):
            rest = self._copies.setdefault((link, tail), replace(link, rest=rest, root=self._root))
        assert rest is not None
        return rest
