"""This module works out which element of a list or a set became which."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator, Sequence

from msgspec import Struct

from iac_core.values.model import MappingValue, Marked, Null, SequenceValue, Unknown, Value
from iac_tui.present.diff.matching import common, gaps

NAMING_KEYS = ("id", "name", "key", "Sid", "Id", "Name", "Key", "device_name", "path")
"""These attributes tell an object from its siblings."""

# An attribute that more elements than this have in common says nothing of which is which.
_MOST_SHARERS = 8
_BLANK: frozenset[Hashable] = frozenset({None, ..., "", (), frozenset()})


class Match(Struct, frozen=True, gc=False):
    """A match pairs two positions. An added element has no `old`, and a removed one no `new`."""

    old: int | None
    new: int | None
    moved: bool = False


def fingerprint(value: Value) -> Hashable:
    """The fingerprint is equal for values that differ at most in types and marks."""
    if isinstance(value, str):
        return value
    if isinstance(value, MappingValue):
        entries = value.items.items()
        return frozenset([(k, v if type(v) is str else fingerprint(v)) for k, v in entries])
    if isinstance(value, SequenceValue):
        return tuple([item if type(item) is str else fingerprint(item) for item in value.items])
    if isinstance(value, Marked):
        return fingerprint(value.value)
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, (Null, Unknown)):
        return None if isinstance(value, Null) else ...
    return value


def match(old: Sequence[Value], new: Sequence[Value], *, ordered: bool) -> Iterator[Match]:
    """Lists every element of both sides once, in the new order."""
    a, b = list(map(fingerprint, old)), list(map(fingerprint, new))
    sources = _equal(a, b) if not ordered else {j: i for i, j in common(a, b)}
    taken = set(sources.values())
    left = [i for i in range(len(a)) if i not in taken]
    right = [j for j in range(len(b)) if j not in sources]
    for j, i in _equal([a[i] for i in left], [b[j] for j in right]).items():
        sources[right[j]] = left[i]
    _pair_similar(a, b, sources)
    if not ordered:
        if len(a) == len(b) == 1 and isinstance(a[0], frozenset) and isinstance(b[0], frozenset):
            sources[0] = 0
        taken = set(sources.values())
        yield from (Match(i, None) for i in range(len(a)) if i not in taken)
        yield from (Match(sources.get(j), j) for j in range(len(b)))
    else:
        yield from _in_order(len(a), len(b), sources)


def _equal(a: Sequence[Hashable], b: Sequence[Hashable]) -> dict[int, int]:
    positions: dict[Hashable, deque[int]] = {}
    for i, item in enumerate(a):
        positions.setdefault(item, deque()).append(i)
    return {j: positions[item].popleft() for j, item in enumerate(b) if positions.get(item)}


def _pair_similar(a: list[Hashable], b: list[Hashable], sources: dict[int, int]) -> None:
    """Pairs the objects left over that have the same name, or else the most in common."""
    taken = set(sources.values())
    old = {i: _traits(item) for i, item in enumerate(a) if i not in taken}
    holders: dict[tuple[str, Hashable], list[int]] = {}
    for i, traits in old.items():
        for trait in traits.items():
            holders.setdefault(trait, []).append(i)
    candidates = []
    for j in (j for j in range(len(b)) if j not in sources):
        traits = _traits(b[j])
        sharers = [holders.get(trait, ()) for trait in traits.items()]
        votes = Counter(i for group in sharers if len(group) <= _MOST_SHARERS for i in group)
        for i, _ in votes.most_common(_MOST_SHARERS):
            if likeness := _likeness(old[i], traits):
                candidates.append((-likeness, abs(i - j), i, j))
    for _, _, i, j in sorted(candidates):
        if i not in taken and j not in sources:
            sources[j] = i
            taken.add(i)


def _traits(item: Hashable) -> dict[str, Hashable]:
    entries = item if isinstance(item, frozenset) else ()
    return {key: value for key, value in entries if value not in _BLANK}


def _likeness(old: dict[str, Hashable], new: dict[str, Hashable]) -> float:
    """The score is zero if the two are not the same thing. A name outweighs all else."""
    share = len(old.items() & new.items()) / max(len(old), len(new))
    names = [old[key] == new[key] for key in NAMING_KEYS if key in old and key in new]
    if any(names):
        return sum(names) + share
    return share if share >= (0.75 if names else 0.5) else 0


def _in_order(old_length: int, new_length: int, sources: dict[int, int]) -> Iterator[Match]:
    """What is left between two elements that kept their order is paired by its position."""
    pairs = common(range(old_length), [sources.get(j) for j in range(new_length)])
    taken, done = set(sources.values()), 0
    for left, right in gaps(pairs, old_length, new_length):
        yield from (Match(sources[j], j) for j in range(done, right.start))
        removed = deque(i for i in left if i not in taken)
        if len(removed) != sum(j not in sources for j in right):
            yield from (Match(i, None) for i in removed)
            removed.clear()
        for j in right:
            if j in sources:
                yield Match(sources[j], j, moved=True)
            else:
                yield Match(removed.popleft() if removed else None, j)
        done = right.stop
    yield from (Match(sources[j], j) for j in range(done, new_length))
