"""Shows a plan from the stored state for as long as the real one is being made."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_core.events import PlannedUnrefreshed
from iac_core.operations.context import OperationContext
from iac_core.planning.planner import PlanInputs, Planner
from iac_core.planning.unrefreshed import unrefreshed_plans
from iac_core.plans.secrets import collect_plan_secrets


@asynccontextmanager
async def showing(
    context: OperationContext, inputs: PlanInputs, real: Planner
) -> AsyncIterator[None]:
    is_over = asyncio.Event()

    async def show() -> None:
        knows_secrets = False
        async with aclosing(unrefreshed_plans(inputs, real, context.run, is_over)) as plans:
            async for plan in plans:
                try:
                    if not knows_secrets:
                        await context.learn_remote_secrets(inputs.state)
                except DiagnosticError:
                    return
                knows_secrets = True
                collect_plan_secrets(plan, context.run.secrets)
                secrets = tuple(context.remote_states.found)
                context.run.sink(PlannedUnrefreshed(replace(plan, remote_secrets=secrets)))

    showing = asyncio.create_task(show())
    try:
        yield
    finally:
        is_over.set()
        await showing
