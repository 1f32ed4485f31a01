"""A stage says where the workflow stands. Each has its own view, which says what to do next."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias, TypeVar

from msgspec import Struct

from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.plans.model import PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RootResult
from iac_tui.present.plan.repository_review import RepositoryReview
from iac_tui.session.differences import Differences

E = TypeVar("E", bound=DiagnosticError)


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
    review: RepositoryReview
    differences: Mapping[str, Differences] | None = None
    """These are each root's differences from the plan that was on the screen before."""
    problems: tuple[Diagnostic, ...] = ()
    """A later plan failed with these, which leaves this one out of date."""
    is_first: bool = False
    """No plan came before, so the `differences` are from the diff that was not yet refreshed."""

    @property
    def mode(self) -> PlanMode:
        return self.review.plan.mode

    @property
    def is_blank(self) -> bool:
        """Says whether there is nothing to read but that nothing changes."""
        review = self.review
        listed = review.warnings or any(r.is_worth_reading for r in review.roots.values())
        settled = review.plan.is_complete and not (review.plan.errored or review.held)
        return not (listed or self.problems) and review.plan.is_empty and settled

    def failures(self, kind: type[E]) -> dict[str, E]:
        """Gives the roots that have failed in this way, and are not held back."""
        failures = {name: self.review.plan.roots[name].failure for name in self.review.going}
        return {name: failure for name, failure in failures.items() if isinstance(failure, kind)}


class Refreshing(Reviewing, frozen=True, kw_only=True):
    """The review is of the stored state, corrected by what has been read so far. It is no plan."""

    covered: "Stage"
    """This is where the workflow stood when the plan began."""
    unplanned: int = 0
    """So many roots have nothing to show yet."""

    @property
    def is_blank(self) -> bool:
        return False


class Rejected(Struct, frozen=True):
    pass


class Applying(Struct, frozen=True, dict=True):
    review: RepositoryReview
    stops: int = 0
    """The user has asked the apply to stop this many times."""

    @cached_property
    def planned(self) -> frozenset[str]:
        """Names the roots that this apply covers."""
        return frozenset(self.review.plan.plans)


class Applied(Struct, frozen=True):
    review: RepositoryReview
    result: ApplyResult
    """This sums up the results of all the roots."""
    roots: Mapping[str, RootResult[ApplyResult]] = {}


WITH_REVIEW = Reviewing, Applying, Applied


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
