"""While the tree is grouped by cause, the engine is asked for the root cause of each change."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_tui.present.plan.cause_titles import cause_titles
from iac_tui.present.plan.grouping import Grouping
from iac_tui.present.plan.repository_review import RootAddress
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.changes import ChangeList
from iac_tui.session.following import Follower

if TYPE_CHECKING:
    from iac_core.api import Cause


class CauseGrouping:
    def __init__(self, pane: Pane, changes: ChangeList) -> None:
        self._changes = changes
        self._roots = pane.session.roots
        self._causes: Follower[dict[RootAddress, Cause]] = Follower(pane.run_worker, self._regroup)

    def follow(self) -> None:
        review = self._changes.stage.review
        if self._changes.arrangement.grouping is Grouping.CAUSE:
            self._causes.want(review.planned, lambda: self._roots.causes(review.planned))

    def _regroup(self) -> None:
        review, found = self._changes.stage.review, self._causes.answer
        titles: dict[RootAddress, str] = {}
        listed = ((name, c.address) for name, own in review.roots.items() for c in own.changes)
        if isinstance(found, DiagnosticError):
            titles = dict.fromkeys(listed, found.diagnostics[0].summary)
        elif found is not None:
            named = cause_titles(found.values(), self._roots.repository)
            titles = {address: named[cause] for address, cause in found.items()}
        if found is not None:
            held = ((name, c.address) for name, own in review.roots.items() for c in own.held)
            titles.update(dict.fromkeys(held, "Held back"))
        self._changes.rearrange(replace(self._changes.arrangement, causes=titles))
