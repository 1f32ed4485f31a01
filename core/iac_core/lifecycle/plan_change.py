"""Asks the provider what it would take to make an object match its configuration."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.lifecycle.gzip import keep_equivalent_gzip
from iac_core.lifecycle.ignore_changes import ignore_changes
from iac_core.lifecycle.objects import validate, with_marks
from iac_core.lifecycle.plan_validity import plan_problems
from iac_core.lifecycle.proposed_state import proposed_new
from iac_core.lifecycle.provider_faults import provider_fault
from iac_core.plans.model import Action
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject, Reply
from iac_core.schema.marks import is_write_only, null_write_only
from iac_core.schema.model import BlockSchema
from iac_core.values.equality import equals
from iac_core.values.marks import mark_paths, marked_paths
from iac_core.values.model import Null, Value, is_wholly_known, null, type_of
from iac_core.values.paths import Path, at_path
from iac_core.values.rebuild import without_marks

_INVALID_PLAN = "Provider produced an invalid plan"


class PlannedChange(Struct, frozen=True):
    action: Action
    """A replacement is always `DELETE_THEN_CREATE` here: its order is not the provider's affair."""
    planned: RemoteObject
    """The planned object has its marks."""
    config: Value
    """The provider is given this configuration at apply. `ignore_changes` has no part in it."""
    replace_paths: tuple[Path, ...] = ()
    marks_only: bool = False


def _equal(a: Value, b: Value) -> bool:
    return equals(a, b) is True if a is not b else is_wholly_known(a)


async def plan_change(
    connection: Connection,
    prior: RemoteObject | None,
    config: Value,
    ignored: Sequence[Path] | Literal["all"],
    *,
    force_replace: bool = False,
    is_validated: bool = False,
) -> PlannedChange:
    block = connection.schema.block
    if not is_validated:
        await validate(connection, Mode.MANAGED, config)
    if prior is None:
        return await _create(connection, config, b"")
    written = keep_equivalent_gzip(block, prior.value, config)
    effective = ignore_changes(block, prior.value, written, ignored) if ignored else written
    before, given = without_marks(prior.value), without_marks(written)
    current = RemoteObject(before, prior.private, prior.identity)
    reply = await _ask(connection, current, without_marks(effective) if ignored else given)
    after = reply.object.value
    if reply.legacy and ignored:
        after = ignore_changes(None, before, after, ignored)
    replace_paths = _replace_paths(connection, reply.requires_replace, before, after)
    if replace_paths or force_replace:
        still_secret = mark_paths(config, marked_paths(effective))
        creation = await _create(connection, still_secret, reply.object.private)
        return PlannedChange(
            Action.DELETE_THEN_CREATE, creation.planned, creation.config, replace_paths
        )
    planned = _planned(block, reply, after, effective, prior.identity)
    if not _equal(after, before):
        return PlannedChange(Action.UPDATE, planned, given)
    if set(marked_paths(planned.value)) != set(marked_paths(prior.value)):
        return PlannedChange(Action.UPDATE, planned, given, marks_only=True)
    return PlannedChange(Action.NO_OP, planned, given)


async def plan_delete(connection: Connection, prior: RemoteObject) -> bytes:
    """Gives the private bytes to delete the object with."""
    if not connection.plans_destroy:
        return prior.private
    nothing = null(type_of(prior.value))
    given = RemoteObject(without_marks(prior.value), prior.private, prior.identity)
    reply = await connection.provider.plan(
        connection.type, given, nothing, nothing, connection.meta
    )
    connection.report(reply.diagnostics)
    if not isinstance(reply.object.value, Null):
        problem = "it planned to keep an object that is to be destroyed"
        connection.report(provider_fault(connection, _INVALID_PLAN, [((), problem)]))
    return reply.object.private


async def _create(connection: Connection, config: Value, private: bytes) -> PlannedChange:
    block, given = connection.schema.block, without_marks(config)
    reply = await _ask(connection, RemoteObject(null(block.type), private), given)
    return PlannedChange(
        Action.CREATE, _planned(block, reply, reply.object.value, config, None), given
    )


async def _ask(connection: Connection, prior: RemoteObject, config: Value) -> Reply:
    block = connection.schema.block
    proposed = proposed_new(block, prior.value, config)
    reply = await connection.provider.plan(
        connection.type, prior, proposed, config, connection.meta
    )
    connection.report(reply.diagnostics)
    planned = reply.object.value
    if isinstance(planned, Null):
        connection.report(provider_fault(connection, _INVALID_PLAN, [((), "it planned no object")]))
    elif not reply.legacy:
        problems = plan_problems(block, prior.value, config, planned)
        connection.report(provider_fault(connection, _INVALID_PLAN, problems))
    return reply


def _planned(
    block: BlockSchema, reply: Reply, value: Value, config: Value, identity: Value | None
) -> RemoteObject:
    marked = with_marks(block, null_write_only(block, value), marked_paths(config))
    planned = reply.object
    return RemoteObject(
        marked, planned.private, identity if planned.identity is None else planned.identity
    )


def _replace_paths(
    connection: Connection, paths: Sequence[Path], before: Value, after: Value
) -> tuple[Path, ...]:
    """Keeps the provider's replace paths whose value changed, is unknown or is write-only."""
    found = []
    for path in dict.fromkeys(paths):
        old, new = at_path(before, path), at_path(after, path)
        if old is None and new is None:
            problem = "it asks for a replacement over an attribute that the object does not have"
            connection.report(provider_fault(connection, _INVALID_PLAN, [(path, problem)]))
        elif old is None or new is None:
            if not isinstance(new if old is None else old, Null):
                found.append(path)
        elif not _equal(old, new) or is_write_only(connection.schema.block, path):
            found.append(path)
    return tuple(found)
