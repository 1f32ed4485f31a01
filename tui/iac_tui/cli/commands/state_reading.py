"""The commands `state list`, `state identities` and `state pull` read the state with no engine."""

from msgspec import json

from iac_core.addresses.parsing import parse_target
from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.api import matching
from iac_core.diagnostics import error
from iac_core.state.file.codec import encode_state
from iac_core.state.model import State
from iac_tui.cli.state_reader import StateReader, with_state_reader


@with_state_reader
def list_(reader: StateReader) -> int:
    reader.use_json_stream_if_asked()
    _, found = _listed(reader)
    reader.printer.addresses(found)
    return 0


@with_state_reader
def identities(reader: StateReader) -> int:
    reader.arguments.require_json()
    state, found = _listed(reader)
    objects = ((str(at), state.objects.get(ObjectAddress(at))) for at in found)
    document = {name: json.decode(o.identity) for name, o in objects if o and o.identity}
    reader.streams.write(json.format(json.encode(document, order="sorted")) + b"\n")
    return 0


def _listed(reader: StateReader) -> tuple[State, list[InstanceAddress]]:
    targets = [parse_target(text) for text in reader.arguments.operands]
    state = reader.state()
    if not state.lineage:
        raise error("No state", "Nothing has been applied in this workspace yet.")
    return state, matching(state, targets, reader.arguments.text("id"))


@with_state_reader
def pull(reader: StateReader) -> int:
    state = reader.state()
    if state.lineage:
        reader.streams.write(encode_state(state))
    return 0
