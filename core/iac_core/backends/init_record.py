"""Init records the backend that it chose, in the file where OpenTofu and Terraform do."""

from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Raw, Struct, json

from iac_core import disk
from iac_core.backends.declaration import Declaration, block_types
from iac_core.diagnostics import Code, error, reported
from iac_core.stamps import random_id
from iac_core.values import json_codec
from iac_core.values.model import (
    NULL,
    MappingValue,
    Null,
    ObjectValue,
    SequenceValue,
    TupleValue,
    Value,
)
from iac_core.values.sets import spell

_SINCE_OPENTOFU_1_12 = ("ado_service_connection_id", "customer_provided_key", "encryption_scope")


class InitRecord(Struct, frozen=True):
    type: str = ""
    config: Raw = Raw(b"{}")
    """The settings include those that `-backend-config` added."""
    hash: int = 0
    """The hash is that of the block alone."""

    @property
    def _settings(self) -> Mapping[str, Value]:
        value = json_codec.decode_implied(self.config)
        return value.items if isinstance(value, MappingValue) else {}

    @property
    def declaration(self) -> Declaration:
        return Declaration.of(self.type, self._settings)

    def was_made_from(self, block: Declaration) -> bool:
        # Terraform's arguments differ from OpenTofu's, and its record lists them all.
        settings = _with_single_blocks(block.settings)
        as_recorded = _reshaped(settings, self._settings)
        return self.type == block.type and (
            self.hash == _hash_of(block)
            or (
                self.hash == _hash(block.type, as_recorded)
                and _without_nulls(as_recorded) == _without_nulls(settings)
            )
        )


class _File(Struct):
    backend: InitRecord | None = None


def read_record(path: Path) -> InitRecord | None:
    if not path.exists():
        return None
    with reported("read the backend's settings", str(path)):
        data = path.read_bytes()
    try:
        record = json.decode(data or b"{}", type=_File).backend
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise error(
            "Backend not initialised",
            f'{path} is damaged. Run "iac-tui init -reconfigure" to write it again.',
            code=Code.NOT_INITIALISED,
        ) from None
    return record if record and record.type else None


def write_record(path: Path, block: Declaration, complete: Declaration) -> None:
    # Without nulls, since Terraform refuses the names of arguments that only OpenTofu has.
    config = Raw(json.encode(json_codec.to_plain(_without_nulls(complete.settings))))
    record = InitRecord(block.type, config, _hash_of(block))
    document = {"version": 3, "serial": 1, "lineage": random_id(), "backend": record}
    with reported("record the backend's settings", str(path)):
        disk.write_file(path, json.format(json.encode(document)) + b"\n")


def _hash_of(block: Declaration) -> int:
    """A block that OpenTofu 1.11 can read gets the hash that it would give."""
    items = block.settings.items.items()
    kept = {n: v for n, v in items if n not in _SINCE_OPENTOFU_1_12 or not isinstance(v, Null)}
    return _hash(block.type, ObjectValue(kept))


def _hash(type: str, settings: Value) -> int:
    return crc32(spell(TupleValue([type, settings])).encode())


def _with_single_blocks(settings: ObjectValue) -> ObjectValue:
    """Terraform holds a nested block as an object or null, and OpenTofu as a list."""
    items = dict(settings.items)
    for name in block_types(settings.type):
        if isinstance(blocks := items[name], SequenceValue) and len(blocks.items) <= 1:
            items[name] = next(iter(blocks.items), NULL)
    return ObjectValue(items)


def _reshaped(value: Value, names: Mapping[str, Value]) -> Value:
    if not isinstance(value, ObjectValue):
        return value
    items = {name: value.items.get(name, NULL) for name in names}
    for name, model in names.items():
        if isinstance(model, MappingValue):
            items[name] = _reshaped(items[name], model.items)
    return ObjectValue(items)


def _without_nulls(value: Value) -> Value:
    if not isinstance(value, ObjectValue):
        return value
    items = value.items.items()
    return ObjectValue({n: _without_nulls(v) for n, v in items if not isinstance(v, Null)})
