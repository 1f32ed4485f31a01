"""Each sort of item in a review has a name, a kind and a place in the source."""

from iac_core.diagnostics import Diagnostic, Range
from iac_core.plans.model import Action, Change, Deferred, OutputChange
from iac_core.state.model import CheckResult
from iac_tui.present.plan.kinds import Kind, action_kind, kind_of
from iac_tui.present.plan.review import Drift, Item, Review
from iac_tui.present.text.lines import Line, Span


def item_kind(item: Change | OutputChange | Drift) -> Kind:
    if isinstance(item, OutputChange):
        same_value = item.action is Action.NO_OP and item.was_sensitive != item.sensitive
        return Kind.STATE_ONLY if same_value else action_kind(item.action)
    return kind_of(item.change if isinstance(item, Drift) else item)


def item_title(review: Review, item: Item) -> Line:
    match item:
        case Change():
            return (Span(review.name(item.address)),)
        case Drift():
            return (Span(review.name(item.change.address)),)
        case OutputChange():
            return (Span(f"output.{item.name}"),)
        case CheckResult() | Deferred():
            return (Span(item.address),)
        case Diagnostic():
            return (Span(review.secrets.mask(item.summary)),)


def item_range(item: Item) -> Range | None:
    if isinstance(item, CheckResult):
        return None
    return item.change.range if isinstance(item, Drift) else item.range


def item_module(item: Item) -> str:
    """Gives the address of the module instance that an object is in. Other items give the root."""
    change = item.change if isinstance(item, Drift) else item
    return str(change.address.instance.module) if isinstance(change, Change) else ""
