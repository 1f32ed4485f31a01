"""This module finds what a plan does at each node of its graph."""

from collections import Counter
from collections.abc import Iterable

from iac_core.plans.model import Change, OutputChange
from iac_tui.present.plan.items import item_kind
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.review import Review
from iac_tui.present.plan.totals import Totals, count_kinds


class PlannedChanges:
    def __init__(self, review: Review) -> None:
        self.review = review
        self._by_label: dict[str, list[Change | OutputChange]] = {}
        for change in review.changes:
            if not review.is_held(change):
                self._by_label.setdefault(str(change.address.instance.config), []).append(change)
        for output in review.outputs:
            self._by_label[f"output.{output.name}"] = [output]

    def at(self, labels: Iterable[str]) -> list[Change | OutputChange]:
        """Gives the changes of the nodes with these labels, the most destructive first."""
        found = [item for label in dict.fromkeys(labels) for item in self._by_label.get(label, ())]
        return sorted(found, key=lambda item: item_kind(item).rank)


def totals_at(items: list[Change | OutputChange]) -> Totals:
    counts = Counter(count_kinds(item for item in items if isinstance(item, Change)))
    counts.update(item_kind(item) for item in items if isinstance(item, OutputChange))
    return Totals({kind: counts[kind] for kind in Kind if counts[kind]})
