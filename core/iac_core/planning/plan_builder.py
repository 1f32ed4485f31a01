"""Holds what a plan has found so far: the refreshed state, the drift and the changes."""

from asyncio import Future
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import (
    ConfigAddress,
    InstanceAddress,
    Mode,
    ModuleAddress,
    ObjectAddress,
)
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.run_context import RunContext
from iac_core.events import Operation, Status
from iac_core.lifecycle import objects
from iac_core.plans.model import Action, Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import Provider, ProviderDiagnostics, RemoteObject
from iac_core.state.model import State, StoredObject
from iac_core.state.objects import decode_object
from iac_core.values.model import Value, null, same


class EarlyRead(Struct, frozen=True):
    """Holds a refresh that was made before the object's turn."""

    provider: Provider
    before: RemoteObject
    after: RemoteObject | None
    warnings: ProviderDiagnostics


class WatchedChanges(Struct, frozen=True):
    """Holds what `replace_triggered_by` asks of the changes of the instances that it names."""

    is_planned: bool
    altered: Change | None
    """The first update or replacement."""
    recreated: InstanceAddress | None
    """The first instance that is created in place of one that is gone."""


class PlanBuilder:
    def __init__(
        self, run: RunContext, state: State, origins: Mapping[InstanceAddress, InstanceAddress]
    ) -> None:
        """`state` has had its moves, and becomes the plan's prior state."""
        self.run = run
        self.state = state
        self.origins = origins
        self.changes: dict[ObjectAddress, Change] = {}
        self.drift: dict[ObjectAddress, Change] = {}
        self._stored: dict[ConfigAddress, list[ObjectAddress]] = defaultdict(list)
        for address in state.objects:
            self._stored[address.instance.config].append(address)
        self.changing: set[ConfigAddress] = set()
        """This plan changes the objects of these managed resources."""
        self.early_reads: dict[ObjectAddress, Future[EarlyRead | None] | None] = {}
        """An object has None here if its turn came first."""
        self._current: dict[ObjectAddress, RemoteObject] = {}
        self._planned: dict[ConfigAddress, dict[ModuleAddress, list[Change]]] = defaultdict(dict)
        self.watched_blocks: dict[tuple[ConfigAddress, ModuleAddress], WatchedChanges] = {}
        """Any number of instances may watch a whole block, whose changes are summed up once."""
        self._pending: dict[ConfigAddress, dict[ModuleAddress, InstanceAddress]] = defaultdict(dict)

    def stored(self, resource: ConfigAddress) -> list[ObjectAddress]:
        return [a for a in self._stored.get(resource, ()) if a in self.state.objects]

    def add(self, change: Change) -> None:
        instance = change.address.instance
        if origin := self.origins.get(instance):
            change = replace(change, moved_from=origin)
        self.changes[change.address] = change
        if change.address.deposed:
            return
        self._planned[instance.config].setdefault(instance.module, []).append(change)
        if self.watched_blocks:
            self.watched_blocks.pop((instance.config, instance.module), None)
        if change.action is not Action.NO_OP:
            self.expect(instance)
            if instance.resource.mode is Mode.MANAGED:
                self.changing.add(instance.config)

    def expect(self, instance: InstanceAddress) -> None:
        """Notes that something will be done to the instance at apply."""
        self._pending[instance.config].setdefault(instance.module, instance)

    def planned(self, resource: ConfigAddress, module: ModuleAddress) -> Sequence[Change]:
        return self._planned[resource].get(module, ())

    def pending(self, resource: ConfigAddress, seen_from: ModuleAddress) -> InstanceAddress | None:
        """Returns an instance that awaits the apply, outside this module's other instances."""
        by_module = self._pending[resource]
        if resource.path == seen_from.path:
            return by_module.get(seen_from)
        return next(iter(by_module.values()), None)

    def withdraw(
        self, blocks: Mapping[ConfigAddress, Mapping[ObjectAddress, StoredObject]]
    ) -> dict[ObjectAddress, Change]:
        """Gives the blocks back the objects that they had, and takes out their changes."""
        objects = self.state.objects
        for address in [a for a in objects if a.instance.config in blocks]:
            del objects[address]
        for block, stored in blocks.items():
            objects.update(stored)
            self._planned.pop(block, None)
        self.drift = {a: c for a, c in self.drift.items() if a.instance.config not in blocks}
        self.changing -= blocks.keys()
        self.watched_blocks.clear()
        taken = [address for address in self.changes if address.instance.config in blocks]
        return {address: self.changes.pop(address) for address in taken}

    def forget_changes(self) -> None:
        self.changes.clear()
        self._planned.clear()
        self.watched_blocks.clear()
        self._pending.clear()

    def keep(self, connection: Connection, current: RemoteObject) -> None:
        address = connection.subject
        self.run.secrets.collect(current.value)
        self._current[address] = current
        stored = self.state.objects.get(address)
        self.state.objects[address] = objects.to_stored(connection, current, stored)

    def occupy(self, instances: Iterable[InstanceAddress]) -> None:
        """Stops listing as empty the resources that are to have instances."""
        if self.state.empty_resources:
            taken = {replace(instance, key=None) for instance in instances}
            self.state.empty_resources = {
                a: p for a, p in self.state.empty_resources.items() if a not in taken
            }

    def drop(self, address: ObjectAddress) -> None:
        self.state.objects.pop(address, None)

    def take_turn(self, address: ObjectAddress) -> Future[EarlyRead | None] | None:
        """Returns the object's early refresh, if one has started. None will start from now on."""
        return self.early_reads.setdefault(address, None)

    async def upgraded(self, connection: Connection) -> RemoteObject:
        stored = self.state.objects[connection.subject]
        before = await objects.upgrade_stored(connection, stored, self._stored_type(connection))
        self.run.secrets.collect(before.value)
        return before

    def _stored_type(self, connection: Connection) -> str:
        origin = self.origins.get(connection.subject.instance)
        return origin.resource.type if origin else connection.type

    def _early_read(self, connection: Connection) -> EarlyRead | None:
        """The configuration may give an object another instance of its provider than it had."""
        started = self.early_reads.get(connection.subject)
        read = started.result() if started else None
        return read if read and read.provider is connection.provider else None

    async def current(
        self, position: int, connection: Connection, *, refresh: bool
    ) -> RemoteObject | None:
        """Returns the stored object, upgraded and perhaps refreshed, or None if it is gone."""
        address = connection.subject
        if address not in self.state.objects:
            return None
        if address in self._current:
            return self._current[address]
        if early := self._early_read(connection):
            connection.report(early.warnings)
        before = early.before if early else await self.upgraded(connection)
        after: RemoteObject | None = before
        if refresh:
            shown = objects.with_marks(connection.schema.block, before.value, ())
            self.run.secrets.collect(shown)
            self.run.announce(position, address, Operation.REFRESH, Status.RUNNING, shown)
            after = early.after if early else await objects.refresh(connection, before)
            left = shown if after else None
            self.run.announce(position, address, Operation.REFRESH, Status.DONE, left)
        if after is None:
            self.drop(address)
        else:
            self.keep(connection, after)
        if not address.deposed and self._stored_type(connection) == connection.type:
            self._note_drift(connection, before, after, self.origins.get(address.instance))
        return after

    def note_unvisited_moves(self, resources: Mapping[ConfigAddress, ResourceNode]) -> None:
        """Lists the moves of unrefreshed objects, since a refresh-only plan stores them."""
        for instance, origin in self.origins.items():
            address, node = ObjectAddress(instance), resources.get(instance.config)
            stored = self.state.objects.get(address)
            if node is None or stored is None or address in self._current:
                continue
            # An object of an earlier schema cannot be read until its provider has upgraded it.
            value: Value = null(node.schema.block.type)
            with suppress(DiagnosticError):
                value = decode_object(stored, node.schema.block)
            self.drift[address] = Change(
                address, stored.provider, Action.NO_OP, value, value, moved_from=origin
            )

    def _note_drift(
        self,
        connection: Connection,
        before: RemoteObject,
        after: RemoteObject | None,
        origin: InstanceAddress | None,
    ) -> None:
        block = connection.schema.block
        if after is None:
            action = Action.DELETE
        else:
            action = Action.NO_OP if same(before.value, after.value) else Action.UPDATE
        if action is not Action.NO_OP or origin:
            self.drift[connection.subject] = Change(
                connection.subject,
                connection.provider_address,
                action,
                objects.with_marks(block, before.value, ()),
                after.value if after else null(block.type),
                moved_from=origin,
                schema_version=connection.schema.version,
            )
