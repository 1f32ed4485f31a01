"""`apply -all`: first checks every state that the plan was made from, then applies in order."""

import asyncio
from collections.abc import Container

from msgspec.structs import replace

from iac_core import operations
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.config.blocks import Variable
from iac_core.diagnostics import Code, Diagnostic, DiagnosticError, error
from iac_core.operations.apply import check_location, check_not_stale, check_variables_given
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import MissingVariables
from iac_core.operations.policy_enforcement import require_permission
from iac_core.operations.roots.handover import Handover
from iac_core.operations.roots.schedule import RootsContext, in_order
from iac_core.operations.sources import Sources
from iac_core.plans.model import Action, Plan
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_core.plans.secrets import collect_plan_secrets
from iac_core.providers.builtin.remote_outputs import (
    outputs_of,
    reading_of,
    with_outputs,
)
from iac_core.providers.builtin.remote_state import RemoteState
from iac_core.state.file.codec import same_content
from iac_core.state.model import State
from iac_core.state.objects import decode_object
from iac_core.state.secrets import collect_output_secrets
from iac_core.values.model import ObjectValue, same
from iac_core.values.rebuild import without_marks

_CHECKS_AT_ONCE = 32


async def apply_roots(
    context: RootsContext, plan: RepositoryPlan
) -> dict[str, RootResult[ApplyResult]]:
    if plan.errored:
        raise error("Cannot apply an incomplete plan", "Planning failed. Fix that, and plan again.")
    plans = plan.plans
    if gone := [name for name in plans if name not in context.repository.roots]:
        detail = f'The plan is for the root "{gone[0]}", which {context.repository.top} lacks.'
        raise error("Plan is for another repository", detail)
    all_waits = plan.apply_waits
    waits = {name: [other for other in all_waits[name] if other in plans] for name in plans}
    first = [name for name in plans if not (waits[name] or plans[name].is_empty)]
    idle = await _check_states(context, plans, first[: context.roots_at_once])
    handover = Handover(context, {name: waits[name] for name in waits if name not in idle})

    async def apply(name: str) -> ApplyResult:
        own = plans[name]
        if name in idle:
            return ApplyResult((), idle[name].outputs, (), idle[name].checks)
        return await context.perform(
            name,
            lambda root: operations.apply.apply_plan(root, own),
            Sources(context.settings(name), plan=own),
            providers=True,
            handover=handover,
        )

    at_once = context.roots_at_once
    results = await in_order(context, waits, apply, lambda r: r.failed, at_once, handover)
    for name, left in plan.roots.items():
        if name not in plans:
            results[name] = _not_applied(
                left, [results[n] for n in all_waits[name] if n in results]
            )
    return {name: results[name] for name in plan.roots}


def _not_applied(
    root: RootResult[Plan], awaited: list[RootResult[ApplyResult]]
) -> RootResult[ApplyResult]:
    """A root has no later round once one that it waits for has failed."""
    for other in awaited if root.ending is RootEnding.LATER else ():
        if other.ending in (RootEnding.FAILED, RootEnding.SKIPPED):
            cause = other.name if other.ending is RootEnding.FAILED else other.blocked_by
            return RootResult(root.name, RootEnding.SKIPPED, blocked_by=cause)
    return RootResult(root.name, root.ending, blocked_by=root.blocked_by)


async def _check_states(
    context: RootsContext, plans: dict[str, Plan], first: Container[str]
) -> dict[str, State]:
    """Raises unless every plan stands and is allowed. Returns the states that would not change.

    The providers of the roots that come `first` start meanwhile.
    """
    places, idle = asyncio.Semaphore(_CHECKS_AT_ONCE), {}
    lacking: dict[str, Variable] = {}

    async def check(name: str) -> list[Diagnostic]:
        plan = plans[name]
        try:
            async with places:
                stored = await context.runner(name).perform(
                    lambda root: _check_state(root, plan),
                    Sources(context.settings(name), plan=plan),
                    lambda event: None,
                    context.channel.stop,
                    providers=name in first,
                    apply_follows=name in first,
                )
        except MissingVariables as missing:
            lacking.update((variable.name, variable) for variable in missing.variables)
            return []
        except DiagnosticError as failure:
            errors = (each for each in failure.diagnostics if each.is_error)
            return [replace(e, detail=f'In the root "{name}": {e.detail}') for e in errors]
        if _changes_nothing(plan, stored):
            idle[name] = stored
        return []

    if found := [each for some in await asyncio.gather(*map(check, plans)) for each in some]:
        raise DiagnosticError(*found)
    if lacking:
        raise MissingVariables(list(lacking.values()))
    return idle


async def _check_state(context: OperationContext, plan: Plan) -> State:
    """Takes no lock, because the root's own apply checks its state again under one."""
    collect_plan_secrets(plan, context.run.secrets)
    root = context.root_module()
    manager = await context.state_manager(root)
    check_location(manager, plan)
    stored = await context.read_state(manager)
    collect_output_secrets(stored, context.run.secrets)
    check_not_stale(stored, plan)
    for address in plan.remote_reads:
        await _check_read(context, plan, address)
    if not _changes_nothing(plan, stored):
        check_variables_given(context, root, plan)
    await require_permission(context, plan)
    return stored


async def _check_read(context: OperationContext, plan: Plan, address: InstanceAddress) -> None:
    # A deferred block is given back what it had, so this round uses nothing that it has read.
    is_deferred = any(each.address == str(address.config) for each in plan.deferred)
    stored = plan.prior_state.objects.get(ObjectAddress(address)) if plan.prior_state else None
    if stored is None or is_deferred:
        return
    before = without_marks(decode_object(stored, RemoteState.block))
    wanted = reading_of(before, str(address))
    outputs = await context.reading(
        lambda: context.remote_states.read(
            wanted.backend, wanted.config, wanted.workspace, wanted.name
        )
    )
    now = outputs_of(with_outputs(before, outputs))
    if not same(ObjectValue(outputs_of(before)), ObjectValue(now)):
        raise error(
            "Saved plan is stale",
            f"The outputs that {address} reads have changed since this plan was made, so nothing "
            "was applied. Plan again.",
            code=Code.STALE_PLAN,
        )


def _changes_nothing(plan: Plan, stored: State) -> bool:
    """Such an apply would start the providers only to write back the state that is there."""
    return (
        plan.is_empty
        and not plan.diagnostics
        and not plan.checks
        and all(change.action is Action.NO_OP for change in plan.changes)
        and bool(stored.lineage)
        and plan.prior_state is not None
        and same_content(plan.prior_state, stored)
    )
