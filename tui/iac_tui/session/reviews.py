"""This module makes the review of a saved plan, or of a new one less what the user holds back."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from iac_core import api
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.plans.model import Change, Plan, PlanOptions
from iac_core.plans.roots import RepositoryPlan, RootEnding
from iac_core.plans.stored_dependencies import destroyed_in_use
from iac_core.state.model import State
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.present.plan.review import Review
from iac_tui.session.choices import Choices
from iac_tui.session.open_roots import Listener, OpenRoots, UnrefreshedPlan


class Wanted(Struct, frozen=True):
    """Says which roots to review, and what of the review before may be kept."""

    choices: Mapping[str, Choices]
    reuse_refresh: bool
    earlier: RepositoryReview | None = None
    outdated: frozenset[str] = frozenset()
    init_failures: Mapping[str, tuple[Diagnostic, ...]] = {}


class _Held(Struct, frozen=True):
    changes: Sequence[Change] = ()
    in_use: Collection[ObjectAddress] = ()


async def review_file(roots: OpenRoots, name: str, listener: Listener) -> RepositoryReview:
    plan = await roots.open_plan(name, listener)
    return await asyncio.to_thread(_reviewed, roots, plan, plan, {}, Wanted({}, False))


async def review_plan(
    roots: OpenRoots, wanted: Wanted, listener: Listener, early: Listener | None = None
) -> RepositoryReview:
    """What is held back is whatever the whole plan would change and this one does not reach.

    A hold with nothing to hold is passed over, but not dropped, since its change may come back.
    `early` takes the events of the first plan instead, with its diffs from the stored state.
    """
    choices = dict(wanted.choices)

    async def planned(
        earlier: RepositoryPlan | None,
        outdated: frozenset[str] = frozenset(),
        whole: bool = False,
        early: Listener | None = None,
    ) -> RepositoryPlan:
        requests = {}
        for name, own in choices.items():
            request = (own.whole if whole else own.held_back)(roots[name].settings.folder)
            reuses = whole or wanted.reuse_refresh
            requests[name] = replace(request, reuse_refresh=reuses, show_unrefreshed=bool(early))
        asked = api.RootsPlanRequest(requests, earlier, outdated)
        plan = await roots.plan(asked, early or listener)
        return plan if whole else _complete(plan)

    earlier = wanted.earlier.planned if wanted.earlier else None
    plan = await planned(earlier, wanted.outdated, early=early)
    if not any(own.holds for own in choices.values()):
        return await asyncio.to_thread(_reviewed, roots, plan, plan, {}, wanted)
    # An error in what is held back must not stand in the way of the rest.
    whole = await planned(plan, whole=True)
    changes = await asyncio.to_thread(_holdable, whole, choices)
    idle = {
        name: own.releasing(c for address, c in own.holds.items() if address not in changes[name])
        for name, own in choices.items()
    }
    if any(len(idle[name].holds) < len(own.holds) for name, own in choices.items()):
        # The hold would still keep its dependents back.
        return await review_plan(roots, replace(wanted, choices=idle), listener)
    in_use: dict[str, dict[ObjectAddress, Change]] = {name: {} for name in choices}
    while True:
        held, grew = {}, False
        for name, own in plan.plans.items():
            left = _not_reached(own, changes[name], has_holds=bool(choices[name].holds))
            held[name] = _Held(left, in_use[name])
            used = _still_used(own, left) if choices[name].holds else []
            if more := {c.address: c for c in used if c.address not in in_use[name]}:
                in_use[name] |= more
                changes[name] = more | changes[name]
                choices[name], grew = choices[name].holding(more.values()), True
        if not grew:
            return await asyncio.to_thread(_reviewed, roots, plan, whole, held, wanted)
        plan = await planned(plan)


def review_unrefreshed(
    roots: OpenRoots,
    plan: UnrefreshedPlan,
    choices: Mapping[str, Choices],
    shown: RepositoryReview | None,
) -> RepositoryReview:
    """What is held back stays listed as it is `shown`, until the whole plan has been made."""
    before = shown.roots if shown else {}
    held = {
        name: _Held(own.held, own.in_use)
        for name, own in before.items()
        if name in choices and choices[name].holds
    }
    return _reviewed(roots, plan, plan, held, Wanted(choices, False), shown.going if shown else {})


def _holdable(
    whole: RepositoryPlan, choices: Mapping[str, Choices]
) -> dict[str, dict[ObjectAddress, Change]]:
    """Where the whole plan is incomplete, each hold is taken to have something to hold."""
    found = {}
    for name, root in whole.roots.items():
        listed = _listed(root.value) if root.value else {}
        found[name] = (
            listed if root.ending is RootEnding.DONE else {**choices[name].holds, **listed}
        )
    return found


def _listed(plan: Plan) -> dict[ObjectAddress, Change]:
    return {c.address: c for c in plan.work if kind_of(c) is not Kind.NO_OP}


def _not_reached(
    plan: Plan, changes: Mapping[ObjectAddress, Change], *, has_holds: bool
) -> list[Change]:
    """A root without holds loses the changes that would follow from another root's held ones."""
    reached = {change.address for change in plan.work} if has_holds else _listed(plan)
    return [change for address, change in changes.items() if address not in reached]


def _still_used(plan: Plan, held: Sequence[Change]) -> list[Change]:
    """Lists the destroys of what held objects depend on. One whose move is held has not moved."""
    users = [ObjectAddress(c.moved_from, c.address.deposed) for c in held if c.moved_from]
    users += [change.address for change in held]
    return destroyed_in_use(plan.changes, plan.prior_state or State(), users)


def _complete(plan: RepositoryPlan) -> RepositoryPlan:
    """Among several roots, one that fails is reviewed with the rest, and can be held back."""
    if LONE in plan.roots and plan.errored:
        raise DiagnosticError(*plan.diagnostics(LONE))
    return plan


def _reviewed(
    roots: OpenRoots,
    plan: RepositoryPlan,
    whole: RepositoryPlan,
    held: Mapping[str, _Held],
    wanted: Wanted,
    reusable: Mapping[str, Review] = {},
) -> RepositoryReview:
    reviews = {}
    for name, root in plan.roots.items():
        if name in reusable and reusable[name].plan is root.value:
            reviews[name] = reusable[name]
        elif root.value:
            own, entire = held.get(name, _Held()), whole.roots[name].value
            reviews[name] = Review(root.value, roots.mask, own.changes, entire, own.in_use, name)
        elif root.failure:
            said = wanted.init_failures.get(name) or root.failure.diagnostics
            failed = Plan(PlanOptions(plan.mode), diagnostics=tuple(said))
            reviews[name] = Review(failed, roots.mask, root=name)
    before = wanted.earlier.planned.plans if wanted.earlier else {}
    return RepositoryReview(
        plan,
        reviews,
        roots.mask,
        whole=whole,
        warnings=roots.warnings,
        reused_plans=any(before.get(name) is own for name, own in plan.plans.items()),
    )
