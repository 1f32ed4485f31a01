"""Builds Huffman codes of limited length. A code is text of 0 and 1, in sending order."""

from collections.abc import Mapping


def code_lengths(counts: Mapping[int, int], limit: int) -> dict[int, int]:
    """Returns the best length for each symbol, by package-merge.

    A package goes before an equal symbol.
    """
    if len(counts) <= 2:
        return dict.fromkeys(counts, 1)
    symbols = sorted(counts, key=lambda symbol: (counts[symbol], symbol))
    leaves = [(counts[symbol], True) for symbol in symbols]
    rows = [leaves]
    for _ in range(min(limit, len(symbols) - 1) - 1):
        pairs = zip(rows[-1][::2], rows[-1][1::2], strict=False)
        rows.append(sorted(leaves + [(a[0] + b[0], False) for a, b in pairs]))
    lengths = dict.fromkeys(symbols, 0)
    wanted = 2 * len(symbols) - 2
    for row in reversed(rows):
        taken = sum([is_leaf for _, is_leaf in row[:wanted]])
        for symbol in symbols[:taken]:
            lengths[symbol] += 1
        wanted = 2 * (wanted - taken)
    return lengths


def canonical_codes(lengths: Mapping[int, int]) -> dict[int, str]:
    """Returns the codes that RFC 1951, section 3.2.2, gives to symbols of these lengths."""
    codes = {}
    code = width = 0
    for length, symbol in sorted((length, symbol) for symbol, length in lengths.items()):
        code <<= length - width
        codes[symbol] = f"{code:0{length}b}"
        code, width = code + 1, length
    return codes
