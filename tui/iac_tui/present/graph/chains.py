"""Rows are put in an order that keeps the edges of a drawing short."""

from collections.abc import Mapping, Sequence


def in_chains(needs: Mapping[str, Sequence[str]]) -> list[str]:
    """Lists each name as soon as all that it needs is listed, which keeps a chain together."""
    readers: dict[str, list[str]] = {name: [] for name in needs}
    for name, own in needs.items():
        for need in own:
            readers[need].append(name)
    lacking = {name: len(own) for name, own in needs.items()}
    ready, listed = [name for name in needs if not lacking[name]][::-1], []
    while ready:
        listed.append(name := ready.pop())
        for reader in reversed(readers[name]):
            lacking[reader] -= 1
            if not lacking[reader]:
                ready.append(reader)
    return listed
