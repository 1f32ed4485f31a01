"""What an apply leaves in the history: its outcome, the protected blocks, and Why's baseline."""

from iac_core.addresses.resources import Mode
from iac_core.explain.applied import applied_of
from iac_core.explain.baseline import Baseline, fingerprints
from iac_core.explain.definitions import DefinitionIndex
from iac_core.history.applied import AppliedFile
from iac_core.history.store import History
from iac_core.operations.context import OperationContext
from iac_core.operations.loaded_root import LoadedRoot
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.results import ApplyResult
from iac_core.state.model import State


def record_apply(
    context: OperationContext,
    history: History,
    applied: LoadedRoot,
    plan: Plan,
    result: ApplyResult,
) -> None:
    history.record(plan, result)
    history.set_protected(_protected(applied, history))
    options = plan.options
    is_partial = result.failed or options.targets or options.excludes or plan.deferred
    is_whole = options.mode is PlanMode.NORMAL and not is_partial
    earlier = None if is_whole else _earlier_fingerprints(history, plan)
    if is_whole or (earlier is not None and applied.state.objects):
        definitions = DefinitionIndex(
            applied.configuration, context.providers.schemas, plan.variables
        )
        history.set_baseline(applied.state, fingerprints(definitions, context.run.secrets, earlier))
        file = AppliedFile(history.applied_path)
        kept = (
            applied_of(applied.configuration, definitions, plan.variables, context.run.secrets)
            if is_whole
            else file.read(plan.prior_state or State())
        )
        if kept:
            file.write(applied.state, kept)


def _earlier_fingerprints(history: History, plan: Plan) -> dict[str, int] | None:
    """Gives None if there were objects already, and no telling what they were applied with."""
    before = plan.prior_state or State()
    if all(address.instance.resource.mode is not Mode.MANAGED for address in before.objects):
        return {}
    recorded = history.baseline(before)
    return recorded if Baseline(recorded).exists else None


def _protected(applied: LoadedRoot, history: History) -> set[str]:
    """A block that is gone keeps its record for as long as it has objects."""
    before, protected = history.protected(), set()
    for address in {address.instance.config for address in applied.state.objects}:
        block = applied.configuration.resource(address)
        if block.prevent_destroy is True if block else str(address) in before:
            protected.add(str(address))
    return protected
