"""Implements `terraform_data`, which keeps a value in the state and nothing anywhere else."""

from iac_core.providers.builtin.in_process import BuiltInType, ManagedType, answer, refusal
from iac_core.providers.protocol import RemoteObject, Reply, StoredData
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.stamps import random_id
from iac_core.values.model import (
    MapValue,
    Null,
    ObjectValue,
    Unknown,
    null,
    same,
    type_of,
)
from iac_core.values.refinements import not_null
from iac_core.values.types import DYNAMIC, STRING, map_of

_NEW_ID = not_null(STRING)


class _NullResource(BuiltInType):
    block = BlockSchema(
        {
            "id": Attribute(STRING, computed=True),
            "triggers": Attribute(map_of(STRING), optional=True),
        }
    )


class TerraformData(ManagedType):
    block = BlockSchema(
        {
            "id": Attribute(STRING, computed=True),
            "input": Attribute(DYNAMIC, optional=True),
            "output": Attribute(DYNAMIC, computed=True),
            "triggers_replace": Attribute(DYNAMIC, optional=True),
        }
    )

    def plan(self, prior: ObjectValue | None, proposed: ObjectValue) -> Reply:
        wanted = proposed.items
        given = wanted["input"]
        if prior is None or not same(prior.items["triggers_replace"], wanted["triggers_replace"]):
            output = given if isinstance(given, Null) else Unknown(type_of(given))
            planned = ObjectValue(wanted | {"id": _NEW_ID, "output": output})
            forcing = () if prior is None else [("triggers_replace",)]
            return Reply(RemoteObject(planned), requires_replace=forcing)
        if same(prior.items["input"], given):
            return answer(proposed)
        return answer(ObjectValue(wanted | {"output": Unknown(type_of(given))}))

    async def apply(self, prior: ObjectValue | None, planned: ObjectValue | None) -> Reply:
        if planned is None:
            return answer(null(self.block.type))
        made = dict(planned.items)
        if isinstance(made["output"], Unknown):
            made["output"] = made["input"]
        if isinstance(made["id"], Unknown):
            made["id"] = random_id()
        return answer(ObjectValue(made))

    def find(self, id: str) -> Reply:
        return answer(self.build(id=id))

    def adopt(self, source_type: str, stored: StoredData) -> Reply:
        if source_type != "null_resource":
            detail = (
                f"Only a null_resource can become a terraform_data, and this is a {source_type}."
            )
            return refusal("Unsupported move between types", detail)
        loaded = _NullResource().load(stored)
        old = loaded.object.value
        if not isinstance(old, ObjectValue):
            return loaded
        kept = {"id": old.items["id"]}
        if isinstance(triggers := old.items["triggers"], MapValue):
            kept["triggers_replace"] = ObjectValue(triggers.items)
        return Reply(RemoteObject(self.build(**kept), stored.private))
