"""The `import` command, which writes one object into the state without a review."""

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.config.tree import Configuration
from iac_core.diagnostics import Diagnostic, DiagnosticError, Diagnostics, error
from iac_core.evaluation.imports import ImportRequest
from iac_core.evaluation.schemas import resource_schema
from iac_core.lifecycle.outputs import store_output
from iac_core.operations.context import OperationContext
from iac_core.operations.loaded_root import LoadedRoot, load_for_planning
from iac_core.operations.planning_pass import plan_once
from iac_core.operations.policy_enforcement import require_permission
from iac_core.operations.related import note_related
from iac_core.plans.model import Action, Change, Importing, Plan, PlanMode, PlanOptions
from iac_core.refactoring.moves import apply_moves
from iac_core.state.journal.recovery import after_importing
from iac_core.state.model import State
from iac_core.state.objects import decode_object

_Moves = dict[InstanceAddress, InstanceAddress]


async def import_object(
    context: OperationContext, address: InstanceAddress, id: str
) -> tuple[Diagnostic, ...]:
    """Stores the object, together with the data sources and the outputs."""
    root, imported = context.root_module(), ObjectAddress(address)
    manager = await context.state_manager(root)
    async with context.locked(manager, "import"):
        loaded = await load_for_planning(context, root, manager, await context.read_state(manager))
        state = await _with_object(context, loaded, ImportRequest(address, id))
        await context.writing(lambda: manager.write(state))
        manager.journal.settle(imported)
    context.run.raise_errors()
    await note_related(context, [imported], state, root.module)
    return after_importing([imported], context.run.diagnostics)


async def _with_object(
    context: OperationContext, loaded: LoadedRoot, request: ImportRequest
) -> State:
    configuration, state, address = loaded.configuration, loaded.state.copy(), request.address
    pending = _pending_moves(configuration, state)
    _check_request(loaded, request, pending)
    options = PlanOptions(PlanMode.REFRESH_ONLY, refresh=False, strict_moves=True)
    context.providers.begin_walk(reuse=False)
    plan = (await plan_once(context, loaded, options, [request])).plan
    if context.run.failed or plan.prior_state is None:
        raise DiagnosticError(*context.run.diagnostics)
    await require_permission(context, _as_import(context, plan, plan.prior_state, request))
    for found, stored in plan.prior_state.objects.items():
        # A data source stored at its new address would stand in the way of its module's move.
        is_data = found.instance.resource.mode is Mode.DATA
        if found == ObjectAddress(address) or (is_data and not pending):
            state.objects[found] = stored
    still_pending = _pending_moves(configuration, state) if pending else {}
    if blocked := set(pending.values()) - set(still_pending.values()):
        raise error(
            "Import would block a move",
            f"With {address} in the state, {min(blocked, key=InstanceAddress.order)} could no "
            "longer move. Apply the move first, or use an import block, which is planned with it.",
        )
    blocks = configuration.root.module.outputs
    for output in plan.outputs:
        if output.name in blocks:
            store_output(state, blocks[output.name], output.after)
    return state


def _as_import(context: OperationContext, plan: Plan, state: State, request: ImportRequest) -> Plan:
    """A policy sees the command as it would see an import block that changes nothing."""
    address, changes = ObjectAddress(request.address), list[Change]()
    if stored := state.objects.get(address):
        source, name = stored.provider.source, request.address.resource
        schema = resource_schema(context.providers.schemas, source, name, None)
        value, importing = decode_object(stored, schema.block), Importing(request.id)
        change = Change(address, stored.provider, Action.NO_OP, value, value, importing=importing)
        changes.append(replace(change, schema_version=stored.schema_version))
    return replace(plan, options=PlanOptions(refresh=False), changes=tuple(changes))


def _check_request(loaded: LoadedRoot, request: ImportRequest, pending: _Moves) -> None:
    address = request.address
    is_declared = loaded.configuration.resource(address.config) is not None
    if address.resource.mode is not Mode.MANAGED or not is_declared:
        detail = f"The configuration has no resource {address}. Add its block, then import it."
        raise error("Import target does not exist", detail)
    if ObjectAddress(address) in loaded.state.objects:
        detail = f"The state has {address} already. To import another, first `state rm` that one."
        raise error("Resource is already managed", detail)
    if origin := pending.get(address):
        detail = f"The state has {origin}, which the next apply moves to {address}."
        raise error("Resource is already managed", detail)
    if not request.id:
        raise error("Invalid import id", "The id cannot be empty.")


def _pending_moves(configuration: Configuration, state: State) -> _Moves:
    return apply_moves(configuration, state.copy(), Diagnostics())
