"""Errors and warnings are shown with the source that they point at. They must be masked already."""

from collections.abc import Iterable

from iac_core.diagnostics import Diagnostic, Range
from iac_tui.present.text.addresses import some_of
from iac_tui.present.text.lines import Line, Role, Span, cells, safe, text_lines

_MOST_LINES = 6
_WIDEST = 160


def diagnostics_lines(diagnostics: Iterable[Diagnostic]) -> list[Line]:
    """A message that is the same for several objects is given once, with all their names."""
    groups: dict[tuple[object, ...], list[Diagnostic]] = {}
    for d in diagnostics:
        key = d.severity, d.summary, d.detail, d.range, d.values, d.related
        groups.setdefault(key, []).append(d)
    lines: list[Line] = []
    for first, *others in groups.values():
        names = list(dict.fromkeys(d.address for d in (first, *others) if d.address))
        lines += [(), *_lines(first, ", ".join(names) if first.is_error else some_of(names))]
    return lines[1:]


def diagnostic_lines(diagnostic: Diagnostic) -> list[Line]:
    return _lines(diagnostic, diagnostic.address)


def _lines(diagnostic: Diagnostic, address: str) -> list[Line]:
    word, role = ("Error", Role.ERROR) if diagnostic.is_error else ("Warning", Role.WARNING)
    summary, *rest = diagnostic.summary.strip().split("\n", 1)
    lines: list[Line] = [(Span(f"{word}: ", role), Span(summary, Role.HEADING))]
    for text in rest:
        lines += text_lines(text, indent="  ")
    where = [f"at {diagnostic.range}"] * bool(diagnostic.range) + [f"in {address}"] * bool(address)
    if where:
        lines.append((Span(f"  {', '.join(where)}", Role.MUTED),))
    if diagnostic.range:
        lines += source_lines(diagnostic.range, role)
    for name, value in diagnostic.values:
        lines.append((Span("    "), Span(name, Role.HEADING), Span(f" is {value}")))
    if diagnostic.detail:
        lines += text_lines(diagnostic.detail, indent="  ")
    for range, text in diagnostic.related:
        lines.append((Span(f"  {range}: ", Role.MUTED), Span(text)))
        lines += source_lines(range, Role.MUTED, most=1)
    return lines


def source_lines(place: Range, role: Role, most: int = _MOST_LINES) -> list[Line]:
    """Gives the lines of the range, with carets under it if it is on one line."""
    source = place.source
    first, start = source.position(place.start)
    last, end = source.position(max(place.start, place.end - 1))
    shown = min(last, first + most - 1)
    digits = len(str(shown)) + 4
    lines: list[Line] = []
    for number in range(first, shown + 1):
        text = source.line(number)
        if number == first:
            stop = end if number == last else len(text)
            before, inside, after = text[: start - 1], text[start - 1 : stop], text[stop:]
        else:
            before, inside, after = "", text, ""
        before, inside, after = _visible(before[::-1])[::-1], _visible(inside), _visible(after)
        gutter = Span(f"{number:>{digits}} │ ", Role.MUTED)
        lines.append((gutter, Span(before), Span(inside, Role.HEADING), Span(after)))
        if first == shown:
            carets = " " * cells(safe(before)) + "^" * max(1, cells(safe(inside)))
            lines.append((Span(f"{'':>{digits}} │ ", Role.MUTED), Span(carets, role)))
    if first < shown < last:
        lines.append((Span(f"{'…':>{digits}} │", Role.MUTED),))
    return lines


def _visible(text: str) -> str:
    """Gives the part of a line that is worth showing, since a minified file is one long line."""
    return (text if len(text) <= _WIDEST else text[:_WIDEST] + "…").replace("\t", "  ")
