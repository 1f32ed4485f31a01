"""Jobs for the engine's thread that end in something to review."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.in_use import destroyed_in_use
from iac_core.plans.model import Change, Plan
from iac_core.state.model import State
from iac_tui.present.plan.review import Review
from iac_tui.session.choices import Choices

if TYPE_CHECKING:
    from iac_core.engine.project import Project


async def review_file(project: Project, path: Path) -> Review:
    return Review(await project.open_plan(path), project.secrets)


async def review_plan(project: Project, choices: Choices, *, reuse_refresh: bool) -> Review:
    """What is held back is whatever the whole plan would change and this one does not reach.

    A hold with nothing to hold is passed over, but not dropped, since its change may come back.
    """
    folder, overlay = project.settings.folder, choices.overlay
    options = choices.held_back(folder)
    plan = await project.plan(options, reuse_refresh=reuse_refresh, overlay=overlay)
    if not choices.holds:
        return Review(_complete(plan), project.secrets)
    # An error in what is held back must not stand in the way of the rest.
    whole = await project.plan(choices.whole(folder), reuse_refresh=True, overlay=overlay)
    changes = {change.address: change for change in Review(whole, project.secrets).changes}
    if whole.errored:
        changes = {**choices.holds, **changes}
    elif idle := [change for address, change in choices.holds.items() if address not in changes]:
        # The hold would still keep its dependents back.
        return await review_plan(project, choices.releasing(idle), reuse_refresh=reuse_refresh)
    in_use: dict[ObjectAddress, Change] = {}
    while True:
        reached = {change.address for change in _complete(plan).changes}
        held = [change for address, change in changes.items() if address not in reached]
        more = {c.address: c for c in _still_used(plan, held) if c.address not in in_use}
        if not more:
            return Review(plan, project.secrets, held, whole, in_use.keys())
        in_use |= more
        changes = more | changes
        options = choices.holding(in_use.values()).held_back(folder)
        plan = await project.plan(options, reuse_refresh=reuse_refresh, overlay=overlay)


def _still_used(plan: Plan, held: Sequence[Change]) -> list[Change]:
    """The destroys of what the held objects depend on. One whose move is held has not moved."""
    users = [ObjectAddress(c.moved_from, c.address.deposed) for c in held if c.moved_from]
    users += [change.address for change in held]
    return destroyed_in_use(plan.changes, plan.prior_state or State(), users)


def _complete(plan: Plan) -> Plan:
    if plan.errored:
        raise DiagnosticError(*plan.diagnostics)
    return plan
