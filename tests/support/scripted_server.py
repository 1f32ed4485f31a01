"""The scripted provider's process: it serves gRPC, logs each call and applies the test's rules."""

import json
import os
import queue
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import grpc
import msgspec

from iac_core.providers.plugin import methods, wire_pb2 as wire
from tests.support.scripted_calls import Calls, message, pack, unpack
from tests.support.scripted_schema import identity_schemas
from tests.support.scripted_world import Options, Rule, World

_CALLS = {
    "schema": (methods.SCHEMA, wire.Empty),
    "validate_provider": (methods.VALIDATE_PROVIDER, wire.ValidateProviderRequest),
    "configure": (methods.CONFIGURE, wire.ConfigureRequest),
    "validate": (methods.VALIDATE_RESOURCE, wire.ConfigRequest),
    "validate_data": (methods.VALIDATE_DATA, wire.ConfigRequest),
    "validate_ephemeral": (methods.VALIDATE_EPHEMERAL, wire.ConfigRequest),
    "upgrade": (methods.UPGRADE, wire.UpgradeRequest),
    "upgrade_identity": (methods.UPGRADE_IDENTITY, wire.UpgradeRequest),
    "move": (methods.MOVE, wire.MoveRequest),
    "refresh": (methods.REFRESH, wire.RefreshRequest),
    "plan": (methods.PLAN, wire.PlanRequest),
    "apply": (methods.APPLY, wire.ApplyRequest),
    "import": (methods.IMPORT, wire.ImportRequest),
    "read_data": (methods.READ_DATA, wire.ReadDataRequest),
    "open": (methods.OPEN, wire.ConfigRequest),
    "renew": (methods.RENEW, wire.LeaseRequest),
    "close": (methods.CLOSE, wire.LeaseRequest),
    "validate_action": (methods.VALIDATE_ACTION, wire.ConfigRequest),
    "plan_action": (methods.PLAN_ACTION, wire.ConfigRequest),
    "validate_list": (methods.VALIDATE_LIST, wire.ValidateListRequest),
    "function": (methods.CALL_FUNCTION, wire.CallRequest),
    "stop": (methods.STOP, wire.Empty),
}
_CHUNK = 4096


class Server(grpc.GenericRpcHandler):
    def __init__(self, world, options):
        self._world = world
        self._options = options
        self._calls = Calls(world, options)
        self._is_set_up = options.schema_optional
        self._stops = 0
        # As in a real provider, printing blocks until the client reads the stream.
        self._printed = queue.Queue(1)
        unary = {method.path(options.protocol): name for name, (method, _) in _CALLS.items()}
        handlers = {path: partial(self._serve, name) for path, name in unary.items()}
        handlers["/plugin.GRPCController/Shutdown"] = lambda data, context: os._exit(0)
        if options.identity_version is not None:
            identities = identity_schemas(options).SerializeToString()
            handlers[methods.IDENTITY_SCHEMAS.path(options.protocol)] = lambda *_: identities
        self._handlers = {p: grpc.unary_unary_rpc_method_handler(h) for p, h in handlers.items()}
        self._handlers["/plugin.GRPCStdio/StreamStdio"] = grpc.unary_stream_rpc_method_handler(
            lambda data, context: iter(self._printed.get, None)
        )
        self._handlers[methods.INVOKE_ACTION.path(options.protocol)] = (
            grpc.unary_stream_rpc_method_handler(self._invoke)
        )
        self._handlers[methods.LIST.path(options.protocol)] = grpc.unary_stream_rpc_method_handler(
            self._list
        )

    def _list(self, data, context):
        """A rule takes effect once the objects have been sent."""
        stops, call = self._stops, _describe("list", wire.ListRequest.FromString(data))
        call |= {"name": call["type"], "label": self._calls.label, "pid": os.getpid()}
        rule = self._rule_for(call)
        self._world.log(call)
        yield from (event.SerializeToString() for event in self._calls.listed(call))
        if self._wait(rule, stops) and (fields := self._answer(call, rule)):
            yield wire.ListEvent(**fields).SerializeToString()

    def _invoke(self, data, context):
        stops, call = self._stops, _describe("invoke", wire.ConfigRequest.FromString(data))
        call |= {"label": self._calls.label, "pid": os.getpid()}
        rule = self._rule_for(call)
        self._world.log(call)
        for said in (call["config"] or {}).get("say") or ():
            yield wire.ActionEvent(progress=wire.ActionProgress(message=said)).SerializeToString()
        if not self._wait(rule, stops):
            rule = Rule("invoke", fail="Stopped")
        completed = wire.DiagnosticResponse(**self._answer(call, rule))
        if rule.returns is not None:
            yield wire.ActionEvent(completed=completed).SerializeToString()

    def service(self, handler_call_details):
        return self._handlers.get(handler_call_details.method)

    def _serve(self, name, data, context):
        method, request_type = _CALLS[name]
        stops = self._stops
        call = _describe(name, request_type.FromString(data))
        call |= {"label": self._calls.label, "pid": os.getpid()}
        rule = self._rule_for(call)
        self._world.log(call)
        self._stops += name == "stop"
        self._is_set_up |= name == "schema"
        if not self._is_set_up:
            context.abort(grpc.StatusCode.UNKNOWN, "nobody asked for the schema")
        self._print(rule.prints)
        if not self._wait(rule, stops):
            rule = Rule(name, fail="Stopped")
        return method.response(**self._answer(call, rule)).SerializeToString()

    def _rule_for(self, call):
        for position, rule in reversed(list(enumerate(self._world.rules()))):
            wanted = {"call": rule.call, "name": rule.name, "action": rule.action}
            if all(value in (None, call.get(key)) for key, value in wanted.items()):
                turn = self._world.count(f"(rule {position})") - rule.skip
                if turn > 0 and (rule.times is None or turn <= rule.times):
                    return rule
        return Rule(call["call"])

    def _print(self, size):
        for _ in range(0, size, _CHUNK):
            os.write(1, b"x" * _CHUNK)
            os.write(2, b"x" * _CHUNK)
            self._printed.put(b"\x08\x01\x12\x80\x20" + b"x" * _CHUNK)

    def _wait(self, rule, stops):
        """False if Stop came first."""
        until = time.monotonic() + rule.delay
        gate = self._world.folder / f"gate-{rule.gate}"
        while time.monotonic() < until or (rule.gate and not gate.exists()):
            if self._stops != stops:
                return False
            time.sleep(0.005)
        return True

    def _answer(self, call, rule):
        work = getattr(self._calls, f"on_{call['call']}", lambda call: {})
        if rule.partial or not (rule.fail or rule.crash):
            fields = work(call)
        elif call["call"] == "apply":
            fields = {"state": call["prior"], "private": call["private"].encode()}
        else:
            fields = {}
        if rule.crash:
            os.write(2, b"\nconfigured with hunter2\npanic: scripted crash\n\ngoroutine 1\n")
            os._exit(2)
        if "state" in fields:
            state = fields["state"]
            fields["state"] = pack(None if rule.returns is None else state and state | rule.returns)
        for attribute in rule.replace:
            fields["requires_replace"].append(wire.Path(steps=[wire.Step(attribute=attribute)]))
        if rule.identity:
            fields["identity"] = wire.Identity(data=pack(rule.identity))
        if rule.defer:
            fields["deferred"] = wire.Deferred(reason=3)
        if rule.fail and call["call"] == "function":
            return {"error": wire.CallError(text=rule.fail)}
        if said := rule.fail or rule.warn:
            fields["diagnostics"] = [message(said, warning=not rule.fail, path=rule.path)]
        return fields


def _describe(name, request):
    call = {field.name: _plain(getattr(request, field.name)) for field in request.DESCRIPTOR.fields}
    subjects = [
        call.get(key) for key in ("planned", "proposed", "config", "prior", "state", "stored")
    ]
    if name in ("renew", "close"):
        subjects = [json.loads(call["private"] or "null")]
    subject = next(filter(None, subjects), {})
    if name in ("plan", "apply"):
        wanted = call.get("planned") or call.get("proposed")
        call["action"] = "delete" if not wanted else "update" if call["prior"] else "create"
    known_as = subject.get("name") or subject.get("label") or call.get("name") or call.get("id")
    return call | {"call": name, "name": known_as}


def _plain(field):
    match field:
        case wire.Packed():
            return unpack(field)
        case wire.Identity():
            return unpack(field.data)
        case wire.Stored():
            return json.loads(field.json) if field.json else dict(field.flat) or None
        case wire.ClientCapabilities():
            return {"write_only": field.write_only, "deferral_allowed": field.deferral_allowed}
        case bytes():
            return field.decode()
        case str() | int():
            return field
    return [_plain(item) for item in field]


def serve(folder, options):
    options = msgspec.json.decode(options, type=Options)
    told = None if options.socket_in_tmpdir else os.environ.get("PLUGIN_UNIX_SOCKET_DIR")
    socket = Path(told or tempfile.gettempdir(), f"plugin{os.getpid()}")
    server = grpc.server(
        ThreadPoolExecutor(64),
        [Server(World(Path(folder)), options)],
        options=[("grpc.max_receive_message_length", -1)],
    )
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|{options.protocol}|unix|{socket}|grpc|", flush=True)
    threading.Event().wait()
