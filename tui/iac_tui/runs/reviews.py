"""Jobs for the engine's thread that end in something to review."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import Plan, PlanOptions
from iac_tui.present.review import Review
from iac_tui.runs.choices import Choices

if TYPE_CHECKING:
    from iac_core.engine.project import Project


async def review_file(project: Project, path: Path) -> Review:
    return Review(await project.open_plan(path), project.secrets)


async def review_plan(project: Project, choices: Choices, *, reuse_refresh: bool) -> Review:
    """What is held back is whatever the whole plan would change and this one does not reach."""
    folder = project.settings.folder
    if not choices.holds:
        return Review(
            await _plan(project, choices, choices.whole(folder), reuse_refresh), project.secrets
        )
    plan = await _plan(project, choices, choices.held_back(folder), reuse_refresh)
    # An error in what is held back must not stand in the way of the rest.
    whole = await project.plan(choices.whole(folder), reuse_refresh=True, overlay=choices.overlay)
    changes = {change.address: change for change in Review(whole, project.secrets).changes}
    if whole.errored:
        changes = {**choices.holds, **changes}
    elif idle := [change for address, change in choices.holds.items() if address not in changes]:
        # An edit has left nothing to hold, and the hold would still keep its dependents back.
        return await review_plan(project, choices.releasing(idle), reuse_refresh=reuse_refresh)
    reached = {change.address for change in plan.changes}
    held = [change for address, change in changes.items() if address not in reached]
    return Review(plan, project.secrets, held, whole)


async def _plan(
    project: Project, choices: Choices, options: PlanOptions, reuse_refresh: bool
) -> Plan:
    plan = await project.plan(options, reuse_refresh=reuse_refresh, overlay=choices.overlay)
    if plan.errored:
        raise DiagnosticError(*plan.diagnostics)
    return plan
