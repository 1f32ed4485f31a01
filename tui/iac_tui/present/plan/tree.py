"""This module picks the rows of the tree of changes that searches and folds leave in sight."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from iac_core.plans.model import Change
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.diff.whole import ListingCache
from iac_tui.present.plan.grouping import Grouper, Grouping, Row, RowKey, adopting
from iac_tui.present.plan.items import item_title
from iac_tui.present.plan.kinds import Kind, kinds_of
from iac_tui.present.plan.plain import change_lines, item_text
from iac_tui.present.plan.repository_review import RepositoryReview, RootAddress
from iac_tui.present.plan.review import Item
from iac_tui.present.plan.row_text import row_label, row_note
from iac_tui.present.text.lines import Line, Span, joined, plain


class Arrangement(Struct, frozen=True):
    grouping: Grouping = Grouping.MODULE
    causes: Mapping[RootAddress, str] = {}
    search: str = ""
    """These words must all be in an item's masked text, in any case."""
    kinds: frozenset[Kind] = frozenset()
    """If there are any, only changes of these kinds are listed."""
    toggled: frozenset[RowKey] = frozenset()
    """The rows with these keys are not folded as they would be by default."""


class ChangeTree:
    """Keeps each stage of its work, so that a fold or a search repeats none of the others."""

    def __init__(self, review: RepositoryReview, earlier: "ChangeTree | None" = None) -> None:
        """Holding one root back leaves the rows of the others as they are in `earlier`."""
        self._review = review
        self._grouper: Grouper = Grouper(review, earlier._grouper if earlier else None)
        self._trees: dict[Grouping, tuple[Mapping[RootAddress, str], list[Row]]] = {}
        self._narrowed: tuple[list[Row], object, list[Row]] = ([], None, [])
        self._texts: dict[int, str] = {}

    def rows(self, arrangement: Arrangement) -> list[Row]:
        rows: list[Row] = []
        _flatten(self._matching(arrangement), arrangement.toggled, rows)
        return rows

    def showing(self, arrangement: Arrangement, item: Item) -> Arrangement:
        """Gives the arrangement without the search, filter or closed groups that hide an item."""
        toggled, rows = set(arrangement.toggled), self._tree(arrangement)
        while row := next((each for each in rows if each.title and each.has(item)), None):
            toggled.discard(row.key)
            rows = list(row.children)
        return replace(arrangement, search="", kinds=frozenset(), toggled=frozenset(toggled))

    def line(self, row: Row) -> tuple[Line, Line]:
        """Gives a row's label, and a note for the right-hand edge."""
        return row_label(self._review, row), row_note(self._review, row)

    def prepare_search(self) -> None:
        """Does, on any thread, the work that the first search would otherwise wait for."""
        for review in self._review.roots.values():
            for change in review.changes:
                self._text(change)

    def _tree(self, arrangement: Arrangement) -> list[Row]:
        grouping = arrangement.grouping
        causes = arrangement.causes if grouping is Grouping.CAUSE else {}
        known = self._trees.get(grouping)
        if known is None or (known[0] is not causes and known[0] != causes):
            known = self._trees[grouping] = causes, self._grouper.tree(grouping, causes)
        return known[1]

    def _matching(self, arrangement: Arrangement) -> list[Row]:
        tree, words, kinds = (
            self._tree(arrangement),
            arrangement.search.casefold().split(),
            arrangement.kinds,
        )
        if not words and not kinds:
            return tree

        def wanted(item: Item) -> bool:
            if kinds and (not isinstance(item, Change) or kinds.isdisjoint(kinds_of(item))):
                return False
            return not words or all(map(self._text(item).__contains__, words))

        if self._narrowed[0] is not tree or self._narrowed[1] != (words, kinds):
            self._narrowed = tree, (words, kinds), _pruned(tree, wanted)
        return self._narrowed[2]

    @cached_property
    def _listing(self) -> ListingCache:
        return ListingCache(Redaction(self._review.secrets), Span(""))

    def _text(self, item: Item) -> str:
        text = self._texts.get(id(item))
        if text is None:
            review = self._review.owner(item)
            if isinstance(item, Change):
                text = joined(change_lines(review, item, self._listing))
            else:
                text = plain(item_title(review, item)) + item_text(review, item)
            text = self._texts[id(item)] = f"{review.root}:{text}".removeprefix(":").casefold()
        return text


def _pruned(rows: Iterable[Row], wanted: Callable[[Item], bool]) -> list[Row]:
    kept = []
    for row in rows:
        if not row.children:
            if any(map(wanted, row.items)):
                kept.append(row)
            continue
        children = _pruned(row.children, wanted)
        if len(children) == 1 and not row.title:
            kept.append(replace(children[0], depth=row.depth))
        elif children:
            kept.append(adopting(row, children))
    return kept


def _flatten(tree: Iterable[Row], toggled: frozenset[RowKey], rows: list[Row]) -> None:
    for row in tree:
        if row.children and row.key in toggled:
            row = replace(row, is_open=not row.is_open)
        rows.append(row)
        if row.is_open:
            _flatten(row.children, toggled, rows)
