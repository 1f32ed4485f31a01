"""A root with its configuration and its state, ready to be planned or applied."""

from msgspec import Struct

from iac_core.backends.state_manager import StateManager
from iac_core.config.tree import Configuration
from iac_core.operations.configuration import load_configuration
from iac_core.operations.context import OperationContext
from iac_core.operations.root_module import RootModule, check_variables
from iac_core.plans.model import PlanMode
from iac_core.state.model import State


class LoadedRoot(Struct, frozen=True):
    root: RootModule
    configuration: Configuration
    manager: StateManager
    state: State


async def load_for_planning(
    context: OperationContext,
    root: RootModule,
    manager: StateManager,
    state: State,
    mode: PlanMode = PlanMode.NORMAL,
) -> LoadedRoot:
    """A destroy needs only some variables, and only its graph can tell which."""
    configuration = await load_configuration(context, root, state)
    context.run.report(check_variables(root, () if mode is PlanMode.DESTROY else None))
    return LoadedRoot(root, configuration, manager, state)
