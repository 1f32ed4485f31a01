"""Finds the repeats in the data, and cuts it into blocks of literals and matches."""

import sys
from array import array
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from itertools import count

from msgspec import Struct

LENGTH = 256
"""A token is a literal byte, or this plus a match's length, or `DISTANCE` plus its distance."""
DISTANCE = 1024

_WINDOW = 32_768
_SHORTEST, _LONGEST = 4, 258
_FARTHEST_SHORTEST = 4096
"""A match of the shortest length is not taken from farther back than this."""
_CANDIDATES = 128
"""This many earlier places with the same hash are tried, nearest first."""
_LONG_ENOUGH = 128
"""A match of this length ends the search."""
_TAKEN_AT_ONCE = 16
"""A shorter match gives way if a longer one starts at the next byte."""
_BLOCK_ITEMS = 16_384
_HASH_FACTOR, _HASH_BITS = 0x1E35A7BD, 17


class DeflateBlock(Struct, frozen=True):
    tokens: list[int]
    plain: bytes | None
    """`plain` holds the bytes that the tokens stand for, unless their start has left the buffer."""


class _Buffer:
    """Holds the two windows of the data that are in view, with the places of each hash."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._by_hash: defaultdict[int, array[int]] = defaultdict(partial(array, "i"))
        self.start = 0
        self._places = self._index(0, 2 * _WINDOW)
        self.last = self._last()

    def slide(self) -> None:
        self.start += _WINDOW
        self._places = self._places[_WINDOW:] + self._index(self.start + _WINDOW, _WINDOW)
        self.last = self._last()

    def _last(self) -> int:
        """Returns the last position that is searched before the buffer slides."""
        end = self.start + 2 * _WINDOW
        return end - _SHORTEST - _LONGEST if end < len(self._data) else len(self._data)

    def _index(self, start: int, size: int) -> "list[array[int]]":
        hashes = _hashes(self._data[start : start + size + _SHORTEST - 1])
        places = list(map(self._by_hash.__getitem__, hashes))
        deque(map(array.append, places, count(start)), maxlen=0)
        return places

    def match(self, position: int, longer_than: int) -> tuple[int, int] | None:
        """Returns the length and distance of the nearest of the longest matches."""
        data = self._data
        if position + longer_than >= len(data):
            return None
        places = self._places[position - self.start]
        rank = bisect_left(places, position)
        oldest = position - _WINDOW if position - _WINDOW > self.start else self.start
        if not rank or places[rank - 1] < oldest:
            return None
        first = bisect_left(places, oldest, rank - _CANDIDATES if rank > _CANDIDATES else 0, rank)
        ahead = data[position : position + _LONGEST]
        found, best, most = None, longer_than, len(ahead)
        deciding, needed = ahead[best], ahead[: best + 1]
        for place in reversed(places[first:rank]):
            if data[place + best] == deciding and data.startswith(needed, place):
                difference = int.from_bytes(ahead) ^ int.from_bytes(data[place : place + most])
                length = most - (difference.bit_length() + 7 >> 3)
                if length > _SHORTEST or position - place <= _FARTHEST_SHORTEST:
                    found = length, position - place
                if length >= _LONG_ENOUGH or length == most:
                    break
                best, deciding, needed = length, ahead[length], ahead[: length + 1]
        return found


def _hashes(data: bytes) -> "array[int]":
    """Hashes each four bytes in a row, all in one multiplication of 64-bit lanes."""
    size = max(len(data) - _SHORTEST + 1, 0)
    lanes = bytearray(8 * size)
    for byte in range(_SHORTEST):
        lanes[_SHORTEST - 1 - byte :: 8] = data[byte : byte + size]
    mask = int.from_bytes(((1 << _HASH_BITS) - 1).to_bytes(8, "little") * size, "little")
    hashes = int.from_bytes(lanes, "little") * _HASH_FACTOR >> 32 - _HASH_BITS & mask
    words = array("Q", hashes.to_bytes(8 * size, sys.byteorder))
    return words if sys.byteorder == "little" else words[::-1]


def blocks(data: bytes) -> Iterator[DeflateBlock]:
    buffer = _Buffer(data)
    search, size = buffer.match, len(data)
    position, searched = 0, False
    found: tuple[int, int] | None = None
    while position < size:
        start = position
        tokens: list[int] = []
        for _ in range(_BLOCK_ITEMS):
            if not searched:
                if position > buffer.last:
                    buffer.slide()
                found = search(position, _SHORTEST - 1)
            # A match stands only if no longer one starts at the next byte.
            if position >= buffer.last:
                buffer.slide()
            length = found[0] if found else _SHORTEST - 1
            better = search(position + 1, length) if length < _TAKEN_AT_ONCE else None
            if found and not better:
                tokens += LENGTH + length, DISTANCE + found[1]
                position, searched = position + length, False
            else:
                tokens.append(data[position])
                position, searched, found = position + 1, True, better
            if position == size:
                break
        yield DeflateBlock(tokens, data[start:position] if start >= buffer.start else None)
