"""A review's items are grouped into a full tree, before any search or fold."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress, path_prefix
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Change, Deferred, OutputChange
from iac_core.state.model import CheckResult
from iac_core.values.model import NULL, MappingValue, Null, Unknown, Value, same
from iac_tui.present.diff.elements import fingerprint
from iac_tui.present.plan.kinds import Kind, kind_of, kinds_of
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.plan.totals import count_kinds


class Grouping(Enum):
    MODULE = "module"
    ACTION = "action"
    CAUSE = "cause"


class Row(Struct, frozen=True, eq=False, dict=True):
    """A group or section has a title. Any other row with children collapses identical changes."""

    key: str | ObjectAddress
    """The key is the same for the same thing in the next plan."""
    depth: int
    items: tuple[Item, ...]
    title: str = ""
    children: "tuple[Row, ...]" = ()
    is_open: bool = False
    prefix: str = ""
    """The row's group has already shown this start of its address."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return tuple([item for item in self.items if isinstance(item, Change)])

    @cached_property
    def counts(self) -> dict[Kind, int]:
        return count_kinds(self.changes)

    @property
    def item(self) -> Item | None:
        return None if self.title else self.items[0]


def parent(
    key: str | ObjectAddress, depth: int, title: str, children: Sequence[Row], prefix: str = ""
) -> Row:
    items = tuple([item for child in children for item in child.items])
    return Row(key, depth, items, title, tuple(children), bool(title), prefix)


class Grouper:
    def __init__(self, review: Review) -> None:
        self._review = review

    def tree(self, grouping: Grouping, causes: Mapping[ObjectAddress, str]) -> list[Row]:
        """Errors come first, then the changes with the destructive ones ahead, then the rest."""
        review = self._review
        errors = [d for d in review.plan.diagnostics if d.is_error]
        warnings = [d for d in review.plan.diagnostics if not d.is_error]
        return [
            *_section("Errors", errors),
            *self._changes(grouping, causes),
            *_section("Later", [*review.later, *review.held_later]),
            *_section("Changed outside", review.drift),
            *_section("Outputs", review.outputs),
            *_section("Failed checks", review.failed_checks),
            *_section("Warnings", warnings),
        ]

    @cached_property
    def _alike(self) -> list[list[Change]]:
        """Gives sets of identical changes, the most destructive first."""
        review = self._review
        blocks: dict[Hashable, list[Change]] = {}
        held = {change.address for change in review.held}
        listed = [*(c for c in review.changes if c.address not in held), *review.held]
        if held:
            # A row that is held back stays where it was, under the cursor.
            listed.sort(key=lambda change: change.address.order())
        for change in listed:
            instance = change.address.instance
            block = (
                instance.module.path,
                instance.resource,
                kinds_of(change),
                review.is_held(change),
            )
            blocks.setdefault(block, []).append(change)
        alike: dict[Hashable, list[Change]] = {}
        for number, changes in enumerate(blocks.values()):
            for change in changes:
                alike.setdefault((number, len(changes) > 1 and _effect(change)), []).append(change)
        return sorted(alike.values(), key=lambda changes: kind_of(changes[0]).rank)

    def _changes(self, grouping: Grouping, causes: Mapping[ObjectAddress, str]) -> list[Row]:
        # A change that belongs to no group takes its own place among the groups.
        groups: dict[str | int, list[list[Change]]] = {}
        for number, changes in enumerate(self._alike):
            if grouping is Grouping.CAUSE and not causes:
                parts = {"Finding the causes…": changes}
            elif grouping is Grouping.CAUSE:
                parts = {}
                for change in changes:
                    parts.setdefault(causes.get(change.address, "Other"), []).append(change)
            elif grouping is Grouping.ACTION:
                parts = {kind_of(changes[0]).word.capitalize(): changes}
            else:
                parts = {path_prefix(changes[0].address.instance.module.path)[:-1]: changes}
            for title, part in parts.items():
                groups.setdefault(title or number, []).append(part)
        rows = []
        for key, members in groups.items():
            if isinstance(key, int):
                rows.append(_collapsed(members[0], 0, ""))
                continue
            prefix = f"{key}." if grouping is Grouping.MODULE else ""
            title = self._review.secrets.mask(key) if grouping is Grouping.CAUSE else key
            children = [_collapsed(changes, 1, prefix) for changes in members]
            rows.append(parent(f"group {key}", 0, title, children))
        return rows


def _collapsed(changes: list[Change], depth: int, prefix: str) -> Row:
    if len(changes) == 1:
        return Row(changes[0].address, depth, (changes[0],), prefix=prefix)
    children = [Row(c.address, depth + 1, (c,), prefix=prefix) for c in changes]
    return parent(f"like {children[0].key}", depth, "", children, prefix)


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


def _section(title: str, items: Iterable[Item]) -> list[Row]:
    rows = [Row(f"{title} {_name(item, n)}", 1, (item,)) for n, item in enumerate(items)]
    return [parent(f"section {title}", 0, title, rows)] if rows else []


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
