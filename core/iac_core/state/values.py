"""Gives the stored objects of a resource as values, for expressions to read."""

from collections import defaultdict
from functools import cached_property

from iac_core.addresses.resources import Key, ModuleAddress, ObjectAddress, ResourceName
from iac_core.schema.model import ResourceSchema
from iac_core.state.model import State
from iac_core.state.objects import decode_object
from iac_core.values.model import Value


class StoredValues:
    """Decodes objects from the state as it was when this view was made."""

    def __init__(self, state: State) -> None:
        self._objects = dict(state.objects)

    @cached_property
    def _by_resource(self) -> dict[tuple[ModuleAddress, ResourceName], list[ObjectAddress]]:
        found = defaultdict(list)
        for address in self._objects:
            if not address.deposed:
                found[address.instance.module, address.instance.resource].append(address)
        return found

    def addresses(self, module: ModuleAddress, name: ResourceName) -> list[ObjectAddress]:
        return self._by_resource.get((module, name), [])

    def value(self, address: ObjectAddress, schema: ResourceSchema) -> Value:
        return decode_object(self._objects[address], schema.block)

    def of(
        self, module: ModuleAddress, name: ResourceName, schema: ResourceSchema
    ) -> dict[Key, Value]:
        return {a.instance.key: self.value(a, schema) for a in self.addresses(module, name)}
