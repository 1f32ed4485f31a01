"""Converts one object to and from its entry in a state file."""

from functools import cache, lru_cache

from msgspec import Raw, json

from iac_core.addresses.parsing import parse_config_address, parse_provider_address
from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import Key
from iac_core.state.file.shapes import ABSENT, InstanceShape, StepShape, read_shape, write_shape
from iac_core.state.model import StoredObject
from iac_core.values import json_codec
from iac_core.values.paths import Index, Path
from iac_core.values.types import DYNAMIC

_NO_PATHS = Raw(b"[]")
_NULLS = (b"", b"null")
_DEPOSED_KEY_LENGTH = 8


def decode_instance(data: Raw, provider: str) -> tuple[Key, str, StoredObject]:
    """Returns an entry's key, deposed key and object. `provider` is its resource's, if any."""
    entry, extra = read_shape(data, InstanceShape)
    if bool(provider) == bool(entry.provider):
        raise ValueError("an object must have exactly one provider")
    if len(entry.deposed) not in (0, _DEPOSED_KEY_LENGTH):
        raise ValueError(f'"{entry.deposed}" is not the key of a deposed object')
    attributes, identity = _present(entry.attributes), _present(entry.identity)
    stored = StoredObject(
        provider=parse_provider_address(provider or entry.provider),
        attributes=attributes or (b"{}" if entry.attributes_flat is None else None),
        schema_version=entry.schema_version or 0,
        sensitive_paths=_decode_paths(bytes(entry.sensitive_attributes)),
        private=entry.private or b"",
        dependencies=tuple(sorted(map(_block, entry.dependencies))) if entry.dependencies else (),
        tainted=entry.status == "tainted",
        create_before_destroy=entry.create_before_destroy,
        identity=identity,
        identity_version=entry.identity_schema_version or 0,
        flat_attributes=None if attributes else entry.attributes_flat,
        extra=extra,
        skip_destroy=entry.skip_destroy,
    )
    return entry.index_key, entry.deposed, stored


def encode_instance(key: Key, deposed: str, stored: StoredObject, *, with_provider: bool) -> Raw:
    paths, identity = stored.sensitive_paths, stored.identity
    entry = InstanceShape(
        index_key=key,
        status="tainted" if stored.tainted else "",
        deposed=deposed,
        provider=provider_text(stored.provider) if with_provider else "",
        schema_version=stored.schema_version,
        attributes=ABSENT if stored.attributes is None else Raw(stored.attributes),
        attributes_flat=stored.flat_attributes,
        sensitive_attributes=_encode_paths(paths) if paths else _NO_PATHS,
        identity_schema_version=stored.identity_version or (None if identity is None else 0),
        identity=ABSENT if identity is None else Raw(identity),
        private=stored.private or None,
        dependencies=stored.dependencies or None,
        create_before_destroy=stored.create_before_destroy,
        skip_destroy=stored.skip_destroy,
    )
    return write_shape(entry, stored.extra)


@cache
def provider_text(provider: ProviderAddress) -> str:
    return str(provider)


@cache
def _block(dependency: str) -> str:
    """Drops a dependency's keys. The cache lets millions of dependencies share their strings."""
    return str(parse_config_address(dependency)) if "[" in dependency else dependency


def _present(field: Raw) -> bytes | None:
    data = bytes(field)
    return None if data in _NULLS else data


@lru_cache(1024)
def _decode_paths(data: bytes) -> tuple[Path, ...]:
    if data in _NULLS:
        return ()
    paths = json.decode(data, type=list[list[StepShape]])
    return tuple(tuple(map(_decode_step, path)) for path in paths)


def _decode_step(step: StepShape) -> str | Index:
    if step.type == "get_attr":
        return json.decode(step.value, type=str)
    return Index(json_codec.decode(bytes(step.value), DYNAMIC))


@lru_cache(1024)
def _encode_paths(paths: tuple[Path, ...]) -> Raw:
    return Raw(json.encode([list(map(_encode_step, path)) for path in paths]))


def _encode_step(step: str | Index) -> StepShape:
    if isinstance(step, str):
        return StepShape("get_attr", Raw(json.encode(step)))
    return StepShape("index", Raw(json_codec.encode(step.key, DYNAMIC)))
