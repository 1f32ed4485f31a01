"""Takes an object for unchanged if it has every argument that is written for it.

That spares the provider most of a plan's calls, but misses an argument that has been removed. So it
serves only the first of the plans that are shown from the stored state.
"""

from iac_core.addresses.resources import Mode
from iac_core.providers.protocol import (
    Provider,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
    StoredData,
    errors_in,
)
from iac_core.schema.model import ProviderSchema
from iac_core.values import json_codec
from iac_core.values.errors import CodecError
from iac_core.values.model import ListValue, Null, ObjectValue, SetValue, Value, same


class AskingOnlyOfEdits:
    """Passes a call on to the provider only for an object that differs from what is written."""

    def __init__(self, provider: Provider, schema: ProviderSchema) -> None:
        self._provider = provider
        self._schema = schema

    def __getattr__(self, name: str) -> object:
        return getattr(self._provider, name)

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        return ()

    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        schema = self._schema.resources[type]
        if stored.json is not None and stored.version == schema.version:
            try:
                return Reply(RemoteObject(json_codec.decode(stored.json, schema.block.type)))
            except CodecError:
                pass
        return await self._provider.upgrade(type, stored)

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        if not isinstance(config, Null):
            if _has_written(prior.value, config):
                return Reply(prior, legacy=True)
            # A provider may crash on arguments that it has not validated.
            if errors := errors_in(await self._provider.validate(Mode.MANAGED, type, config)):
                return Reply(diagnostics=errors)
        return await self._provider.plan(type, prior, proposed, config, meta)


def _has_written(stored: Value, written: Value) -> bool:
    if isinstance(written, Null):
        return True
    if isinstance(written, ObjectValue) and isinstance(stored, ObjectValue):
        return written.items.keys() == stored.items.keys() and all(
            _has_written(stored.items[name], each) for name, each in written.items.items()
        )
    if isinstance(written, ListValue | SetValue) and not written.items:
        # A kind of block that is not written at all is given as an empty collection.
        return True
    if isinstance(written, ListValue) and isinstance(stored, ListValue):
        return len(written.items) == len(stored.items) and all(
            map(_has_written, stored.items, written.items)
        )
    return same(stored, written)
