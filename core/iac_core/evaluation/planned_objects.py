"""Gives expressions the objects as a finished plan has them."""

from collections import defaultdict
from collections.abc import Sequence

from iac_core.addresses.resources import Key, ModuleAddress, ResourceName
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.graph import ResourceNode
from iac_core.plans.model import Action, Change, Plan
from iac_core.state.model import State
from iac_core.state.values import StoredValues
from iac_core.values.model import Value


class PlannedObjects:
    def __init__(self, plan: Plan, refreshed: State) -> None:
        self._changes: dict[tuple[ModuleAddress, ResourceName], list[Change]] = defaultdict(list)
        for change in plan.changes:
            if not change.address.deposed:
                instance = change.address.instance
                self._changes[instance.module, instance.resource].append(change)
        self._refreshed = StoredValues(refreshed)

    def changes(self, node: ResourceNode, module: ModuleAddress) -> Sequence[Change]:
        return self._changes.get((module, node.block.name), ())

    def of(self, node: ResourceNode, module: ModuleAddress) -> dict[Key, Value]:
        """Returns a resource's planned instances, and the stored ones that have no change."""
        changes = self.changes(node, module)
        planned = {change.address.instance.key: change for change in changes}
        values = {}
        if any(
            a.instance.key not in planned
            for a in self._refreshed.addresses(module, node.block.name)
        ):
            values = readable(self._refreshed, node, module)
        values.update((key, change.after) for key, change in planned.items())
        gone = {key for key, c in planned.items() if c.action in (Action.DELETE, Action.FORGET)}
        return {key: value for key, value in values.items() if key not in gone}


def readable(values: StoredValues, node: ResourceNode, module: ModuleAddress) -> dict[Key, Value]:
    """Returns the stored instances, or none if an older schema wrote what today's cannot read."""
    try:
        return values.of(module, node.block.name, node.schema)
    except DiagnosticError:
        return {}
