"""Keeps the schemas that are slow to ask for.

A schema can depend on the environment: an argument may be required unless its variable is set.
So an entry serves only the binary and the environment that gave it.
"""

import hashlib
import re
from collections.abc import Mapping

import msgspec

from iac_core import cache
from iac_core.providers.plugin import wire_pb2 as wire
from iac_core.providers.plugin.schemas import provider_schema
from iac_core.schema.model import ProviderSchema

_SCHEMAS, _DIGESTS = "schemas-2", "schema-digests-1"
# A provider gives a smaller schema in a few milliseconds, so it is always asked.
_SMALLEST_CACHED = 512 << 10
_SET_BY_THE_SHELL = ("_", "OLDPWD", "PWD", "SHLVL")
# Logins, addresses and ids change all the time, and a schema depends only on whether they are set.
_VOLATILE = re.compile(
    r"TOKEN|SECRET|PASSWORD|ACCESS_KEY|ENDPOINT|PROXY|SESSION|(SOCK|_P?ID|TTY)$", re.IGNORECASE
)


class _Answers(msgspec.Struct, frozen=True, array_like=True):
    """Holds what a binary says about itself, still encoded."""

    protocol: int
    schemas: bytes
    identities: bytes


# Equal schemas are one object, and so share whatever is compiled for their types.
_by_digest: dict[str, ProviderSchema] = {}


def cache_key(checksum: str, environ: Mapping[str, str]) -> str:
    variables = [
        (name, bool(value) if _VOLATILE.search(name) else value)
        for name, value in sorted(environ.items())
        if name not in _SET_BY_THE_SHELL
    ]
    return hashlib.sha256(ascii((checksum, variables)).encode()).hexdigest()


def cached_schema(key: str) -> ProviderSchema | None:
    if not (digest := (cache.read(_DIGESTS, key) or b"").decode()):
        return None
    if digest not in _by_digest and (data := cache.read(_SCHEMAS, digest)):
        answers = msgspec.msgpack.decode(data, type=_Answers)
        _by_digest[digest] = provider_schema(
            answers.protocol,
            wire.SchemaResponse.FromString(answers.schemas),
            wire.IdentitySchemasResponse.FromString(answers.identities),
        )
    return _by_digest.get(digest)


def keep_schema(
    key: str | None,
    protocol: int,
    schemas: wire.SchemaResponse,
    identities: wire.IdentitySchemasResponse,
) -> ProviderSchema:
    """Decodes a provider's answers, and caches them under `key` if that will save time."""
    encoded = (each.SerializeToString(deterministic=True) for each in (schemas, identities))
    data = msgspec.msgpack.encode(_Answers(protocol, *encoded))
    digest = hashlib.sha256(data).hexdigest()
    # Without this capability, each process sets itself up only when it is asked for its schema.
    if key and schemas.capabilities.schema_optional and len(data) >= _SMALLEST_CACHED:
        if cache.read(_SCHEMAS, digest) is None:
            cache.write(_SCHEMAS, digest, data)
        cache.write(_DIGESTS, key, digest.encode())
    if digest not in _by_digest:
        _by_digest[digest] = provider_schema(protocol, schemas, identities)
    return _by_digest[digest]
