"""Makes a root's providers ready to list objects. It takes no lock, and stores nothing."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from msgspec import Struct

from iac_core.addresses.providers import ProviderAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import error
from iac_core.evaluation.graph import Node
from iac_core.evaluation.scope import Scope
from iac_core.events import Phase
from iac_core.listing.calls import Caller
from iac_core.listing.explorer import listable_types
from iac_core.operations.configuration import environment_of
from iac_core.operations.context import OperationContext
from iac_core.operations.errors import NoConfiguration
from iac_core.operations.loaded_root import LoadedRoot, load_for_planning
from iac_core.planning.planner import PlanInputs, Planner
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.stamps import utc_now
from iac_core.stopping import Stop


class Ready(Struct, frozen=True):
    caller: Caller
    scope: Scope
    """`scope` has the root module's values, as far as they were needed."""


async def load_for_listing(context: OperationContext) -> LoadedRoot:
    with context.phase(Phase.LOAD):
        root = context.root_module()
        if root.module.is_empty and context.sources.additions is None:
            raise NoConfiguration
        manager = await context.state_manager(root)
        return await load_for_planning(context, root, manager, await context.read_state(manager))


def listing_providers(
    context: OperationContext, configuration: Configuration
) -> list[ProviderAddress]:
    """Returns the root module's provider configurations that can list any type."""
    blocks = configuration.root.provider_blocks
    elsewhere = {address.source for address in configuration.provider_blocks}
    implied = [(source, "") for source in configuration.requirements if source not in elsewhere]
    return [
        ProviderAddress(source, (), alias)
        for source, alias in sorted([*blocks, *implied], key=lambda each: each[1])
        if listable_types(context.providers.schemas[source])
    ]


def planner_for(
    context: OperationContext,
    loaded: LoadedRoot,
    providers: Iterable[ProviderAddress],
    mode: PlanMode,
) -> Planner:
    environment = environment_of(context, utc_now())
    inputs = PlanInputs(
        loaded.configuration, loaded.state, PlanOptions(mode), environment, providers=[*providers]
    )
    planner = Planner(inputs, context.run)
    context.run.raise_errors()
    return planner


@asynccontextmanager
async def ready_to_list(
    context: OperationContext, planner: Planner, needs: Iterable[Node], patience: float | None
) -> AsyncIterator[Ready]:
    """Evaluates `needs`, which include the providers. A stop ends the calls made in the block."""
    pool = context.providers
    pool.begin_walk(reuse=False)
    async with planner.evaluating(needs) as scope:
        refuse_if_stopped(context)
        caller = Caller(context.run, pool.schemas, pool.configured_instances(), patience)
        with context.stop.on(Stop.GRACEFUL, caller.give_up):
            yield Ready(caller, scope)


def refuse_if_stopped(context: OperationContext) -> None:
    if context.run.stopping:
        raise error("Listing was stopped", "Nothing was written.")
