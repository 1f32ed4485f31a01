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
from iac_core.evaluation.graph import Node, OrphanNode, ResourceNode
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

_Job: TypeAlias = tuple[ObjectAddress, Callable[[], Awaitable[None]]]


async def _do(session: PlanContext, position: int, node: Node, jobs: Sequence[_Job]) -> Status:
    run = session.run

    async def attempt(job: _Job) -> bool:
        (address, work), status = job, Status.DONE
        run.announce(position, address, Operation.PLAN, Status.RUNNING)
        try:
            await work()
        except DiagnosticError as failure:
            status = session.evaluator.fail(node, failure, address)
        run.announce(position, address, Operation.PLAN, status)
        return status is Status.DONE

    run.sink(ObjectsFound(position, [address for address, _ in jobs]))
    return await in_slots(run, jobs, attempt)


async def destroy_resource(
    session: PlanContext,
    to_destroy: Collection[ObjectAddress],
    position: int,
    node: ResourceNode | OrphanNode,
) -> Status:
    addresses = [
        address for address in session.builder.stored(node.address) if address in to_destroy
    ]
    jobs: list[_Job] = [(a, partial(plan_destroy, session, position, node, a)) for a in addresses]
    return await _do(session, position, node, jobs)


async def refresh_resource(session: PlanContext, position: int, node: ResourceNode) -> Status:
    """Refreshes and publishes the stored objects of a block that cannot be evaluated."""
    for scope in session.evaluator.scopes(node.module.path):
        scope.start_resource(node.address.resource)
    stored = session.builder.stored(node.address)
    included = [a for a in stored if session.selection.includes(node, a.instance)]
    jobs: list[_Job] = [(a, partial(refresh_stored, session, position, node, a)) for a in included]
    status = await _do(session, position, node, jobs)
    for address in session.builder.stored(node.address):
        _publish_stored(session, node, address)
    return status


def _publish_stored(session: PlanContext, node: ResourceNode, address: ObjectAddress) -> None:
    instance = address.instance
    if not address.deposed and (scope := session.evaluator.scope_at.get(instance.module)):
        value = decode_object(session.builder.state.objects[address], node.schema.block)
        session.run.secrets.collect(value)
        scope.set_object(instance.resource, instance.key, value)


class ResourcePlanner:
    def __init__(self, session: PlanContext, commanded: Sequence[ImportRequest] = ()) -> None:
        """`command_imports` come from the `import` command, and have no block."""
        self._session = session
        self._commanded = commanded
        self._imports: dict[ConfigAddress, list[Import]] = defaultdict(list)
        if session.options.mode is PlanMode.NORMAL:
            for block in session.graph.configuration.root.module.imports:
                self._imports[imported_block(block)].append(block)
        self._keys: dict[tuple[ModuleAddress, ResourceName], list[Key]] = {}
        self.unfinished: set[Node] = set()
        """In an import, these blocks declare an instance that has no object yet."""

    def module_instances(self, path: ModulePath) -> Sequence[ModuleAddress]:
        return [scope.address for scope in self._session.evaluator.scopes(path)]

    def resource_keys(self, module: ModuleAddress, name: ResourceName) -> Sequence[Key] | None:
        return self._keys.get((module, name))

    def instances(self) -> list[InstanceAddress]:
        """Returns all instances that the walked blocks declare, even those that the plan leaves
        out."""
        return [InstanceAddress(*block, key) for block, keys in self._keys.items() for key in keys]

    async def __call__(
        self,
        position: int,
        node: ResourceNode | OrphanNode,
        desired: Sequence[DesiredInstance] | None,
    ) -> Status:
        if desired is None:
            return Status.DONE
        session, selection = self._session, self._session.selection
        wanted = {each.address for each in desired}
        for each in desired:
            self._keys.setdefault((each.address.module, each.address.resource), []).append(
                each.address.key
            )
        jobs: list[_Job] = []
        if isinstance(node, ResourceNode):
            jobs = self._wanted_jobs(position, node, desired, wanted)
        for address in session.builder.stored(node.address):
            instance = address.instance
            included = selection.includes(node, instance)
            if address.deposed:
                included = included and selection.targets(instance)
            if included and (address.deposed or instance not in wanted):
                jobs.append((address, partial(plan_orphan, session, position, node, address)))
        status = await _do(session, position, node, jobs)
        if node in session.deferrals.nodes:
            session.evaluator.hide(node)
        elif isinstance(node, ResourceNode) and (selection.is_partial or not session.plans_changes):
            self._publish_untouched(node, wanted)
        if self._commanded and isinstance(node, ResourceNode):
            self._hide_unmade(node)
            if any(ObjectAddress(each) not in session.builder.state.objects for each in wanted):
                self.unfinished.add(node)
        return status

    def _hide_unmade(self, node: ResourceNode) -> None:
        """Makes a resource with no objects unknown during an import, so any key of it may be
        read."""
        name, repetition = node.address.resource, node.block.repetition
        for scope in self._session.evaluator.scopes(node.module.path):
            if scope.objects(name):
                continue
            if repetition and repetition.kind != "enabled":
                scope.start_resource(name, known=False)
            else:
                scope.set_object(name, None, Unknown(node.schema.block.type))

    def _publish_untouched(self, node: ResourceNode, wanted: Collection[InstanceAddress]) -> None:
        """Expressions see the stored objects that this plan neither changes nor deletes."""
        session = self._session
        for address in session.builder.stored(node.address):
            instance = address.instance
            planned = session.plans_changes or instance in wanted
            if not (planned and session.selection.includes(node, instance)):
                _publish_stored(session, node, address)

    def _wanted_jobs(
        self,
        position: int,
        node: ResourceNode,
        desired: Sequence[DesiredInstance],
        wanted: Collection[InstanceAddress],
    ) -> list[_Job]:
        session, mode = self._session, node.address.resource.mode
        imports = self._requests(node, wanted)
        included = [each for each in desired if session.selection.includes(node, each.address)]
        session.builder.occupy(each.address for each in included)
        jobs: list[_Job] = []
        for each in included:
            address = ObjectAddress(each.address)
            if mode is Mode.MANAGED:
                request = imports.get(each.address)
                if request in self._commanded:
                    self._check_settled(each)
                jobs.append((address, partial(plan_managed, session, position, each, request)))
            else:
                plan = plan_data if mode is Mode.DATA else plan_ephemeral
                jobs.append((address, partial(plan, session, position, each)))
        return jobs

    def _requests(
        self, node: ResourceNode, wanted: Collection[InstanceAddress]
    ) -> dict[InstanceAddress, ImportRequest]:
        evaluator = self._session.evaluator
        found = {r.address: r for r in self._commanded if r.address.config == node.address}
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
        if provider in self._session.evaluator.providers.unsettled:
            raise error(
                "Provider configuration is not known",
                f"{provider} depends on something that does not exist yet. Apply or import that "
                f"first, then import {desired.address}.",
                desired.node.range,
            )
