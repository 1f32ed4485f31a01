"""What the scripted provider does when no rule interferes. Values are plain Python data."""

import json
import time

import msgspec

from iac_core.providers.plugin import wire_pb2 as wire
from tests.support.scripted_schema import empty_thing, schemas
from tests.support.scripted_world import UNKNOWN


def unpack(packed):
    decoder = msgspec.msgpack.Decoder(ext_hook=lambda code, data: UNKNOWN)
    return decoder.decode(packed.msgpack) if packed.msgpack else None


def pack(data):
    def with_unknowns(part):
        if isinstance(part, dict):
            return {key: with_unknowns(item) for key, item in part.items()}
        if isinstance(part, list):
            return [with_unknowns(item) for item in part]
        return msgspec.msgpack.Ext(0, b"\0") if part == UNKNOWN else part

    return wire.Packed(msgpack=msgspec.msgpack.encode(with_unknowns(data)))


def message(summary, *, warning=False, path=()):
    steps = [wire.Step(index=s) if isinstance(s, int) else wire.Step(attribute=s) for s in path]
    return wire.ProviderDiagnostic(
        severity=2 if warning else 1, summary=summary, path=wire.Path(steps=steps)
    )


class Calls:
    """Each method takes the call's entry in the log, and returns the fields of its response."""

    def __init__(self, world, options):
        self._world = world
        self._options = options
        self._empty = empty_thing(options)
        self.label = None

    def on_schema(self, call):
        return {field.name: value for field, value in schemas(self._options).ListFields()}

    def on_configure(self, call):
        self.label = call["config"]["label"]
        return {}

    def on_upgrade(self, call):
        thing = self._complete(call["stored"])
        if call["version"] < self._options.schema_version:
            thing["zone"] = f"upgraded from {call['version']}"
            if remote := self._world.get(thing["id"]):
                self._world.put(remote | {"zone": thing["zone"]})
        return {"state": thing}

    def on_upgrade_identity(self, call):
        return {"identity": self._identity(call["stored"])}

    def on_move(self, call):
        return self._answer(self._complete(call["stored"]), call)

    def on_refresh(self, call):
        remote = self._world.get(call["state"]["id"])
        return self._answer(remote and self._complete(remote), call)

    def on_plan(self, call):
        prior, planned = call["prior"], call["proposed"]
        forced = prior and planned and prior["force"] != planned["force"]
        if planned:
            planned = planned | {"password": None}
            if not prior:
                planned |= {"id": UNKNOWN, "zone": planned["zone"] or UNKNOWN}
            if planned["name"] == "derives":
                planned["zone"] = planned["value"]
            if not prior or prior["value"] != planned["value"]:
                planned["result"] = UNKNOWN
        forcing = [wire.Path(steps=[wire.Step(attribute="force")])] if forced else []
        answer = self._answer(planned, call)
        return answer | {"requires_replace": forcing, "legacy": self._options.legacy}

    def on_apply(self, call):
        made = call["planned"] and dict(call["planned"])
        if made:
            if made["id"] == UNKNOWN:
                made["id"] = f"{made['name']}-{self._world.count(made['name'])}"
            if made["zone"] == UNKNOWN:
                made["zone"] = "default"
            if made["result"] == UNKNOWN:
                made["result"] = f"made of {made['value'] or 'nothing'}"
            self._world.put(made)
        else:
            self._world.remove(call["prior"]["id"])
        self._world.log(call | {"call": "applied"})
        return self._answer(made, call) | {"private": b"apply", "legacy": self._options.legacy}

    def on_import(self, call):
        id = call["id"] or call["identity"]["id"]
        found = wire.Imported(
            type=call["type"],
            state=pack(self._complete({"id": id})),
            private=b"import",
            identity=self._identity({"id": id}),
        )
        return {"objects": [found]}

    def on_read_data(self, call):
        named = [thing for thing in self._world.objects().values() if thing["name"] == call["name"]]
        found = named[-1] if named else {}
        return {"state": call["config"] | {"id": found.get("id"), "value": found.get("value")}}

    def listed(self, call):
        prefix, parent = call["config"].get("prefix") or "", call["config"].get("thing_name")
        for thing in self._world.objects().values():
            if thing.get("of") == parent and thing["name"].startswith(prefix):
                yield wire.ListEvent(
                    identity=self._identity(thing),
                    display_name=thing["name"],
                    state=pack(self._complete(thing)) if call["include_object"] else None,
                )

    def on_open(self, call):
        lease = call["config"]
        state = lease | {"token": f"token-of-{lease['name']}"}
        return {"state": state} | self._lease(lease | {"renewals": 0})

    def on_renew(self, call):
        lease = json.loads(call["private"])
        return self._lease(lease | {"renewals": lease["renewals"] + 1})

    def on_invoke(self, call):
        self._world.log(call | {"call": "invoked"})
        return {}

    def on_function(self, call):
        separator, *strings = call["arguments"]
        if not separator:
            return {"error": wire.CallError(text="the separator is empty", argument=0)}
        return {"result": pack(separator.join(strings))}

    def _lease(self, lease):
        fields = {"private": json.dumps(lease).encode()}
        if lease["renew_after"] is not None:
            seconds, fraction = divmod(time.time() + float(lease["renew_after"]), 1)
            fields["renew_at"] = wire.Time(seconds=int(seconds), nanos=int(fraction * 1e9))
        return fields

    def _complete(self, attributes):
        return {name: attributes.get(name, absent) for name, absent in self._empty.items()}

    def _answer(self, thing, call):
        trail = call["private"].split(",") if call["private"] else []
        private = ",".join(dict.fromkeys([*trail, call["call"]])).encode()
        return {"state": thing, "private": private, "identity": self._identity(thing)}

    def _identity(self, thing):
        if self._options.identity_version is None or not thing or thing["id"] == UNKNOWN:
            return None
        return wire.Identity(data=pack({"id": thing["id"]}))
