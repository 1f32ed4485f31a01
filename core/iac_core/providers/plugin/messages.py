"""Converts values, paths and diagnostics to and from protobuf messages."""

from collections.abc import Sequence

from iac_core.diagnostics import Code, Severity
from iac_core.providers.plugin import wire_pb2 as wire
from iac_core.providers.plugin.errors import CallError
from iac_core.providers.protocol import ProviderDiagnostic, ProviderDiagnostics, errors_in
from iac_core.values import json_codec, msgpack_codec
from iac_core.values.errors import CodecError
from iac_core.values.model import Value, is_wholly_known, null, type_of
from iac_core.values.paths import Index, Path
from iac_core.values.types import Type

_WARNING = 2
_DEFERRALS = {
    1: Code.DEFERRED_FOR_CONFIGURATION,
    2: Code.DEFERRED_FOR_PROVIDER,
    3: Code.DEFERRED_FOR_PREREQUISITE,
}
_MOST_REMEMBERED = 256

# An object is sent to several calls in a row, and mostly comes back as it was sent. An entry holds
# its value, so no other can take that id.
_sent_by_id: dict[tuple[int, Type], tuple[Value, wire.Packed]] = {}
_sent_by_bytes: dict[tuple[bytes, Type], Value] = {}


def pack(value: Value, type: Type) -> wire.Packed:
    if sent := _sent_by_id.get((id(value), type)):
        return sent[1]
    try:
        data = msgpack_codec.encode(value, type)
    except CodecError as problem:
        reason = f"cannot be sent a value that does not fit its schema: {problem}"
        raise CallError("Invalid value for provider", reason) from None
    if len(_sent_by_id) >= _MOST_REMEMBERED:
        _sent_by_id.clear()
        _sent_by_bytes.clear()
    packed = wire.Packed(msgpack=data)
    _sent_by_id[id(value), type] = value, packed
    if type_of(value) is type and is_wholly_known(value):
        _sent_by_bytes[data, type] = value
    return packed


def unpack(packed: wire.Packed, type: Type) -> Value:
    try:
        if data := packed.msgpack:
            sent = _sent_by_bytes.get((data, type))
            return msgpack_codec.decode(data, type) if sent is None else sent
        return json_codec.decode(packed.json, type) if packed.json else null(type)
    except CodecError as problem:
        reason = f"has a bug: it returned a value that does not fit its own schema: {problem}"
        raise CallError("Invalid answer from provider", reason, lost=True) from None


def path_of(path: wire.Path) -> Path:
    return tuple(map(_step, path.steps))


def _step(step: wire.Step) -> str | Index:
    if step.HasField("attribute"):
        return step.attribute
    return Index(step.key if step.HasField("key") else step.index)


def diagnostics_of(diagnostics: Sequence[wire.ProviderDiagnostic]) -> ProviderDiagnostics:
    if not diagnostics:
        return ()
    return [
        ProviderDiagnostic(
            Severity.WARNING if each.severity == _WARNING else Severity.ERROR,
            each.summary,
            each.detail,
            path_of(each.path),
        )
        for each in diagnostics
    ]


def seconds_of(time: wire.Time) -> float | None:
    # Go's zero time, long before the epoch, also means never.
    return time.seconds + time.nanos / 1e9 if time.seconds > 0 else None


def raise_if_deferred(
    response: wire.RefreshResponse
    | wire.PlanResponse
    | wire.ImportResponse
    | wire.ReadDataResponse
    | wire.PlanActionResponse
    | wire.OpenResponse,
) -> None:
    """The planner turns this error into a deferral, where it has offered one."""
    if response.HasField("deferred") and not errors_in(diagnostics_of(response.diagnostics)):
        reason = (
            "cannot work on this object until something that it depends on exists. "
            "Apply what it depends on first, or in rounds with -allow-deferral."
        )
        code = _DEFERRALS.get(response.deferred.reason, Code.DEFERRED)
        raise CallError("Provider deferred its work", reason, code=code)
