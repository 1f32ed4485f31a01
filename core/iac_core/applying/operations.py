"""Carries out one operation on one object, and records whatever comes of it."""

from typing import TypeAlias

from msgspec.structs import replace

from iac_core.addresses.resources import ObjectAddress
from iac_core.applying.attempt import Attempt
from iac_core.applying.plan_consistency import check_against_plan, check_planned_outputs
from iac_core.applying.provisioning import Provisioning, creation_provisioners
from iac_core.applying.recorder import Recorder
from iac_core.diagnostics import DiagnosticError, error
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import OrphanNode, ResourceNode
from iac_core.events import Operation
from iac_core.lifecycle import objects
from iac_core.lifecycle.apply_change import apply_change
from iac_core.lifecycle.gzip import keep_equivalent_gzip
from iac_core.lifecycle.plan_change import PlannedChange, plan_change, plan_delete
from iac_core.plans.model import Action, Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.state.model import StoredObject
from iac_core.values.marks import mark_paths
from iac_core.values.model import UNKNOWN, Value, null
from iac_core.values.parts import has_infinity
from iac_core.values.rebuild import without_marks

_Changes: TypeAlias = dict[ObjectAddress, StoredObject | None]


class ObjectOperations:
    def __init__(
        self, evaluator: Evaluator, recorder: Recorder, provisioning: Provisioning
    ) -> None:
        self._evaluator = evaluator
        self._recorder = recorder
        self._provisioning = provisioning
        self._objects = recorder.state.objects

    async def read(self, desired: DesiredInstance, approved: Change) -> Value | None:
        connection = desired.connect()
        desired.check_before()
        config = desired.config()
        try:
            value = await objects.read(connection, config)
            if approved.awaits_root:
                check_planned_outputs(approved, value)
        except DiagnosticError as failure:
            if not desired.node.block.check:
                raise
            desired.fail_check(failure.diagnostics)
            desired.publish(UNKNOWN)
            return None
        stored = objects.to_stored(connection, RemoteObject(value))
        self._recorder.note({connection.subject: stored})
        value = objects.with_marks(connection.schema.block, value, ())
        desired.publish(value)
        desired.check_after(value)
        return value

    async def build(self, attempt: Attempt, desired: DesiredInstance) -> Value:
        """Creates or updates, after planning again with the values that are now known."""
        connection, change = desired.connect(), attempt.change
        desired.check_before()
        prior = None
        if attempt.step.operation is Operation.UPDATE:
            stored = self._objects[change.address]
            identity = objects.stored_identity(connection, stored)
            before = mark_paths(without_marks(change.before), stored.sensitive_paths)
            prior = RemoteObject(before, stored.private, identity)
        # A saved plan may hold the bytes of another compressor.
        config = keep_equivalent_gzip(connection.schema.block, change.after, desired.config())
        # The disk works while the provider plans.
        self._recorder.foresee(connection.subject, "update" if prior else "create")
        try:
            decision = await plan_change(connection, prior, config, desired.ignored())
            check_against_plan(connection, change, decision, creating=prior is None)
        except DiagnosticError:
            await self._conclude(attempt, {})
            raise
        if prior and (decision.action is Action.NO_OP or decision.marks_only):
            value = decision.planned.value
            changes: _Changes = {}
            if decision.marks_only:
                changes[change.address] = objects.to_stored(
                    connection, replace(prior, value=value), self._like(desired, stored)
                )
            await self._conclude(attempt, changes)
        else:
            value = await self._perform(attempt, desired, connection, prior, decision)
        desired.publish(value)
        desired.check_after(value)
        return value

    async def _perform(
        self,
        attempt: Attempt,
        desired: DesiredInstance,
        connection: Connection,
        prior: RemoteObject | None,
        decision: PlannedChange,
    ) -> Value:
        recorder, address = self._recorder, connection.subject
        provisioners = [] if prior else creation_provisioners(desired.node)
        if has_infinity(decision.planned.value):
            await self._conclude(attempt, {})
            detail = f"{address} would hold one, which a state cannot store. It was left as it is."
            raise error("Object has an infinite number", detail, desired.node.range)
        await recorder.intend(address, "update" if prior else "create")
        attempt.reached_provider = True
        before = prior.value if prior else null(connection.schema.block.type)
        result = await apply_change(connection, before, decision.planned, decision.config)
        changes: _Changes = {}
        if result.object:
            desired.run.secrets.collect(result.object.value)
            unfinished = not prior and (result.failed or bool(provisioners))
            earlier = (
                self._objects[address] if prior else StoredObject(connection.provider_address, None)
            )
            like = replace(
                self._like(desired, earlier), create_before_destroy=attempt.step.creates_first
            )
            stored = objects.to_stored(connection, result.object, like)
            changes[address] = replace(stored, tainted=unfinished)
            attempt.took_effect = True
            if attempt.step.deposes:
                changes[attempt.step.deposes] = self._objects[address]
        elif prior:
            changes[address] = self._like(desired, self._objects[address])
        if result.failed or not provisioners:
            await self._conclude(attempt, changes, lost=result.lost)
        else:
            await recorder.record(changes)
        connection.report(result.diagnostics)
        assert result.object is not None
        value = result.object.value
        if provisioners:
            desired.publish(value)
            try:
                await self._provisioning.after_create(attempt.position, desired, value)
            except DiagnosticError:
                await self._conclude(attempt, {})
                raise
            await self._conclude(attempt, {address: stored})
        return value

    def _like(self, desired: DesiredInstance, earlier: StoredObject) -> StoredObject:
        """Gives the object the dependencies and the `destroy` that its block has now."""
        dependencies = self._evaluator.graph.dependencies(desired.node)
        return replace(
            earlier, dependencies=dependencies, skip_destroy=not desired.node.block.destroy
        )

    async def _conclude(self, attempt: Attempt, changes: _Changes, *, lost: bool = False) -> None:
        """If the provider was `lost`, the operation stays in flight for the next run to name."""
        attempt.release()
        await self._recorder.record(changes, None if lost else attempt.step.address)

    async def forget(self, attempt: Attempt) -> None:
        attempt.took_effect = True
        await self._conclude(attempt, {attempt.change.address: None})

    async def delete(self, attempt: Attempt) -> None:
        node, address, change = attempt.step.node, attempt.step.address, attempt.change
        assert address is not None and isinstance(node, ResourceNode | OrphanNode)
        connection = self._evaluator.providers.connect(node, address, change.provider)
        stored = self._objects[address]
        private, identity = change.private, objects.stored_identity(connection, stored)
        if address != change.address:
            private = await plan_delete(
                connection, RemoteObject(change.before, stored.private, identity)
            )
        await self._recorder.intend(address, "delete")
        if not stored.tainted and not address.deposed:
            try:
                await self._provisioning.before_delete(attempt.position, node, change)
            except DiagnosticError:
                await self._conclude(attempt, {})
                raise
        nothing = null(connection.schema.block.type)
        result = await apply_change(
            connection, change.before, RemoteObject(nothing, private, identity), nothing
        )
        changes: _Changes = {}
        if result.object:
            # OpenTofu clears the flag of whatever a failed delete hands back.
            changes[address] = objects.to_stored(
                connection, result.object, replace(stored, create_before_destroy=False)
            )
        elif not result.failed:
            changes[address] = None
            attempt.took_effect = True
        await self._conclude(attempt, changes, lost=result.lost)
        connection.report(result.diagnostics)
