"""A review's items are grouped into a full tree, before any search or fold."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import path_prefix
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Change, Deferred, OutputChange, Plan
from iac_core.plans.roots import RootEnding, RootResult
from iac_core.state.model import CheckResult
from iac_core.values.model import NULL, MappingValue, Null, Unknown, Value, same
from iac_tui.present.diff.elements import fingerprint
from iac_tui.present.plan.kinds import Kind, kind_of, kinds_of
from iac_tui.present.plan.repository_review import RepositoryReview, RootAddress
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.plan.totals import count_kinds

RowKey: TypeAlias = str | RootAddress
_Section: TypeAlias = Callable[[Review], Sequence[Item]]
_ERRORS: dict[str, _Section] = {
    "Errors": lambda r: [d for d in r.plan.diagnostics if d.is_error],
    "Policy": lambda r: r.findings,
}
_SECTIONS: dict[str, _Section] = {
    "Later": lambda r: [*r.later, *r.held_later],
    "Changed outside": lambda r: [d for d in r.drift if r.leads_to_change(d.change)],
    "Differs from the state": lambda r: [d for d in r.drift if not r.leads_to_change(d.change)],
    "Outputs": lambda r: r.outputs,
    "Failed checks": lambda r: r.failed_checks,
    "Warnings": lambda r: [d for d in r.plan.diagnostics if not d.is_error],
}


class Grouping(Enum):
    MODULE = "module"
    """Several roots are grouped by root first."""
    ACTION = "action"
    CAUSE = "cause"


class Row(Struct, frozen=True, eq=False, dict=True):
    """A group or section has a title. Any other row with children collapses identical changes."""

    key: RowKey
    """The key is the same for the same thing in the next plan."""
    depth: int
    items: tuple[Item, ...]
    title: str = ""
    children: "tuple[Row, ...]" = ()
    is_open: bool = False
    prefix: str = ""
    """The row's group has already shown this start of its address."""
    root: str = ""
    """The row stands for this root as a whole."""
    names_root: bool = False
    """No row above says which root this one is in."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return tuple([item for item in self.items if isinstance(item, Change)])

    @cached_property
    def counts(self) -> dict[Kind, int]:
        return count_kinds(self.changes)

    @property
    def item(self) -> Item | None:
        return None if self.title else self.items[0]

    def has(self, item: Item) -> bool:
        return any(each is item for each in self.items)


def parent(key: RowKey, depth: int, title: str, children: Sequence[Row]) -> Row:
    return adopting(Row(key, depth, (), title, is_open=bool(title)), children)


def adopting(row: Row, children: Sequence[Row]) -> Row:
    items = tuple([item for child in children for item in child.items])
    return replace(row, items=items, children=tuple(children))


class Grouper:
    def __init__(self, review: RepositoryReview, earlier: "Grouper | None" = None) -> None:
        """A root keeps the row that `earlier` made for it, if it has the very same review."""
        self._review = review
        self._alike: dict[tuple[str, ...], list[list[Change]]] = {}
        known = earlier._root_rows if earlier else {}
        self._root_rows: dict[Review, Row] = {
            own: known[own] for own in review.roots.values() if own in known
        }

    def tree(self, grouping: Grouping, causes: Mapping[RootAddress, str]) -> list[Row]:
        """Errors come first, then the changes with the destructive ones ahead, then the rest."""
        review = self._review
        if review.lone or grouping is not Grouping.MODULE:
            rows = self._rows(list(review.roots.values()), grouping, causes, 0)
            rows += [self._root_row(name) for name in review.plan.roots if name not in review.roots]
        else:
            roots = sorted(review.plan.roots.values(), key=lambda root: not _has_failed(root))
            rows = [self._root_row(root.name) for root in roots if self._is_listed(root.name)]
        general = [Row(f"repository {n}", 1, (each,)) for n, each in enumerate(review.warnings)]
        return [*rows, parent("repository", 0, "Repository warnings", general)] if general else rows

    def _is_listed(self, name: str) -> bool:
        review = self._review.roots.get(name)
        is_done = self._review.plan.roots[name].ending is RootEnding.DONE
        return not is_done or review is None or review.is_worth_reading

    def _root_row(self, name: str) -> Row:
        review = self._review.roots.get(name)
        if review and review in self._root_rows:
            return self._root_rows[review]
        children = self._rows([review], Grouping.MODULE, {}, 1) if review else []
        row = replace(parent(f"root {name}", 0, name, children), root=name)
        return self._root_rows.setdefault(review, row) if review else row

    def _rows(
        self,
        reviews: list[Review],
        grouping: Grouping,
        causes: Mapping[RootAddress, str],
        depth: int,
    ) -> list[Row]:
        """At depth 1 the rows are those of one root, under its own row."""
        scope = reviews[0].root if depth else ""
        rows = _Rows(self._review, scope, names_root=not depth and not self._review.lone)
        alike = self._sets_of_alike(reviews)
        return [
            *rows.sections(_ERRORS, reviews, depth),
            *rows.changes(alike, grouping, causes, depth),
            *rows.sections(_SECTIONS, reviews, depth),
        ]

    def _sets_of_alike(self, reviews: list[Review]) -> list[list[Change]]:
        names = tuple(review.root for review in reviews)
        if names not in self._alike:
            self._alike[names] = _alike(reviews)
        return self._alike[names]


class _Rows:
    """Makes the rows under one root's row, whose name is the `scope`, or else those of all."""

    def __init__(self, review: RepositoryReview, scope: str, *, names_root: bool) -> None:
        self._review = review
        self._scope = scope
        self._names_root = names_root

    def sections(
        self, sections: Mapping[str, _Section], reviews: Iterable[Review], depth: int
    ) -> Iterable[Row]:
        for title, items_of in sections.items():
            if rows := [
                self._leaf(f"{review.root} {title} {_name(item, n)}", depth + 1, item)
                for review in reviews
                for n, item in enumerate(items_of(review))
            ]:
                yield parent(f"{self._scope} section {title}", depth, title, rows)

    def changes(
        self,
        alike: list[list[Change]],
        grouping: Grouping,
        causes: Mapping[RootAddress, str],
        depth: int,
    ) -> list[Row]:
        # A change that belongs to no group takes its own place among the groups.
        groups: dict[str | int, list[list[Change]]] = {}
        for number, changes in enumerate(alike):
            if grouping is Grouping.CAUSE and not causes:
                parts = {"Finding the causes…": changes}
            elif grouping is Grouping.CAUSE:
                parts = {}
                for change in changes:
                    parts.setdefault(causes.get(self._key(change), "Other"), []).append(change)
            elif grouping is Grouping.ACTION:
                parts = {kind_of(changes[0]).word.capitalize(): changes}
            else:
                parts = {self._module_title(changes): changes}
            for title, part in parts.items():
                groups.setdefault(title or number, []).append(part)
        rows = []
        for key, members in groups.items():
            if isinstance(key, int):
                rows.append(self._collapsed(members[0], depth, ""))
                continue
            prefix = f"{key}." if grouping is Grouping.MODULE else ""
            title = self._review.secrets.mask(key) if grouping is Grouping.CAUSE else key
            children = [self._collapsed(changes, depth + 1, prefix) for changes in members]
            rows.append(parent(f"{self._scope} group {key}", depth, title, children))
        return rows

    def _module_title(self, changes: list[Change]) -> str:
        """Names the module instance, or else the call, if identical changes are in several."""
        instance = changes[0].address.instance
        if not instance.module.path or any(
            change.address.instance.module != instance.module for change in changes
        ):
            return path_prefix(instance.module.path)[:-1]
        name = self._review.owner(changes[0]).name(replace(instance, key=None))
        return name.removesuffix(f".{instance.resource}")

    def _collapsed(self, changes: list[Change], depth: int, prefix: str) -> Row:
        if len(changes) == 1:
            return self._leaf(self._key(changes[0]), depth, changes[0], prefix)
        children = [self._leaf(self._key(c), depth + 1, c, prefix) for c in changes]
        return adopting(self._leaf(f"like {children[0].key}", depth, changes[0], prefix), children)

    def _leaf(self, key: RowKey, depth: int, item: Item, prefix: str = "") -> Row:
        return Row(key, depth, (item,), prefix=prefix, names_root=self._names_root)

    def _key(self, change: Change) -> RootAddress:
        return self._review.owner(change).root, change.address


def _has_failed(root: RootResult[Plan]) -> bool:
    """A root that is held back keeps its place, under the cursor."""
    return root.failure is not None or (root.value is not None and root.value.errored)


def _alike(reviews: Iterable[Review]) -> list[list[Change]]:
    """Gives sets of identical changes, in whichever root, the most destructive first."""
    blocks: dict[Hashable, list[Change]] = {}
    for review in reviews:
        held = {change.address for change in review.held}
        listed = [*(c for c in review.changes if c.address not in held), *review.held]
        if held:
            # A row that is held back stays where it was, under the cursor.
            listed.sort(key=_place)
        for change in listed:
            instance, by = change.address.instance, change.address.trigger
            block = (
                instance.module.path,
                instance.resource,
                by and (by.resource.resource, by.stage, by.event),
                kinds_of(change),
                review.is_held(change),
                tuple(review.findings_at(change)),
            )
            blocks.setdefault(block, []).append(change)
    alike: dict[Hashable, list[Change]] = {}
    for number, changes in enumerate(blocks.values()):
        for change in changes:
            alike.setdefault((number, len(changes) > 1 and _effect(change)), []).append(change)
    return sorted(alike.values(), key=lambda changes: kind_of(changes[0]).rank)


def _place(change: Change) -> tuple[object, ...]:
    """Actions follow the other changes, in the order in which each resource invokes them."""
    by = change.address.trigger
    if by is None:
        return False, change.address.order()
    return True, str(by.resource.config), by.stage, by.resource.order()


def _effect(change: Change) -> Hashable:
    return (
        change.reason,
        change.replace_paths,
        change.importing,
        change.was_protected,
        change.address.deposed,
        _difference(change.before, change.after),
    )


def _difference(before: Value, after: Value) -> Hashable:
    """What is thrown away, such as an id that will be computed again, is no part of it."""
    if isinstance(before, MappingValue) and isinstance(after, MappingValue):
        old, new = before.items, after.items
        pairs = ((key, old.get(key), new.get(key)) for key in old.keys() | new.keys())
        return frozenset(
            (
                key,
                a is None,
                b is None,
                _difference(NULL if a is None else a, NULL if b is None else b),
            )
            for key, a, b in pairs
            if a is None or b is None or not same(a, b)
        )
    lost = None if isinstance(after, (Null, Unknown)) else fingerprint(before)
    return lost, fingerprint(after)


def _name(item: Item, position: int) -> object:
    match item:
        case Drift():
            return item.change.address
        case OutputChange():
            return item.name
        case Deferred():
            return item.kind, item.address
        case Change() | CheckResult():
            return item.address
        case Diagnostic():
            return position
