"""A repository review joins the reviews of one round's roots. A lone root is its smallest case."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import Mask
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Plan, PlanMode, PlanOptions
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.plan.review import Item, Review
from iac_tui.present.plan.totals import Totals

LONE = ""
"""The root that the app was opened in has this name, which is never shown."""
RootAddress: TypeAlias = tuple[str, ObjectAddress]


def lone_plan(plan: Plan) -> RepositoryPlan:
    ending = RootEnding.FAILED if plan.errored else RootEnding.DONE
    return RepositoryPlan(plan.options.mode, {LONE: RootResult(LONE, ending, plan)}, {LONE: ()})


class RepositoryReview:
    """`held` names the roots that the user holds back. Their changes are listed but not counted."""

    def __init__(
        self,
        planned: RepositoryPlan,
        reviews: Mapping[str, Review],
        secrets: Mask,
        *,
        whole: RepositoryPlan | None = None,
        held: Collection[str] = (),
        warnings: Sequence[Diagnostic] = (),
        reused_plans: bool = False,
    ) -> None:
        self.planned = planned
        """This is the plan before any root is held back."""
        self.plan = planned.holding(held) if held else planned
        """An approval applies exactly this."""
        self.whole = whole or planned
        """This is the plan with no change held back either."""
        self.secrets = secrets
        self.warnings = warnings
        """These concern the repository, and no root's plan."""
        self.held = frozenset(held)
        self._reviews = reviews
        self._reused_plans = reused_plans
        self.roots = {
            name: review.held_back() if self.is_held(name) else review
            for name, review in reviews.items()
        }
        """A root that failed has a review of its errors. One that was not planned has none."""
        self.going = {name: r for name, r in self.roots.items() if not self.is_held(name)}
        self.totals = _sum((review.totals for review in self.going.values()), planned.mode)
        self._repository = Review(Plan(PlanOptions()), secrets)

    @classmethod
    def of(cls, review: Review) -> "RepositoryReview":
        whole = lone_plan(review.whole)
        return cls(lone_plan(review.plan), {LONE: review}, review.secrets, whole=whole)

    def holding(self, names: Collection[str]) -> "RepositoryReview":
        """Gives the same plans with these roots held back, and no others but their followers."""
        return RepositoryReview(
            self.planned,
            self._reviews,
            self.secrets,
            whole=self.whole,
            held=names,
            warnings=self.warnings,
            reused_plans=self._reused_plans,
        )

    @property
    def lone(self) -> Review | None:
        """Gives the one review, if the app was opened inside a root."""
        return self.roots.get(LONE)

    @property
    def is_fresh(self) -> bool:
        """Says whether every plan was made just now, from a refresh of its own."""
        return not self._reused_plans and not any(
            review.plan.reused_refresh for review in self.going.values()
        )

    @property
    def is_applicable(self) -> bool:
        readable_only = any(review.plan.prior_state is None for review in self.going.values())
        return not (self.plan.errored or self.plan.is_empty or readable_only or self.blocked)

    @property
    def blocked(self) -> list[Review]:
        """A policy has failed for these roots, and they are not held back."""
        return [review for review in self.going.values() if review.plan.is_blocked]

    @cached_property
    def holds_anything(self) -> bool:
        return len(self.going) < len(self.roots) or any(
            review.held or review.held_later for review in self.roots.values()
        )

    @property
    def round_name(self) -> str:
        """A plan that needs only one round has no name for it."""
        plan = self.plan
        return f"Round {plan.round}" if not plan.is_complete or plan.round > 1 else ""

    def is_held(self, root: str) -> bool:
        return self.plan.roots[root].ending is RootEnding.HELD

    def ended(self, ending: RootEnding) -> list[str]:
        return [name for name, root in self.plan.roots.items() if root.ending is ending]

    def owner(self, item: Item) -> Review:
        """Gives the review of the root that an item belongs to."""
        return self.lone or self._owners.get(id(item), self._repository)

    @cached_property
    def _owners(self) -> dict[int, Review]:
        return {id(item): review for review in self.roots.values() for item in review.items}


def _sum(parts: Iterable[Totals], mode: PlanMode) -> Totals:
    every, counts = list(parts), Counter[Kind]()
    for each in every:
        counts.update(each.counts)
    return Totals(
        {kind: counts[kind] for kind in Kind if counts[kind]},
        sum(each.outputs for each in every),
        sum(each.drift for each in every),
        any(each.errored for each in every),
        mode is PlanMode.REFRESH_ONLY,
        sum(each.deferred for each in every),
        sum(each.differences for each in every),
    )
