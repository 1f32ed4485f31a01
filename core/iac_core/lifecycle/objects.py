"""Upgrades, refreshes and stores objects, and carries them between the state, the provider and
expressions.

Here a `RemoteObject` carries marks. They come off for each call, and go back on by path.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Severity
from iac_core.lifecycle.legacy_sdk import normalise_legacy
from iac_core.lifecycle.provider_faults import provider_fault
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import (
    ProviderDiagnostic,
    RemoteObject,
    Reply,
    StoredData,
    errors_in,
)
from iac_core.schema.marks import null_write_only, sensitive_paths
from iac_core.schema.model import BlockSchema
from iac_core.state.model import StoredObject
from iac_core.state.removed_attributes import pruned
from iac_core.values import json_codec
from iac_core.values.errors import CodecError
from iac_core.values.marks import mark_paths, marked_paths
from iac_core.values.model import NULL, Null, Value, is_wholly_known
from iac_core.values.paths import Path, infinite_as_null, unknown_paths
from iac_core.values.rebuild import without_marks


def with_marks(block: BlockSchema, value: Value, paths: Iterable[Path]) -> Value:
    """Marks the paths, and whatever the schema calls sensitive."""
    return mark_paths(value, [*paths, *sensitive_paths(block, without_marks(value))])


def refuse(connection: Connection, summary: str, detail: str) -> None:
    connection.report([ProviderDiagnostic(Severity.ERROR, summary, detail)])


def to_stored(
    connection: Connection, current: RemoteObject, like: StoredObject | None = None
) -> StoredObject:
    """Returns the object for the state. What the provider does not decide is as in `like`."""
    schema, identity_schema, identity = connection.schema, connection.identity_schema, None
    given = NULL if current.identity is None else current.identity
    if identity_schema and not isinstance(given, Null) and is_wholly_known(given):
        identity = json_codec.encode(given, identity_schema.block.type)
    value = null_write_only(schema.block, without_marks(current.value))
    return replace(
        like or StoredObject(connection.provider_address, None),
        provider=connection.provider_address,
        attributes=_encode(connection, value),
        flat_attributes=None,
        schema_version=schema.version,
        sensitive_paths=tuple(marked_paths(current.value)),
        private=current.private,
        identity=identity,
        identity_version=identity_schema.version if identity and identity_schema else 0,
    )


def _encode(connection: Connection, value: Value) -> bytes:
    """The object exists by now, so it is recorded even if JSON cannot hold all of it."""
    type = connection.schema.block.type
    try:
        return json_codec.encode(value, type)
    except CodecError:
        detail = "A state cannot hold one, so it is recorded as null."
        connection.report(
            [ProviderDiagnostic(Severity.WARNING, "Object has an infinite number", detail)]
        )
        return json_codec.encode(infinite_as_null(value), type)


def stored_identity(connection: Connection, stored: StoredObject) -> Value | None:
    """Returns the identity of an object that has been upgraded already."""
    if stored.identity is None or connection.identity_schema is None:
        return None
    return json_codec.decode(stored.identity, connection.identity_schema.block.type)


async def upgrade_stored(
    connection: Connection, stored: StoredObject, stored_type: str
) -> RemoteObject:
    """Upgrades a stored object to today's schema and, if it has moved there, to another type."""
    data = StoredData(
        stored.schema_version,
        stored.attributes,
        stored.flat_attributes,
        stored.private,
        stored.identity,
        stored.identity_version,
    )
    provider, block = connection.provider, connection.schema.block
    if stored_type != connection.type:
        reply = await provider.move(connection.type, str(stored.provider.source), stored_type, data)
        private = reply.object.private
    else:
        if stored.schema_version > connection.schema.version:
            refuse(
                connection,
                "Object is newer than its provider",
                f"{connection.subject} was stored by a later version of {stored.provider.source} "
                "than the one installed. Upgrade the provider to work with it.",
            )
        reply, private = await _upgrade(connection, data), stored.private
    connection.report(reply.diagnostics)
    _require_object(connection, reply.object.value, "upgrade")
    value = normalise_legacy(block, reply.object.value)
    return RemoteObject(mark_paths(value, stored.sensitive_paths), private, reply.object.identity)


async def _upgrade(connection: Connection, data: StoredData) -> Reply:
    """Upgrades an object, and drops removed attributes only if the provider rejects them."""
    schema = connection.schema
    reply = await connection.provider.upgrade(connection.type, data)
    if errors_in(reply.diagnostics) and not reply.lost and data.version == schema.version:
        kept = data.json and pruned(data.json, schema.block.type)
        if kept != data.json:
            return await connection.provider.upgrade(connection.type, replace(data, json=kept))
    return reply


async def refresh(connection: Connection, current: RemoteObject) -> RemoteObject | None:
    """Refreshes an object, or returns None if it is gone."""
    block, unmarked = connection.schema.block, without_marks(current.value)
    given = RemoteObject(unmarked, current.private, current.identity)
    reply = await connection.provider.refresh(connection.type, given, connection.meta)
    connection.report(reply.diagnostics)
    found = reply.object
    if isinstance(found.value, Null):
        return None
    _require_object(connection, found.value, "refresh")
    value = null_write_only(block, normalise_legacy(block, found.value))
    identity = current.identity if found.identity is None else found.identity
    marked = with_marks(block, value, marked_paths(current.value))
    return RemoteObject(marked, found.private, identity)


async def import_object(connection: Connection, id: str, identity: Value | None) -> RemoteObject:
    """Imports an object, and refreshes it once."""
    reply = await connection.provider.import_object(connection.type, id, identity)
    connection.report(reply.diagnostics)
    found = None
    if not isinstance(reply.object.value, Null):
        found = await refresh(connection, reply.object)
    if found is None:
        refuse(
            connection,
            "Cannot import an object that does not exist",
            f"The provider finds nothing to import as {connection.subject}. Check the id, and "
            "that the provider is configured for the right account and region.",
        )
    assert found is not None
    return found


async def validate(connection: Connection, mode: Mode, config: Value) -> None:
    connection.report(
        await connection.provider.validate(mode, connection.type, without_marks(config))
    )


async def read(connection: Connection, config: Value) -> Value:
    """Reads a data source. It has only the marks of its configuration, as it is to be stored."""
    await validate(connection, Mode.DATA, config)
    reply = await connection.provider.read_data(
        connection.type, without_marks(config), connection.meta
    )
    connection.report(reply.diagnostics)
    _require_object(connection, reply.object.value, "read")
    return mark_paths(reply.object.value, marked_paths(config))


def _require_object(connection: Connection, value: Value, call: str) -> None:
    problems: list[tuple[Path, str]] = [
        (path, f"the {call} gave an unknown value") for path in unknown_paths(value)
    ]
    if isinstance(value, Null):
        problems.append(((), f"the {call} gave no object"))
    connection.report(provider_fault(connection, "Provider produced an invalid object", problems))
