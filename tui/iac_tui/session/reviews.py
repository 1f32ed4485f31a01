"""This module makes the review of a saved plan, or of a new one less what the user holds back."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import PlanRequest
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.in_use import destroyed_in_use
from iac_core.plans.model import Change, Plan
from iac_core.state.model import State
from iac_tui.present.plan.review import Review
from iac_tui.session.choices import Choices
from iac_tui.session.open_root import Listener, OpenRoot


async def review_file(root: OpenRoot, path: Path, listener: Listener) -> Review:
    plan = await root.follow(root.api.documents.open_plan(path), listener)
    return await asyncio.to_thread(Review, plan, root.mask)


async def review_plan(
    root: OpenRoot, choices: Choices, listener: Listener, *, reuse_refresh: bool
) -> Review:
    """What is held back is whatever the whole plan would change and this one does not reach.

    A hold with nothing to hold is passed over, but not dropped, since its change may come back.
    """
    folder, mask = root.settings.folder, root.mask

    async def planned(request: PlanRequest, reuse: bool = reuse_refresh) -> Plan:
        run = root.api.plan(replace(request, reuse_refresh=reuse))
        return await root.follow(run, listener)

    plan = await planned(choices.held_back(folder))
    if not choices.holds:
        return await asyncio.to_thread(Review, _complete(plan), mask)
    # An error in what is held back must not stand in the way of the rest.
    whole = await planned(choices.whole(folder), reuse=True)
    listed = await asyncio.to_thread(Review, whole, mask)
    changes = {change.address: change for change in listed.changes}
    if whole.errored:
        changes = {**choices.holds, **changes}
    elif idle := [change for address, change in choices.holds.items() if address not in changes]:
        # The hold would still keep its dependents back.
        return await review_plan(
            root, choices.releasing(idle), listener, reuse_refresh=reuse_refresh
        )
    in_use: dict[ObjectAddress, Change] = {}
    while True:
        reached = {change.address for change in _complete(plan).changes}
        held = [change for address, change in changes.items() if address not in reached]
        more = {c.address: c for c in _still_used(plan, held) if c.address not in in_use}
        if not more:
            return await asyncio.to_thread(Review, plan, mask, held, whole, in_use.keys())
        in_use |= more
        changes = more | changes
        plan = await planned(choices.holding(in_use.values()).held_back(folder))


def _still_used(plan: Plan, held: Sequence[Change]) -> list[Change]:
    """Lists the destroys of what held objects depend on. One whose move is held has not moved."""
    users = [ObjectAddress(c.moved_from, c.address.deposed) for c in held if c.moved_from]
    users += [change.address for change in held]
    return destroyed_in_use(plan.changes, plan.prior_state or State(), users)


def _complete(plan: Plan) -> Plan:
    if plan.errored:
        raise DiagnosticError(*plan.diagnostics)
    return plan
