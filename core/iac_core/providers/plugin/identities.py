"""Converts a resource's identity to and from protobuf messages, and upgrades a stored one."""

from collections.abc import Sequence

from iac_core.providers.plugin import methods, wire_pb2 as wire
from iac_core.providers.plugin.errors import CallError
from iac_core.providers.plugin.messages import pack, unpack
from iac_core.providers.plugin.session import PluginSession
from iac_core.providers.protocol import StoredData
from iac_core.values.model import NULL, Null, Value


def pack_identity(
    session: PluginSession, type: str, identity: Value | None
) -> wire.Identity | None:
    if identity is None or isinstance(identity, Null):
        return None
    schema = session.schema.identities.get(type)
    return wire.Identity(data=pack(identity, schema.block.type)) if schema else None


def unpack_identity(session: PluginSession, type: str, packed: wire.Packed) -> Value | None:
    schema = session.schema.identities.get(type)
    identity = unpack(packed, schema.block.type) if schema else NULL
    return None if isinstance(identity, Null) else identity


async def upgrade_identity(
    session: PluginSession, type: str, stored: StoredData
) -> tuple[Value | None, Sequence[wire.ProviderDiagnostic]]:
    schema = session.schema.identities.get(type) if stored.identity else None
    if schema is None:
        return None, ()
    if stored.identity_version > schema.version:
        reason = f"is older than the one that recorded the identity of this {type}. Upgrade it."
        raise CallError("Object is from a newer provider", reason)
    if stored.identity_version == schema.version:
        return unpack_identity(session, type, wire.Packed(json=stored.identity)), ()
    request = wire.UpgradeRequest(
        type=type, version=stored.identity_version, stored=wire.Stored(json=stored.identity)
    )
    response = await session.call(methods.UPGRADE_IDENTITY, request)
    return unpack_identity(session, type, response.identity.data), response.diagnostics
