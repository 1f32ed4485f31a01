"""Rates how well a version of the configuration accounts for the state.

A state does not say which commit it was applied from. But where a plan finds a difference, that
commit gives the stored values and the stored instances, and today's configuration does not.
"""

from collections import defaultdict
from enum import IntEnum

from iac_core.addresses.resources import InstanceAddress, Key, Mode, ModuleAddress, ResourceName
from iac_core.diagnostics import DiagnosticError, Diagnostics
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.expansion import Instances, expand
from iac_core.evaluation.scope import instance_scope
from iac_core.explain.before_after import BeforeAfter
from iac_core.plans.model import Action, Change, Plan
from iac_core.plans.value_keys import changed_keys, is_equal, is_known, part
from iac_core.schema.decode import decode
from iac_core.state.model import State
from iac_core.values.json_strings import document_in
from iac_core.values.model import NULL, MappingValue, Null, SequenceValue, SetValue, Value
from iac_core.values.parts import is_blank
from iac_core.values.rebuild import without_marks

_MOST_OBJECTS = 200
"""So many of a plan's changed objects are compared. More would seldom choose another commit."""


class _Fit(IntEnum):
    NO = 0
    MAYBE = 1
    """The argument is not set, so the stored value may be the provider's default."""
    YES = 2


class StateFit:
    def __init__(self, plan: Plan, stored: State, before_after: BeforeAfter) -> None:
        managed = [a.instance for a in stored.objects if _is_managed(a.instance) and not a.deposed]
        self._blocks = {address.config for address in managed}
        keys: dict[tuple[ModuleAddress, ResourceName], set[Key]] = defaultdict(set)
        for address in managed:
            keys[address.module, address.resource].add(address.key)
        changes = [c for c in plan.changes if _tells(c)][:_MOST_OBJECTS]
        places = (change.address.instance for change in changes)
        self._keys = {(a.module, a.resource): keys[a.module, a.resource] for a in places}
        self._outputs = [each for each in plan.outputs if each.action is not Action.NO_OP]
        today = _Desired(before_after.then)
        self._arguments: dict[InstanceAddress, dict[str, Value]] = {}
        for change in changes:
            address = change.address.instance
            was, asked = before_after.objects(address)[0], today.arguments(address)
            if (
                was is not None
                and asked is not None
                and address.key in keys[address.module, address.resource]
            ):
                self._arguments[address] = _edited(change, without_marks(was), asked, today)

    def misfit(self, evaluator: Evaluator) -> int:
        """Gives 0 for a configuration that accounts for all, and more the less it accounts for."""
        desired, declared = _Desired(evaluator), evaluator.graph.resources
        holds = [block in declared for block in self._blocks]
        for place, keys in self._keys.items():
            instances = desired.instances(*place)
            holds.append(instances is not None and instances.keys() == keys)
        for output in self._outputs:
            value = evaluator.root.outputs.get(output.name)
            holds.append(is_equal(value, output.before))
        fits = [_Fit.YES if each else _Fit.NO for each in holds]
        for address, stored in self._arguments.items():
            asked = desired.arguments(address) if stored else None
            fits += [_fit(part(asked, (name,)), value) for name, value in stored.items()]
        return sum(_Fit.YES - each for each in fits)


class _Desired:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._instances: dict[tuple[ModuleAddress, ResourceName], Instances | None] = {}

    def instances(self, module: ModuleAddress, name: ResourceName) -> Instances | None:
        if (module, name) not in self._instances:
            scope = self._evaluator.scope_at.get(module)
            block = scope.module.module.resources.get(name) if scope else None
            try:
                found = expand(block.repetition, scope) if scope and block else {}
            except DiagnosticError:
                found = None
            self._instances[module, name] = found
        return self._instances[module, name]

    def arguments(self, address: InstanceAddress) -> Value | None:
        instances = self.instances(address.module, address.resource) or {}
        node = self._evaluator.graph.resources.get(address.config)
        if address.key not in instances or node is None:
            return None
        module = self._evaluator.scope_at[address.module]
        scope = instance_scope(module, address.key, instances[address.key])
        return without_marks(decode(node.block.body, node.schema.block, scope, Diagnostics()))

    def is_computed(self, address: InstanceAddress, name: str) -> bool:
        schema = self._evaluator.graph.resources[address.config].schema.block
        return name in schema.attributes and schema.attributes[name].computed


def _is_managed(address: InstanceAddress) -> bool:
    return address.resource.mode is Mode.MANAGED


def _tells(change: Change) -> bool:
    arrives = change.importing or change.moved_from or change.address.deposed
    return (
        change.action is not Action.NO_OP and not arrives and _is_managed(change.address.instance)
    )


def _edited(change: Change, stored: Value, asked: Value, today: _Desired) -> dict[str, Value]:
    """Returns the stored values of the changing arguments that today's configuration differs in."""
    found = {}
    for name in {str(keys[0]) for keys in changed_keys(change) if keys}:
        was, now = part(stored, (name,)), part(asked, (name,))
        is_left_open = is_blank(now) and (
            today.is_computed(change.address.instance, name)
            or not is_known(part(change.after, (name,)))
        )
        if not is_left_open and is_known(now) and _fit(now, was) is not _Fit.YES:
            found[name] = NULL if was is None else was
    return found


def _fit(asked: Value | None, stored: Value | None) -> _Fit:
    if asked is None:
        return _Fit.NO
    if is_blank(asked):
        return _Fit.YES if is_blank(stored) else _Fit.MAYBE if isinstance(asked, Null) else _Fit.NO
    return _Fit.YES if stored is not None and _gives(asked, stored) else _Fit.NO


def _gives(asked: Value, stored: Value) -> bool:
    """Inside a block, a provider fills in what is not set, and it may spell JSON its own way."""
    if isinstance(asked, Null) or (is_blank(asked) and is_blank(stored)):
        return True
    if isinstance(asked, MappingValue) and isinstance(stored, MappingValue):
        old = stored.items
        return asked.items.keys() == old.keys() and all(
            _gives(item, old[key]) for key, item in asked.items.items()
        )
    if isinstance(asked, SequenceValue) and isinstance(stored, SequenceValue):
        if len(asked.items) != len(stored.items):
            return False
        if all(map(_gives, asked.items, stored.items)):
            return True
        return isinstance(asked, SetValue) and all(
            any(_gives(item, other) for other in stored.items) for item in asked.items
        )
    if is_equal(asked, stored):
        return True
    document = document_in(asked)
    return document is not None and is_equal(document, document_in(stored))
