"""Previews what is known of a deferred block's changes. A preview is never applied."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from iac_core.addresses.resources import UNKNOWN_KEY, Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import unknown_instance, unknown_key
from iac_core.evaluation.expansion import expand
from iac_core.evaluation.graph import ResourceNode
from iac_core.evaluation.scope import instance_scope
from iac_core.lifecycle import objects
from iac_core.lifecycle.plan_change import plan_change
from iac_core.lifecycle.proposed_state import planned_read, proposed_new
from iac_core.planning.context import PlanContext
from iac_core.planning.protection import replacement
from iac_core.plans.model import Action, Change
from iac_core.schema.marks import null_write_only
from iac_core.state.model import StoredObject
from iac_core.state.objects import decode_object
from iac_core.values.marks import marked_paths
from iac_core.values.model import Unknown, Value, null, same
from iac_core.values.rebuild import without_marks


def instances_of(context: PlanContext, node: ResourceNode) -> Iterator[DesiredInstance]:
    """Where the keys are unknown, one instance with an unknown key stands for them all."""
    evaluator, repetition = context.evaluator, node.block.repetition
    for scope in evaluator.scopes(node.module.path):
        instances = None
        with suppress(DiagnosticError):
            instances = expand(repetition, scope)
        if instances is None:
            yield evaluator.desired(
                node, unknown_instance(scope, repetition), unknown_key(repetition)
            )
        for key, each in (instances or {}).items():
            yield evaluator.desired(node, instance_scope(scope, key, each), key)


async def preview(context: PlanContext, desired: DesiredInstance) -> Change:
    """Asks the provider where it is configured and willing. Otherwise the schema must do."""
    node, address = desired.node, ObjectAddress(desired.address)
    block, is_managed = node.schema.block, address.instance.resource.mode is Mode.MANAGED
    is_named = all(key is not UNKNOWN_KEY for key in desired.address.keys)
    stored = context.builder.state.objects.get(address) if is_named and is_managed else None
    origin = context.builder.origins.get(address.instance)
    if origin and origin.resource.type != node.address.resource.type:
        stored = None
    change = Change(
        address,
        node.binding.address,
        Action.CREATE if is_managed else Action.READ,
        null(block.type),
        null(block.type),
        schema_version=node.schema.version,
        range=node.range,
    )
    try:
        config = desired.config()
    except DiagnosticError:
        return replace(change, after=Unknown(block.type))
    if is_managed:
        with suppress(DiagnosticError):
            return await _from_provider(context, desired, change, stored, config)
    # A write-only argument may hold an ephemeral value, which no plan may keep.
    config = null_write_only(block, config)
    after, secret = planned_read(block, without_marks(config)), list(marked_paths(config))
    if stored:
        with suppress(DiagnosticError):
            before = decode_object(stored, block)
            after = proposed_new(block, without_marks(before), without_marks(config))
            action = Action.NO_OP if same(without_marks(before), after) else Action.UPDATE
            change = replace(change, action=action, before=before)
            secret += marked_paths(before)
    return replace(change, after=objects.with_marks(block, after, secret))


async def _from_provider(
    context: PlanContext,
    desired: DesiredInstance,
    change: Change,
    stored: StoredObject | None,
    config: Value,
) -> Change:
    connection, prior = desired.connect(), None
    if stored:
        prior = await objects.upgrade_stored(connection, stored, connection.type)
        change = replace(
            change, before=objects.with_marks(connection.schema.block, prior.value, ())
        )
    tainted = stored is not None and stored.tainted
    planned = await plan_change(connection, None if tainted else prior, config, desired.ignored())
    action = Action.DELETE_THEN_CREATE if tainted else planned.action
    if action.replaces:
        creates_first = desired.node in context.selection.create_before_destroy
        action = replacement(desired.node.block, creates_first=creates_first)
    return replace(
        change,
        action=action,
        after=planned.planned.value,
        replace_paths=planned.replace_paths,
        marks_only=planned.marks_only,
    )
