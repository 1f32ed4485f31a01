"""Turns a plan's deletes and creates of the same objects into moves, proved by planning again."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError
from iac_core.plans.model import Plan
from iac_core.plans.rename_detection import Moves, likely_renames
from iac_core.refactoring.moved_blocks import moved_text


class Renames(Struct, frozen=True):
    moves: Moves
    """Each object arrives at its new address without being replaced."""
    text: str
    plan: Plan
    """As it is with the text among the files."""


async def prove_renames(
    plan: Plan, configuration: Configuration, plan_with: Callable[[str], Awaitable[Plan]]
) -> Renames:
    """Goes on while a round's moves bring more twins to light. Each pair is tried once."""
    objects = plan.prior_state.objects if plan.prior_state else {}
    stored = {a.instance for a in objects if a.instance.resource.mode is Mode.MANAGED}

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
