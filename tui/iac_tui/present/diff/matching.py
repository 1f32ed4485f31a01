"""This module finds the elements that two sequences share, in time linear in their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeAlias

Pairs: TypeAlias = list[tuple[int, int]]
Items: TypeAlias = Sequence[Hashable]

_STEPS_FOR_EACH_ITEM = 4
_STEPS_FOR_ANY = 5_000


def common(old: Items, new: Items) -> Pairs:
    """Gives the positions of equal elements, rising on both sides.

    There are as many as possible, unless finding them would take too long. Not difflib, which is
    quadratic and ignores elements that are frequent.
    """
    return _among_shared(old, new, lambda a, b: _shortest_edit(a, b) or _around_anchors(a, b))


def gaps(pairs: Pairs, old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """Gives the stretches between the pairs, of which one side may be empty."""
    i = j = 0
    for next_i, next_j in (*pairs, (old_length, new_length)):
        if next_i > i or next_j > j:
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def _among_shared(old: Items, new: Items, search: Callable[[Items, Items], Pairs]) -> Pairs:
    """Most edits add or remove what the other side lacks altogether, and need no search."""
    shared = set(old).intersection(new)
    left = [i for i, item in enumerate(old) if item in shared]
    right = [j for j, item in enumerate(new) if item in shared]
    a, b = [old[i] for i in left], [new[j] for j in right]
    if a == b:
        return list(zip(left, right, strict=True))
    return [(left[i], right[j]) for i, j in search(a, b)]


def _shortest_edit(a: Items, b: Items) -> Pairs:
    """Runs Myers's algorithm, and gives nothing once it has used its share of steps."""
    steps = _STEPS_FOR_ANY + _STEPS_FOR_EACH_ITEM * (len(a) + len(b))
    rounds: list[dict[int, int]] = [{1: 0}]
    while steps > 0:
        edits, reached = len(rounds) - 1, {}
        for diagonal in range(-edits, edits + 1, 2):
            start = x = _step_onto(diagonal, rounds[-1])[1]
            while x < len(a) and x - diagonal < len(b) and a[x] == b[x - diagonal]:
                x += 1
            if x >= len(a) and x - diagonal >= len(b):
                return _trace_back(rounds, diagonal, x)
            reached[diagonal] = x
            steps -= 1 + x - start
        rounds.append(reached)
    return []


def _step_onto(diagonal: int, reached: dict[int, int]) -> tuple[int, int]:
    """Finds the neighbouring diagonal from which one edit gets furthest, and how far."""
    by_adding, by_removing = reached.get(diagonal + 1, -1), reached.get(diagonal - 1, -2) + 1
    return (diagonal + 1, by_adding) if by_adding >= by_removing else (diagonal - 1, by_removing)


def _trace_back(rounds: list[dict[int, int]], diagonal: int, end: int) -> Pairs:
    pairs: Pairs = []
    for reached in reversed(rounds):
        previous, start = _step_onto(diagonal, reached)
        pairs += [(x, x - diagonal) for x in range(end - 1, start - 1, -1)]
        diagonal, end = previous, reached[previous]
    return pairs[::-1]


def _around_anchors(a: Items, b: Items) -> Pairs:
    """Ties the elements that occur once on each side, then matches what lies between them."""
    in_a, in_b = Counter(a), Counter(b)
    positions = {item: j for j, item in enumerate(b) if in_b[item] == 1 and in_a[item] == 1}
    anchors = _longest_rising([(i, positions[x]) for i, x in enumerate(a) if x in positions])
    pairs = list(anchors)
    for left, right in gaps(anchors, len(a), len(b)) if anchors else ():
        old, new = a[left.start : left.stop], b[right.start : right.stop]
        pairs += [(left[i], right[j]) for i, j in _among_shared(old, new, _shortest_edit)]
    return sorted(pairs)


def _longest_rising(pairs: Pairs) -> Pairs:
    lowest_ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(lowest_ends, j)
        lowest_ends[length : length + 1] = [j]
        lengths.append(length + 1)
    chosen: Pairs = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(lowest_ends) - len(chosen):
            chosen.append(pair)
    return chosen[::-1]
