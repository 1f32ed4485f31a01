"""A stage says where the workflow stands. Each has its own view, which says what to do next."""

from typing import TypeAlias

from msgspec import Struct

from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import PlanMode
from iac_core.plans.results import ApplyResult
from iac_tui.present.plan.review import Review
from iac_tui.session.differences import Differences


class Initialising(Struct, frozen=True):
    pass


class Planning(Struct, frozen=True):
    pass


class Empty(Struct, frozen=True):
    """The directory holds no configuration."""


class Uninitialised(Struct, frozen=True):
    diagnostics: tuple[Diagnostic, ...]


class Asking(Struct, frozen=True):
    """Required variables have no value."""

    missing: tuple[str, ...]


class Locked(Struct, frozen=True):
    diagnostics: tuple[Diagnostic, ...]
    since: str


class Failed(Struct, frozen=True):
    run: str
    diagnostics: tuple[Diagnostic, ...]


class Reviewing(Struct, frozen=True):
    review: Review
    differences: Differences | None = None
    """These are the differences from the plan that was on the screen before."""
    problems: tuple[Diagnostic, ...] = ()
    """A later plan failed with these, which leaves this one out of date."""

    @property
    def mode(self) -> PlanMode:
        return self.review.plan.options.mode

    @property
    def is_blank(self) -> bool:
        """Says whether there is nothing to read but that nothing changes."""
        review, plan = self.review, self.review.plan
        listed = review.changes or review.held or review.drift or review.failed_checks
        return not (listed or plan.diagnostics or self.problems) and plan.is_empty


class Rejected(Struct, frozen=True):
    pass


class Applying(Struct, frozen=True):
    review: Review
    stops: int = 0
    """The user has asked the apply to stop this many times."""


class Applied(Struct, frozen=True):
    review: Review
    result: ApplyResult


Stage: TypeAlias = (
    Initialising
    | Planning
    | Empty
    | Uninitialised
    | Asking
    | Locked
    | Failed
    | Reviewing
    | Rejected
    | Applying
    | Applied
)
