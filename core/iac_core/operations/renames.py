"""Turns a plan's destroys and creates of the same objects into moves, proved by planning again."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError
from iac_core.operations.configuration import load_modules
from iac_core.operations.context import OperationContext
from iac_core.operations.plan import bare_plan
from iac_core.operations.requests import PlanRequest
from iac_core.operations.sources import Sources
from iac_core.plans.model import Plan
from iac_core.plans.rename_detection import Moves, likely_renames
from iac_core.refactoring.moved_blocks import moved_text
from iac_core.state.model import State


class Renames(Struct, frozen=True):
    """`moved` blocks that a plan has proved."""

    moves: Moves
    """Each object arrives at its new address without being replaced."""
    text: str
    plan: Plan
    """The plan with that text among the files."""


async def find_renames(
    context: OperationContext, plan: Plan, file: str, overlay: Mapping[str, str]
) -> Renames:
    """Goes on while the moves so far bring more renames to light. Each pair is tried once."""
    planned = replace(context, sources=Sources(context.settings, plan=plan))
    configuration = load_modules(planned, planned.root_module(), State())
    objects = plan.prior_state.objects if plan.prior_state else {}
    stored = {a.instance for a in objects if a.instance.resource.mode is Mode.MANAGED}

    async def plan_with(text: str) -> Plan:
        sources = Sources(context.settings, {**overlay, file: text})
        request = PlanRequest(plan.options, plan.generate_config_out, reuse_refresh=True)
        return await bare_plan(
            replace(context, sources=sources, run=context.run.separate()), request
        )

    async def attempt(moves: Moves) -> Renames:
        text = moved_text(moves, stored, configuration)
        outcome = await plan_with(text) if moves else plan
        if outcome.errored:
            raise DiagnosticError(*outcome.diagnostics)
        kept = {
            c.address.instance for c in outcome.changes if c.moved_from and not c.action.destroys
        }
        return Renames({old: new for old, new in moves.items() if new in kept}, text, outcome)

    current, asked = Renames({}, "", plan), Moves()
    while found := likely_renames(
        c for c in current.plan.changes if c.address.instance not in asked
    ):
        asked |= found
        current = await attempt(asked)
    # A move that fails may only have been waiting for a later one, so none is dropped till now.
    while current.moves != asked:
        asked = current.moves
        current = await attempt(asked)
    return current
