"""Plans a resource: each instance that is desired, and each object that is left over."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from typing import TypeAlias

from iac_core.addresses.resources import (
    ConfigAddress,
    InstanceAddress,
    Key,
    Mode,
    ModuleAddress,
    ModulePath,
    ObjectAddress,
    ResourceName,
)
from iac_core.config.blocks import Import
from iac_core.config.imports import imported_block
from iac_core.diagnostics import Code, DiagnosticError, error
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode, is_action
from iac_core.evaluation.imports import ImportRequest, requests
from iac_core.evaluation.walk import in_slots
from iac_core.events import ObjectsFound, Operation, Status
from iac_core.planning.context import PlanContext
from iac_core.planning.data_sources import plan_data, plan_ephemeral
from iac_core.planning.managed import plan_managed
from iac_core.planning.orphans import plan_destroy, plan_orphan, refresh_stored
from iac_core.plans.model import PlanMode
from iac_core.state.objects import decode_object
from iac_core.values.model import Unknown

_ObjectWork: TypeAlias = tuple[ObjectAddress, Callable[[], Awaitable[None]]]


async def _run_each(
    context: PlanContext, position: int, node: Node, items: Sequence[_ObjectWork]
) -> Status:
    run = context.run

    async def attempt(item: _ObjectWork) -> bool:
        (address, work), status = item, Status.DONE
        run.announce(position, address, Operation.PLAN, Status.RUNNING)
        try:
            await work()
        except DiagnosticError as failure:
            status = context.evaluator.fail(node, failure, address)
        run.announce(position, address, Operation.PLAN, status)
        return status is Status.DONE

    run.sink(ObjectsFound(position, [address for address, _ in items]))
    return await in_slots(run, items, attempt, lambda item: context.builder.take_turn(item[0]))


async def destroy_resource(
    context: PlanContext,
    to_destroy: Collection[ObjectAddress],
    position: int,
    node: ResourceNode | OrphanNode,
) -> Status:
    addresses = [
        address for address in context.builder.stored(node.address) if address in to_destroy
    ]
    items: list[_ObjectWork] = [
        (a, partial(plan_destroy, context, position, node, a)) for a in addresses
    ]
    return await _run_each(context, position, node, items)


async def refresh_resource(context: PlanContext, position: int, node: ResourceNode) -> Status:
    """Refreshes and publishes the stored objects of a block that cannot be evaluated."""
    for scope in context.evaluator.scopes(node.module.path):
        scope.start_resource(node.address.resource)
    stored = context.builder.stored(node.address)
    included = [a for a in stored if context.selection.includes(node, a.instance)]
    items: list[_ObjectWork] = [
        (a, partial(refresh_stored, context, position, node, a)) for a in included
    ]
    status = await _run_each(context, position, node, items)
    for address in context.builder.stored(node.address):
        _publish_stored(context, node, address)
    return status


def _publish_stored(context: PlanContext, node: ResourceNode, address: ObjectAddress) -> None:
    instance = address.instance
    if not address.deposed and (scope := context.evaluator.scope_at.get(instance.module)):
        value = decode_object(context.builder.state.objects[address], node.schema.block)
        context.run.secrets.collect(value)
        scope.set_object(instance.resource, instance.key, value)


class ResourcePlanner:
    def __init__(self, context: PlanContext, command_imports: Sequence[ImportRequest] = ()) -> None:
        """`command_imports` come from the `import` command, and have no block."""
        self._context = context
        self._command_imports = command_imports
        self._imports: dict[ConfigAddress, list[Import]] = defaultdict(list)
        if context.options.mode is PlanMode.NORMAL:
            for block in context.graph.configuration.root.module.imports:
                self._imports[imported_block(block)].append(block)
        self._keys: dict[tuple[ModuleAddress, ResourceName], list[Key]] = {}
        self.unfinished: set[Node] = set()
        """In an import, these blocks declare an instance that has no object yet."""

    def module_instances(self, path: ModulePath) -> Sequence[ModuleAddress]:
        return [scope.address for scope in self._context.evaluator.scopes(path)]

    def resource_keys(self, module: ModuleAddress, name: ResourceName) -> Sequence[Key] | None:
        return self._keys.get((module, name))

    def instances(self) -> list[InstanceAddress]:
        """Lists the instances that the walked blocks declare, even those left unplanned."""
        return [InstanceAddress(*block, key) for block, keys in self._keys.items() for key in keys]

    async def __call__(
        self,
        position: int,
        node: ResourceNode | OrphanNode,
        desired: Sequence[DesiredInstance] | None,
    ) -> Status:
        if desired is None:
            return Status.DONE
        context, selection = self._context, self._context.selection
        if isinstance(node, ResourceNode) and (node.triggers or is_action(node)):
            context.instances.update((each.address, each) for each in desired)
        if is_action(node):
            # A partial plan may leave out what the instances that it does not invoke refer to.
            for each in () if selection.is_partial else desired:
                each.config()
            return Status.DONE
        wanted = {each.address for each in desired}
        for each in desired:
            self._keys.setdefault((each.address.module, each.address.resource), []).append(
                each.address.key
            )
        items: list[_ObjectWork] = []
        if isinstance(node, ResourceNode):
            items = self._desired_work(position, node, desired, wanted)
        for address in context.builder.stored(node.address):
            instance = address.instance
            included = selection.includes(node, instance)
            if address.deposed:
                included = included and selection.targets(instance)
            if included and (address.deposed or instance not in wanted):
                items.append((address, partial(plan_orphan, context, position, node, address)))
        status = await _run_each(context, position, node, items)
        if node in context.deferrals.nodes:
            context.evaluator.hide(node)
        elif isinstance(node, ResourceNode) and (selection.is_partial or not context.plans_changes):
            self._publish_untouched(node, wanted)
        if self._command_imports and isinstance(node, ResourceNode):
            self._hide_unmade(node)
            if any(ObjectAddress(each) not in context.builder.state.objects for each in wanted):
                self.unfinished.add(node)
        return status

    def _hide_unmade(self, node: ResourceNode) -> None:
        """Makes a resource with no objects unknown in an import, so any key may be read."""
        name, repetition = node.address.resource, node.block.repetition
        for scope in self._context.evaluator.scopes(node.module.path):
            if scope.objects(name):
                continue
            if repetition and repetition.kind != "enabled":
                scope.start_resource(name, known=False)
            else:
                scope.set_object(name, None, Unknown(node.schema.block.type))

    def _publish_untouched(self, node: ResourceNode, wanted: Collection[InstanceAddress]) -> None:
        """Expressions see the stored objects that this plan neither changes nor deletes."""
        context = self._context
        for address in context.builder.stored(node.address):
            instance = address.instance
            planned = context.plans_changes or instance in wanted
            if not (planned and context.selection.includes(node, instance)):
                _publish_stored(context, node, address)

    def _desired_work(
        self,
        position: int,
        node: ResourceNode,
        desired: Sequence[DesiredInstance],
        wanted: Collection[InstanceAddress],
    ) -> list[_ObjectWork]:
        context, mode = self._context, node.address.resource.mode
        imports = self._requests(node, wanted)
        included = [each for each in desired if context.selection.includes(node, each.address)]
        context.builder.occupy(each.address for each in included)
        items: list[_ObjectWork] = []
        for each in included:
            address = ObjectAddress(each.address)
            if mode is Mode.MANAGED:
                request = imports.get(each.address)
                if request in self._command_imports:
                    self._check_settled(each)
                items.append((address, partial(plan_managed, context, position, each, request)))
            else:
                plan = plan_data if mode is Mode.DATA else plan_ephemeral
                items.append((address, partial(plan, context, position, each)))
        return items

    def _requests(
        self, node: ResourceNode, wanted: Collection[InstanceAddress]
    ) -> dict[InstanceAddress, ImportRequest]:
        evaluator = self._context.evaluator
        found = {r.address: r for r in self._command_imports if r.address.config == node.address}
        if blocks := self._imports.get(node.address):
            schemas = evaluator.providers.host.schemas[node.binding.address.source]
            found |= requests(
                blocks, evaluator.root, schemas.identities.get(node.address.resource.type)
            )
        for request in found.values():
            if request.address not in wanted:
                raise error(
                    "Import target does not exist",
                    f"The configuration has no instance {request.address} to import into. Check "
                    "its keys against the count or for_each that it falls under.",
                    request.range or node.range,
                    Code.NO_IMPORT_TARGET,
                )
        return found

    def _check_settled(self, desired: DesiredInstance) -> None:
        """Refuses a provider with unknown settings, which might look in the wrong place."""
        provider = desired.provider()
        if provider in self._context.evaluator.providers.unsettled:
            raise error(
                "Provider configuration is not known",
                f"{provider} depends on something that does not exist yet. Apply or import that "
                f"first, then import {desired.address}.",
                desired.node.range,
            )
