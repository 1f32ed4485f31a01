"""Arranges discovered objects by type and parent, and keeps which of them are picked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from iac_core.api import Found, ListingNews, Mask, TypeListed, TypesChosen
from iac_tui.present.listing import name_of
from iac_tui.present.text.lines import Line, Role, Span, counted

_NOT_LISTED = "Not listed"


class FoundRow(Struct, frozen=True):
    """A row is a type, an object, a type that was not listed, or the heading of those."""

    key: object
    depth: int
    subject: str | Found | TypeListed
    children: Sequence["FoundRow"] = ()
    is_open: bool = False
    objects: Sequence[Found] = ()
    """These objects are the row's own and those below it, as far as they can be picked."""


class FoundTree:
    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self._by_type: dict[str, list[Found]] = defaultdict(list)
        self._children: dict[tuple[str, str], list[Found]] = defaultdict(list)
        self._texts: dict[Found, str] = {}
        self._troubled: list[TypeListed] = []
        self._folds: dict[object, bool] = {}
        self._words: list[str] = []
        self.picked: set[Found] = set()
        self.waiting: set[str] = set()
        """These types are still being listed."""
        self.unmanaged = 0
        self.managed = 0

    def take(self, news: Iterable[ListingNews]) -> None:
        for each in news:
            if isinstance(each, TypesChosen):
                self.waiting = set(each.types)
            elif isinstance(each, TypeListed):
                self.waiting.discard(each.type)
                self._troubled += [each] * bool(each.problem)
            else:
                beside = (
                    self._children[each.parent.key] if each.parent else self._by_type[each.type]
                )
                beside.append(each)
                words = f"{each.type} {each.display_name} {each.identity_text}"
                self._texts[each] = self._mask.mask(words).casefold()
                self.managed += bool(each.managed_by)
                self.unmanaged += not each.managed_by

    def search(self, text: str) -> None:
        """Lists only the objects that have every word, with their parents and children."""
        self._words, self._folds = text.casefold().split(), {}

    def toggle(self, row: FoundRow) -> None:
        self._folds[row.key] = not row.is_open

    def pick(self, rows: Sequence[FoundRow]) -> None:
        """Picks the rows' objects and their children, or drops them if all are picked."""
        objects = {found for row in rows for found in row.objects}
        if objects <= self.picked:
            self.picked -= objects
        else:
            self.picked |= objects

    def offer_children(self, row: FoundRow) -> None:
        if isinstance(row.subject, Found):
            self._folds[row.key] = True

    def rows(self) -> list[FoundRow]:
        tops = [
            self._row(type, 0, type, children)
            for type, objects in sorted(self._by_type.items())
            if (children := self._objects(objects, 1, is_wanted=False))
        ]
        troubled = [
            FoundRow((_NOT_LISTED, each.type), 1, each)
            for each in sorted(self._troubled, key=lambda each: (not each.was_tried, each.type))
            if all(word in each.type for word in self._words)
        ]
        tops += [self._row(_NOT_LISTED, 0, _NOT_LISTED, troubled)] if troubled else []
        return list(_in_view(tops))

    def _objects(self, objects: Iterable[Found], depth: int, is_wanted: bool) -> list[FoundRow]:
        rows = []
        for found in sorted(objects, key=lambda each: (each.type, each.display_name, each.key)):
            matches = is_wanted or all(word in self._texts[found] for word in self._words)
            children = self._objects(self._children.get(found.key, ()), depth + 1, matches)
            own = [found] if matches and not found.managed_by else []
            if own or children:
                rows.append(self._row(found.key, depth, found, children, own))
        return rows

    def _row(
        self,
        key: object,
        depth: int,
        subject: str | Found,
        children: Sequence[FoundRow],
        own: Sequence[Found] = (),
    ) -> FoundRow:
        objects = [*own, *(found for child in children for found in child.objects)]
        is_open = self._folds.get(key, bool(self._words))
        return FoundRow(key, depth, subject, children, is_open, objects)

    def line(self, row: FoundRow) -> Line:
        arrow = ("▾ " if row.is_open else "▸ ") if row.children else "  "
        start, subject = Span("  " * row.depth + arrow, Role.MUTED), row.subject
        if isinstance(subject, TypeListed):
            return start, Span(subject.type), Span(f"  {subject.problem}", Role.MUTED)
        if subject == _NOT_LISTED:
            return start, Span(f"{subject}: {counted(len(row.children), 'type')}", Role.WARNING)
        count = sum(found in self.picked for found in row.objects)
        tick = "[x] " if count == len(row.objects) else "[-] " if count else "[ ] "
        box = Span(tick, Role.STATE if count else Role.MUTED)
        if isinstance(subject, str):
            own = sum(child.subject in child.objects[:1] for child in row.children)
            return start, box, Span(subject, Role.HEADING), _counts(own, len(row.objects) - own)
        kind = Span(f"{subject.type}  " if subject.parent else "", Role.MUTED)
        name, below = name_of(subject, self._mask), len(row.objects) - (subject in row.objects[:1])
        if subject.managed_by:
            note = Span(f"  managed as {self._mask.mask(subject.managed_by)}", Role.MUTED)
            return start, box, kind, Span(name, Role.MUTED), note
        return start, box, kind, Span(name), _counts(0, below)

    def details(self, row: FoundRow | None) -> Line:
        subject = row.subject if row else None
        if isinstance(subject, Found):
            return (Span(self._mask.mask(subject.identity_text).replace(",", ", "), Role.MUTED),)
        if isinstance(subject, TypeListed):
            return (Span(subject.problem, Role.MUTED),)
        return ()


def _counts(own: int, below: int) -> Span:
    parts = [f"{own:,}"] * bool(own) + [f"+ {below:,} related"] * bool(below)
    return Span(f"  {' '.join(parts)}", Role.MUTED)


def _in_view(rows: Iterable[FoundRow]) -> Iterator[FoundRow]:
    for row in rows:
        yield row
        if row.is_open:
            yield from _in_view(row.children)
