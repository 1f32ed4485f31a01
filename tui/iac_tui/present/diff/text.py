"""Redacted text is compared by line and by word."""

from itertools import zip_longest

from iac_tui.present.diff.matching import common, gaps
from iac_tui.present.diff.redaction import STAND_IN
from iac_tui.present.diff.rows import DiffRow, Edit, Sheet, Spot
from iac_tui.present.diff.view import Place
from iac_tui.present.diff.words import (
    Pieces,
    changed_words,
    is_long,
    only_whitespace_differs,
    spans,
)
from iac_tui.present.text.lines import Role, Span, counted, plain

INLINE = 64
"""A value, or both sides of a change, may take this many characters beside a name."""

_CONTEXT = 3
_GUTTER = Span("│ ", Role.MUTED)


def is_multiline(text: str) -> bool:
    return "\n" in text.removesuffix("\n")


def show_text(sheet: Sheet, spot: Spot, edit: Edit, text: str) -> None:
    if not is_multiline(text):
        pieces = [(text, False)]
        fold = spot.place if is_long(pieces) and not sheet.view.whole else None
        shorten = fold is not None and not sheet.view.is_open(fold)
        sheet.value(spot, edit, spans(pieces, edit, quoted=True, shorten=shorten), fold)
        return
    lines = _lines(text)
    if sheet.heading(spot.noting(counted(len(lines), "line")), edit):
        sheet.each(
            spot,
            range(len(lines)),
            "line",
            lambda n: _one_side(sheet, spot, n, edit, [(_ending(lines[n])[0], False)]),
        )


def compare_text(sheet: Sheet, spot: Spot, old: str, new: str) -> None:
    if only_whitespace_differs(old, new):
        spot = spot.noting("whitespace only", Role.WARNING)
    if is_multiline(old) or is_multiline(new):
        compare_lines(sheet, spot, old, new)
    elif len(old) + len(new) <= INLINE:
        _pair(sheet, spot, 0, *changed_words(old, new), quoted=True, stacked=False)
    elif sheet.heading(spot, Edit.CHANGED):
        _pair(sheet, spot.below(), 0, *changed_words(old, new), quoted=True, stacked=True)


def _lines(text: str) -> list[str]:
    """Each line keeps its ending."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def _ending(line: str) -> tuple[str, str]:
    body = line.removesuffix("\n").removesuffix("\r") if line.endswith("\n") else line
    return body, line[len(body) :]


def _line_endings(text: str) -> str:
    """The name is empty if the text has no line endings, or both kinds."""
    lines, returns = text.count("\n"), text.count("\r\n")
    return "" if not lines or 0 < returns < lines else "CRLF" if returns else "LF"


def compare_lines(sheet: Sheet, spot: Spot, old: str, new: str, *, is_code: bool = False) -> None:
    """An empty line that comes or goes is spelt out in a value, and left empty in code."""
    a, b = _lines(old), _lines(new)
    was, now = _line_endings(old), _line_endings(new)
    if was and now and was != now:
        spot = spot.noting(f"every line ending changes: {was} → {now}", Role.WARNING)
        # The first line stands for them all.
        a[1:], b[1:] = ([line.replace("\r\n", "\n") for line in side[1:]] for side in (a, b))
    ended = old.endswith("\n"), new.endswith("\n")
    if a and b and ended[0] != ended[1]:
        spot = spot.noting(f"final newline {'added' if ended[1] else 'removed'}")
    elif a and b and not ended[0] and not (old.endswith("\r") or new.endswith("\r")):
        # So that a line added at the end does not make a change of the one before it.
        ending = "\r\n" if was == now == "CRLF" else "\n"
        a[-1], b[-1] = a[-1] + ending, b[-1] + ending
    if len(old) == len(new) and sorted(a) == sorted(b):
        spot = spot.noting("order only", Role.WARNING)
    if sheet.heading(spot, Edit.CHANGED):
        _hunks(sheet, spot, a, b, is_code)


def _hunks(sheet: Sheet, spot: Spot, a: list[str], b: list[str], is_code: bool) -> None:
    """An entry is a stretch of unchanged lines, or the positions of a line that changed."""
    entries: list[range | tuple[int | None, int | None]] = []
    done = 0
    for left, right in gaps(common(a, b), len(a), len(b)):
        entries += [range(done, right.start), *zip_longest(left, right)]
        done = right.stop
    entries.append(range(done, len(b)))

    def add(entry: range | tuple[int | None, int | None]) -> None:
        match entry:
            case range():
                _context(sheet, spot, b, entry, entry is entries[0], entry is entries[-1])
            case (int(i), int(j)):
                _changed_line(sheet, spot, j, a[i], b[j])
            case (int(i), None):
                _whole_line(sheet, spot, i, Edit.REMOVED, a[i], is_code)
            case (None, int(j)):
                _whole_line(sheet, spot, j, Edit.ADDED, b[j], is_code)

    sheet.each(spot, entries, "change", add)


def _context(
    sheet: Sheet, spot: Spot, lines: list[str], stretch: range, first: bool, last: bool
) -> None:
    def show(numbers: range) -> None:
        for n in numbers:
            _one_side(sheet, spot, n, Edit.SAME, [(_ending(lines[n])[0], False)])

    hidden = stretch[0 if first else _CONTEXT : None if last else -_CONTEXT]
    if len(hidden) < 2:
        show(stretch)
        return
    show(range(stretch.start, hidden.start))
    if sheet.fold(spot, hidden.start, counted(len(hidden), "unchanged line")):
        show(hidden)
    show(range(hidden.stop, stretch.stop))


def _whole_line(
    sheet: Sheet, spot: Spot, number: int, edit: Edit, line: str, is_code: bool
) -> None:
    text = _ending(line)[0]
    is_spelt_out = text.isspace() if is_code else line.isspace()
    pieces = [(line, True) if is_spelt_out else (text, False)]
    _one_side(sheet, spot, number, edit, pieces)


def _one_side(sheet: Sheet, spot: Spot, number: int, edit: Edit, pieces: Pieces) -> None:
    fold, shorten = _shortening(sheet, spot, (edit.name, number), is_long(pieces))
    line = (_GUTTER, *spans(pieces, edit, quoted=False, shorten=shorten))
    old, new = (None if edit is Edit.ADDED else line), (None if edit is Edit.REMOVED else line)
    stacked = edit is not Edit.SAME
    sheet.rows.append(
        DiffRow(spot.below(), edit, old, new, (), stacked, fold, bool(fold) and not shorten)
    )


def _changed_line(sheet: Sheet, spot: Spot, number: int, old: str, new: str) -> None:
    (old, old_ending), (new, new_ending) = _ending(old), _ending(new)
    a, b = changed_words(old, new)
    if old_ending != new_ending:
        a, b = [*a, (old_ending, True)], [*b, (new_ending, True)]
    _pair(sheet, spot.below(), number, a, b, quoted=False, stacked=True)


def _pair(
    sheet: Sheet, spot: Spot, number: int, a: Pieces, b: Pieces, *, quoted: bool, stacked: bool
) -> None:
    fold, shorten = _shortening(sheet, spot, number, is_long(a) or is_long(b))
    old = spans(a, Edit.REMOVED, quoted=quoted, shorten=shorten)
    new = spans(b, Edit.ADDED, quoted=quoted, shorten=shorten)
    was, now = ("".join(text for text, _ in pieces) for pieces in (a, b))
    secrets = STAND_IN.findall(was), STAND_IN.findall(now)
    if all(secrets) and secrets[0] != secrets[1]:
        spot = spot.noting("the sensitive part changes", Role.SECRET)
    elif plain(old) == plain(new):
        # One side spells out what the other holds, such as a tab.
        old = spans([(was, False)], Edit.REMOVED, quoted=True, shorten=shorten)
        new = spans([(now, False)], Edit.ADDED, quoted=True, shorten=shorten)
    if not quoted:
        old, new = (_GUTTER, *old), (_GUTTER, *new)
    sheet.rows.append(
        DiffRow(spot, Edit.CHANGED, old, new, (), stacked, fold, bool(fold) and not shorten)
    )


def _shortening(sheet: Sheet, spot: Spot, key: object, long: bool) -> tuple[Place | None, bool]:
    """Gives the fold of a long line, and whether it is closed."""
    if not long or sheet.view.whole:
        return None, False
    fold = (*spot.place, ("line", key))
    return fold, not sheet.view.is_open(fold)
