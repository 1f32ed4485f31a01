"""Collects the secrets that a run has met, and removes them from text."""

from collections.abc import Iterator
from threading import Lock

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, Range, Source
from iac_core.masking.own_words import outside_own_words
from iac_core.masking.spellings import SHORTEST, spellings
from iac_core.values.model import MARKS, Value, flags_of
from iac_core.values.numbers import Real, number_text
from iac_core.values.parts import leaves, marked_parts

MASK = "(sensitive value)"
"""The text that is shown in place of a secret."""

# Up to this many spellings, a search in C for each beats one pass over the text in Python.
_FEW = 96


def _masked(text: str, stretches: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in stretches:
        parts += [text[done:start], MASK]
        done = end
    return "".join([*parts, text[done:]]) if parts else text


class Secrets:
    """Collects secrets from any thread. Text shorter than `SHORTEST` is too common to mask."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._added: set[str] = set()
        self._short: frozenset[str] = frozenset()
        self._unindexed: list[str] = []
        self._spellings: set[str] = set()
        self._lengths: dict[str, set[int]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._added and not self._short

    def add(self, text: str) -> None:
        if len(text) >= SHORTEST and text not in self._added:
            with self._lock:
                self._added.add(text)
                self._unindexed.append(text)

    def collect(self, value: Value) -> None:
        """Adds whatever is sensitive or ephemeral in the value."""
        if flags_of(value) & MARKS:
            for part in marked_parts(value):
                self.add_all(part)

    def add_all(self, value: Value) -> None:
        """Adds every string and whole number in the value, marked or not."""
        for leaf in leaves(value):
            if type(leaf) is str or type(leaf) is int:
                self.add(str(leaf))

    def add_unmarked(self, value: Value) -> None:
        """Adds a secret that no mark hides, so short parts are masked where they stand alone."""
        for leaf in leaves(value):
            if isinstance(leaf, (str, int, Real)) and not isinstance(leaf, bool):
                text = leaf if isinstance(leaf, str) else number_text(leaf)
                self.add(text)
                if 0 < len(text) < SHORTEST:
                    with self._lock:
                        self._short |= {text}

    def holds(self, text: str) -> bool:
        """Tells whether a secret occurs anywhere in the text."""
        return len(text) >= SHORTEST and bool(self.find(text))

    def find(self, text: str) -> list[tuple[int, int]]:
        """Returns the start and end of each stretch of secret text, in order and not touching."""
        if text in self._short:
            return [(0, len(text))]
        if not self._added or len(text) < SHORTEST:
            return []
        with self._lock:
            self._index()
            found = self._search(text) if len(self._spellings) <= _FEW else self._scan(text)
            stretches: list[tuple[int, int]] = []
            for start, end in sorted(found):
                if stretches and start <= stretches[-1][1]:
                    start, earlier_end = stretches.pop()
                    end = max(end, earlier_end)
                stretches.append((start, end))
        return stretches

    def mask(self, text: str) -> str:
        return _masked(text, self.find(text))

    def mask_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        """Masks its text, and the source lines that it points at."""
        if self.is_empty:
            return diagnostic
        return replace(
            diagnostic,
            summary=self.mask_message(diagnostic.summary),
            detail=self.mask_message(diagnostic.detail),
            range=diagnostic.range and self.mask_range(diagnostic.range),
            address=self.mask(diagnostic.address),
            values=tuple(
                (self.mask(name), self.mask_message(text)) for name, text in diagnostic.values
            ),
            related=tuple(
                (self.mask_range(at), self.mask_message(say)) for at, say in diagnostic.related
            ),
        )

    def mask_message(self, text: str) -> str:
        """Masks what a message quotes, and leaves the words that the program itself wrote.

        A short secret counts where it stands alone between quotes.
        """
        for secret in self._short:
            text = text.replace(f'"{secret}"', MASK)
        return _masked(text, outside_own_words(text, self.find(text)))

    def mask_range(self, range: Range) -> Range:
        """Returns the range in a copy of its source, with its lines' secrets starred out."""
        text = range.source.text
        first = text.rfind("\n", 0, range.start) + 1
        last = text.find("\n", range.end)
        parts, done = [], 0
        for start, end in self.find(text[first : last if last >= 0 else None]):
            lines = text[first + start : first + end].split("\n")
            parts += [text[done : first + start], "\n".join("*" * len(line) for line in lines)]
            done = first + end
        if not parts:
            return range
        return replace(range, source=Source(range.source.name, "".join([*parts, text[done:]])))

    def _index(self) -> None:
        for secret in self._unindexed:
            for spelling in spellings(secret):
                self._spellings.add(spelling)
                self._lengths.setdefault(spelling[:SHORTEST], set()).add(len(spelling))
        self._unindexed.clear()

    def _search(self, text: str) -> Iterator[tuple[int, int]]:
        for spelling in self._spellings:
            start = text.find(spelling)
            while start >= 0:
                end = start + len(spelling)
                yield start, end
                # Of the occurrences that overlap this one, only the last adds anything.
                last = text.rfind(spelling, start + 1, end + len(spelling) - 1)
                start = last if last >= 0 else text.find(spelling, end)

    def _scan(self, text: str) -> Iterator[tuple[int, int]]:
        lengths, known = self._lengths, self._spellings
        for start in [i for i in range(len(text)) if text[i : i + SHORTEST] in lengths]:
            for length in lengths[text[start : start + SHORTEST]]:
                if start + length <= len(text) and text[start : start + length] in known:
                    yield start, start + length
