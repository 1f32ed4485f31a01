"""While the tree is grouped by cause, the engine is asked for the root cause of each change."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.plan.grouping import Grouping
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.changes import ChangeList
from iac_tui.session.following import Follower

if TYPE_CHECKING:
    from iac_core.api import Cause


class CauseGrouping:
    def __init__(self, pane: Pane, changes: ChangeList) -> None:
        self._changes = changes
        self._root = pane.session.root
        self._causes: Follower[dict[ObjectAddress, Cause]] = Follower(
            pane.run_worker, self._regroup
        )

    def follow(self) -> None:
        review = self._changes.stage.review
        if self._changes.arrangement.grouping is Grouping.CAUSE:
            self._causes.want(review, lambda: self._root.api.causes(review.plan))

    def _regroup(self) -> None:
        review, found = self._changes.stage.review, self._causes.answer
        titles: dict[ObjectAddress, str] = {}
        if isinstance(found, DiagnosticError):
            titles = {change.address: found.diagnostics[0].summary for change in review.changes}
        elif found is not None:
            titles = dict(zip(found, map(cache(str), found.values()), strict=True))
        if found is not None:
            titles.update((change.address, "Held back") for change in review.held)
        self._changes.rearrange(replace(self._changes.arrangement, causes=titles))
