"""The commands `state list` and `state pull` read the state without starting the engine."""

from iac_core.addresses.parsing import parse_target
from iac_core.api import matching
from iac_core.diagnostics import error
from iac_core.state.file.codec import encode_state
from iac_tui.cli.state_reader import StateReader, with_state_reader
from iac_tui.present.text.lines import Span


@with_state_reader
def list_(reader: StateReader) -> int:
    targets = [parse_target(text) for text in reader.arguments.operands]
    state = reader.state()
    if not state.lineage:
        raise error("No state", "Nothing has been applied in this workspace yet.")
    found = matching(state, targets, reader.arguments.text("id"))
    reader.printer.lines((Span(str(address)),) for address in found)
    return 0


@with_state_reader
def pull(reader: StateReader) -> int:
    state = reader.state()
    if state.lineage:
        reader.streams.write(encode_state(state))
    return 0
