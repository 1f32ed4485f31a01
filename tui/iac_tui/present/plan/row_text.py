"""Each row in the tree of changes has a label, and a note beside it."""

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Change, Deferred, Reason
from iac_core.plans.roots import RootEnding
from iac_core.state.model import CheckResult
from iac_tui.present.plan.destination import PROTECTED, destination_of
from iac_tui.present.plan.drift_text import drift_note, drift_symbol
from iac_tui.present.plan.grouping import Row
from iac_tui.present.plan.items import item_kind, item_title
from iac_tui.present.plan.kinds import LATER, Kind, kinds_of
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.plan.totals import Totals, badges, count_kinds
from iac_tui.present.root_status import ended_status
from iac_tui.present.text.lines import Line, Role, Span, plain

_NOT_IN_CODE = (Reason.NO_RESOURCE, Reason.NO_MODULE, Reason.NO_MOVE_TARGET)
_SELF_EVIDENT = ((Kind.CREATE,), (Kind.UPDATE,), (Kind.INVOKE,))


def row_label(roots: RepositoryReview, row: Row) -> Line:
    indent = Span("  " * row.depth)
    fold = Span("▾ " if row.is_open else "▸ ", Role.MUTED)
    if row.item is None:
        role = Role.ACCENT if row.root else Role.HEADING
        label = indent, fold if row.children else Span("  "), Span(row.title, role)
        own = roots.roots.get(row.root) if row.root else None
        return (
            (*label, Span(" "), PROTECTED) if own and destination_of(own.plan).protected else label
        )
    review, names = roots.owner(row.item), roots_of(roots, row) if row.names_root else []
    name = _instances(review, row, len(names)) if row.children else _name(review, row.item)
    held = review.is_held(row.item)
    name = name.removeprefix(row.prefix)
    text = Span(name, Role.MUTED if held else Role.PLAIN)
    if len(names) == 1:
        return indent, _symbol(review, row.item), Span(f"{names[0]}:", Role.MUTED), text
    return indent, _symbol(review, row.item), text


def roots_of(review: RepositoryReview, row: Row) -> list[str]:
    """Names the roots that the row's items are in."""
    return [row.root] if row.root else list(dict.fromkeys(review.owner(i).root for i in row.items))


def _symbol(review: Review, item: Item) -> Span:
    if isinstance(item, Drift):
        return drift_symbol(review, item.change)
    if isinstance(item, Diagnostic) and not item.is_error:
        return Span("! ", Role.WARNING)
    if isinstance(item, (Diagnostic, CheckResult)):
        return Span("✗ ", Role.ERROR)
    if isinstance(item, Deferred):
        return LATER
    kind = item_kind(item)
    return Span(f"{kind.symbol} ", kind.role)


def _name(review: Review, item: Item) -> str:
    """What triggers an action is left to the note and the details, so that its name fits."""
    if isinstance(item, Change) and item.address.trigger:
        return review.name(item.address.instance)
    return plain(item_title(review, item))


def _instances(review: Review, row: Row, roots: int) -> str:
    if roots > 1:
        one, *others = dict.fromkeys(change.address for change in row.changes)
        return str(one.instance.config) if others else review.name(one)
    if row.changes[0].address.trigger:
        return str(row.changes[0].address.instance.config)
    first, last = row.changes[0].address.instance, row.changes[-1].address.instance
    if first.module != last.module:
        return str(first.config)
    block = review.name(replace(first, key=None))
    start, end = first.key, last.key
    if isinstance(start, int) and isinstance(end, int) and end - start + 1 == len(row.changes):
        return f"{block}[{start}..{end}]"
    return f"{block}[…]"


def row_note(roots: RepositoryReview, row: Row) -> Line:
    if row.root and roots.plan.roots[row.root].ending is not RootEnding.DONE:
        return ended_status(roots.plan.roots[row.root], "").line
    if row.root and row.root in roots.going and roots.going[row.root].plan.is_blocked:
        return (Span("✗ policy", Role.ERROR),)
    if row.item is None:
        if not row.changes:
            return (Span(f"{len(row.items):,}", Role.MUTED),)
        counted = (change for change in row.changes if not roots.owner(change).is_held(change))
        return badges(Totals(count_kinds(counted) if roots.holds_anything else row.counts))
    review = roots.owner(row.item)
    if isinstance(row.item, Drift):
        return (drift_note(review, row.item.change),)
    if isinstance(row.item, Deferred):
        if review.is_held(row.item):
            return (Span("held back", Role.WARNING),)
        return (Span(f"{row.item.stored:,} stored", Role.WARNING),) if row.item.stored else ()
    note = _word(review, row.item) if isinstance(row.item, Change) else ()
    if not row.children:
        return note
    spread = len(roots_of(roots, row)) if row.names_root else 1
    times = f"in {spread:,} roots" if spread == len(row.items) else f"×{len(row.items):,}"
    times += f" in {spread:,} roots" * (1 < spread < len(row.items))
    count = Span(f"{times} {'▾' if row.is_open else '▸'}", Role.MUTED)
    return (*note, Span(" "), count) if note else (count,)


def _word(review: Review, change: Change) -> Line:
    kinds = kinds_of(change)
    if review.is_held(change):
        return (Span("held back", Role.WARNING),)
    if by := change.address.trigger:
        return (Span(by.event.value, Role.MUTED),)
    if findings := review.findings_at(change):
        if findings[0].blocks:
            return (Span("✗ policy", Role.ERROR),)
        if not change.action.destroys:
            return (Span("! policy", Role.WARNING),)
    if change.was_protected:
        return (Span("was protected", Role.ERROR),)
    if kinds == (Kind.DELETE,) and change.reason in _NOT_IN_CODE:
        return (Span("not in code", Role.DELETE),)
    if kinds in _SELF_EVIDENT:
        return ()
    return (Span(", ".join(kind.word for kind in kinds), kinds[0].role),)
