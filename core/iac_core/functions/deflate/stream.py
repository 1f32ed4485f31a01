"""Writes each block in the shortest of its three forms, inside a gzip member (RFC 1952)."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby

from iac_core.functions.deflate.huffman import canonical_codes, code_lengths
from iac_core.functions.deflate.matches import DISTANCE, LENGTH, DeflateBlock, blocks

_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
"""The gzip header has no name, no time and no operating system."""
_END_OF_BLOCK = 256
_STORED, _FIXED, _DYNAMIC, _LAST_STORED = "000", "010", "001", "100"
_MAX_STORED = 65_535
_FIXED_LITERALS = canonical_codes(dict(enumerate([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8)))
_FIXED_DISTANCES = canonical_codes(dict.fromkeys(range(30), 5))
_LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)

_Codes = Mapping[int, str]


def gzipped(data: bytes) -> bytes:
    output = bytearray(_HEADER)
    bits = ""
    for block in blocks(data):
        coded = _coded(block)
        if coded is None:
            output += _stored(bits + _STORED, block.plain or b"")
            bits = ""
        else:
            bits += coded
            whole = len(bits) & ~7
            output += _packed(bits[:whole])
            bits = bits[whole:]
    # OpenTofu flushes the stream and then closes it, and each of those writes an empty block.
    output += _stored(bits + _STORED, b"") + _stored(_LAST_STORED, b"")
    return bytes(output) + struct.pack("<II", zlib.crc32(data), len(data))


def _packed(bits: str) -> bytes:
    return int(bits[::-1] or "0", 2).to_bytes(len(bits) + 7 >> 3, "little")


def _stored(bits: str, plain: bytes) -> bytes:
    return _packed(bits) + struct.pack("<HH", len(plain), len(plain) ^ 0xFFFF) + plain


def _number(value: int, width: int) -> str:
    """Returns the number's lowest bits, least significant first."""
    return f"{value:0{width}b}"[::-1][:width]


@cache
def _symbol(token: int) -> tuple[int, str]:
    """Returns the token's symbol and extra bits, from the tables of RFC 1951, section 3.2.5."""
    if token <= _END_OF_BLOCK:
        return token, ""
    if token == LENGTH + 258:
        return 285, ""
    if token < DISTANCE:
        value = token - LENGTH - 3
        extra = max(value.bit_length() - 3, 0)
        return 257 + 4 * extra + (value >> extra), _number(value, extra)
    value = token - DISTANCE - 1
    extra = max(value.bit_length() - 2, 0)
    return 2 * extra + (value >> extra), _number(value, extra)


def _coded(block: DeflateBlock) -> str | None:
    """Returns the block's bits, or None if it is shorter stored."""
    tokens = [*block.tokens, _END_OF_BLOCK]
    counts = Counter(tokens)
    literals: Counter[int] = Counter()
    distances: Counter[int] = Counter()
    extra_bits = 0
    for token, count in counts.items():
        symbol, extra = _symbol(token)
        (literals if token < DISTANCE else distances)[symbol] += count
        extra_bits += count * len(extra)
    # A block with no match still describes one distance, which is counted as if it were sent.
    distances = distances or Counter([0])

    def size(form: tuple[str, _Codes, _Codes]) -> int:
        return len(form[0]) + _cost(literals, form[1]) + _cost(distances, form[2]) + extra_bits

    own = canonical_codes(code_lengths(literals, 15)), canonical_codes(code_lengths(distances, 15))
    form = min((_FIXED, _FIXED_LITERALS, _FIXED_DISTANCES), (_described(*own), *own), key=size)
    plain = block.plain
    if plain is not None and len(plain) <= _MAX_STORED and 8 * (len(plain) + 5) < size(form):
        return None
    header, literal_codes, distance_codes = form
    bits = {}
    for token in counts:
        symbol, extra = _symbol(token)
        bits[token] = (literal_codes if token < DISTANCE else distance_codes)[symbol] + extra
    return header + "".join(map(bits.__getitem__, tokens))


def _cost(counts: Mapping[int, int], codes: _Codes) -> int:
    return sum([count * len(codes[symbol]) for symbol, count in counts.items()])


def _described(literals: _Codes, distances: _Codes) -> str:
    """Returns the header of a block that has its own codes."""
    lengths = [
        len(codes.get(symbol, ""))
        for codes in (literals, distances)
        for symbol in range(max(codes) + 1)
    ]
    runs = [
        part for length, run in groupby(lengths) for part in _run_symbols(length, len(list(run)))
    ]
    codes = canonical_codes(code_lengths(Counter(symbol for symbol, _ in runs), 7))
    listed = max(4, 1 + max(map(_LENGTH_ORDER.index, codes)))
    return "".join(
        [
            _DYNAMIC,
            _number(max(literals) - _END_OF_BLOCK, 5),
            _number(max(distances), 5),
            _number(listed - 4, 4),
            *(_number(len(codes.get(symbol, "")), 3) for symbol in _LENGTH_ORDER[:listed]),
            *(codes[symbol] + extra for symbol, extra in runs),
        ]
    )


def _run_symbols(length: int, count: int) -> Iterator[tuple[int, str]]:
    """Encodes a run of one code length, with the longest repeats first."""
    if length:
        yield length, ""
        count -= 1
    while count >= 3:
        taken = min(count, 6 if length else 138)
        if length:
            yield 16, _number(taken - 3, 2)
        else:
            yield (18, _number(taken - 11, 7)) if taken >= 11 else (17, _number(taken - 3, 3))
        count -= taken
    yield from [(length, "")] * count
