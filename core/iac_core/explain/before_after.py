"""Evaluates the configuration twice: over the objects as stored, and as planned.

A value that differs between the two has been changed by a resource, not by an edit.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, Key, Mode, ModuleAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.expansion import Instances, expand
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.planned_objects import PlannedObjects, readable
from iac_core.evaluation.scope import Existing, InstanceScope, Scope, instance_scope
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_core.state.values import StoredValues
from iac_core.values.model import UNKNOWN, Null, Value


class ScopePair(Struct, frozen=True, eq=False):
    """Holds an expression's scope before and after the plan. It may not have existed before."""

    now: InstanceScope
    then: InstanceScope | None


class BeforeAfter:
    def __init__(
        self, plan: Plan, stored: State, evaluator: Callable[[Existing], Evaluator]
    ) -> None:
        self._planned = PlannedObjects(plan, plan.prior_state or stored)
        self._drift = {change.address.instance: change for change in plan.drift}
        self._stored = StoredValues(stored)
        self._instances: dict[tuple[Scope, ResourceNode], Instances] = {}
        self.module = cache(self._module)
        self.caller = cache(self._caller)
        self.instance = cache(self._instance)
        self.now, self.then = evaluator(self._planned.of), evaluator(self._before)
        self.now.visit_values()
        self.then.visit_values()

    def _before(self, node: ResourceNode, module: ModuleAddress) -> dict[Key, Value]:
        changes = self._planned.changes(node, module)
        if node.block.name.mode is not Mode.MANAGED:
            return readable(self._stored, node, module)
        values = {
            c.address.instance.key: self._drift.get(c.address.instance, c).before for c in changes
        }
        values = self._planned.of(node, module) | values
        return {key: value for key, value in values.items() if not isinstance(value, Null)}

    def objects(self, address: InstanceAddress) -> tuple[Value | None, Value | None]:
        """Returns an object as it was stored, and as it is planned."""
        scopes = (evaluator.scope_at.get(address.module) for evaluator in (self.then, self.now))
        then, now = ((s.objects(address.resource) or {}) if s else {} for s in scopes)
        return then.get(address.key), now.get(address.key)

    def _module(self, address: ModuleAddress) -> ScopePair | None:
        now, then = (evaluator.scope_at.get(address) for evaluator in (self.now, self.then))
        if now is None:
            return None
        return ScopePair(
            instance_scope(now, None, UNKNOWN),
            instance_scope(then, None, UNKNOWN) if then else None,
        )

    def _caller(self, module: ScopePair) -> ScopePair | None:
        now, then = module.now.scope.caller, module.then.scope.caller if module.then else None
        return ScopePair(now, then) if now else None

    def _instance(self, node: ResourceNode, address: InstanceAddress) -> ScopePair | None:
        module = self.module(address.module)
        if module is None:
            return None
        now = self._instance_scope(module.now.scope, node, address.key)
        return ScopePair(
            now, module.then and self._instance_scope(module.then.scope, node, address.key)
        )

    def _instance_scope(self, scope: Scope, node: ResourceNode, key: Key) -> InstanceScope:
        if (scope, node) not in self._instances:
            self._instances[scope, node] = {}
            with suppress(DiagnosticError):
                self._instances[scope, node] = expand(node.block.repetition, scope) or {}
        return instance_scope(scope, key, self._instances[scope, node].get(key, UNKNOWN))
