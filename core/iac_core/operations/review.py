"""Adds to a plan what its reviewer needs to know: where it goes, and what the policies say."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from iac_core import operations
from iac_core.config.files import Files
from iac_core.destination.differences import in_environment, since_last_apply
from iac_core.destination.providers import masked, with_created
from iac_core.diagnostics import DiagnosticError
from iac_core.history.store import History
from iac_core.masking.secrets import Secrets
from iac_core.operations.context import OperationContext
from iac_core.plans.destination import Checkout, Destination
from iac_core.plans.model import Plan
from iac_core.plans.results import ApplyResult, Ending
from iac_core.repository.rules import Rules, rules_of
from iac_core.repository.top import git_top
from iac_core.state.model import State

Checkouts = dict[Path, asyncio.Task[Checkout]]
"""The roots of one round ask git once."""


def root_rules(context: OperationContext) -> Rules:
    settings = context.settings
    return rules_of(settings.folder, context.sources.workspace, settings.within)


async def protected_name(context: OperationContext) -> str:
    rules = root_rules(context)
    return rules.name if rules.protected else ""


async def for_review(
    context: OperationContext,
    make_plan: Callable[[OperationContext], Awaitable[Plan]],
    checkouts: Checkouts,
) -> Plan:
    rules = root_rules(context)
    asked = _ask_git(context, checkouts)
    # The JSON for the policies needs the providers again.
    own = replace(context, done_with_providers=lambda: None) if rules.policies else context
    plan = await make_plan(own)
    if rules.policies and not plan.errored:
        plan = replace(plan, verdicts=await operations.policy.verdicts(context, plan, rules))
    here = replace(
        plan.destination or Destination(),
        root=rules.name,
        folder=str(context.settings.folder.resolve()),
        checkout=await asked if asked else None,
        protected=rules.protected,
    )
    return replace(plan, destination=_compared(context, here))


def _ask_git(context: OperationContext, checkouts: Checkouts) -> asyncio.Task[Checkout] | None:
    """Git works while the plan is made."""
    if (top := git_top(context.settings.folder)) is None:
        return None
    from iac_core.destination.checkout import checkout_at

    if top not in checkouts:
        asking = asyncio.to_thread(checkout_at, top, context.settings.environ)
        checkouts[top] = asyncio.create_task(asking)
    return checkouts[top]


def reopened(context: OperationContext, plan: Plan) -> Plan:
    """Brings a saved plan's destination up to date, unless it is only being read from elsewhere."""
    try:
        rules = root_rules(context)
    except DiagnosticError:
        # The plan can still be read, and an apply reports the mistake.
        return plan
    folder = context.settings.folder.resolve()
    saved = plan.destination or Destination(rules.name, "", plan.workspace, plan.backend)
    is_other = saved.root != rules.name
    if plan.prior_state is None or (is_other and not Files(folder, {}).names(".")):
        return plan
    here, warnings = in_environment(saved, context.settings.environ)
    warnings += [f"The plan was made in {saved.root}, and this is {rules.name}."] * is_other
    here = replace(here, folder=str(folder), protected=saved.protected or rules.protected)
    return replace(plan, destination=_compared(context, here, *warnings))


def record_destination(
    context: OperationContext, history: History, plan: Plan, state: State, result: ApplyResult
) -> None:
    """An apply that failed without doing anything is no precedent for the next."""
    done = [each for each in result.outcomes if each.ending is Ending.DONE]
    if plan.destination is None or (result.failed and not done):
        return
    samples = {(o.change.provider, o.address.instance.config): o.address for o in done if o.created}
    created = filter(None, map(state.objects.get, samples.values()))
    places = {place.name: place for place in with_created(plan.destination.providers, created)}
    if last := history.destinations().get(plan.workspace):
        # A provider that this plan did not reach, or did not use, keeps its record.
        for place in last.providers:
            if place.name not in places or not places[place.name].is_changing:
                places[place.name] = place
    applied = replace(plan.destination, providers=tuple(places.values()), warnings=())
    history.set_destination(_masked(applied, context.run.secrets))


def _compared(context: OperationContext, here: Destination, *warnings: str) -> Destination:
    secrets, sources = context.run.secrets, context.sources
    here = _masked(here, secrets)
    applied = History(sources.data_dir, sources.workspace).destinations()
    found = (*warnings, *since_last_apply(here, applied))
    return replace(here, warnings=tuple(map(secrets.mask_message, found)))


def _masked(destination: Destination, secrets: Secrets) -> Destination:
    checkout = destination.checkout
    return replace(
        destination,
        folder=destination.folder.encode(errors="replace").decode(),
        root=destination.root.encode(errors="replace").decode(),
        state=secrets.mask(destination.state),
        server=secrets.mask(destination.server),
        checkout=checkout and replace(checkout, branch=secrets.mask(checkout.branch)),
        providers=tuple(masked(place, secrets) for place in destination.providers),
    )
