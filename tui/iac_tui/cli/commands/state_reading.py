"""`state list` and `state pull`."""

from iac_core.addresses.parsing import parse_target
from iac_core.api import matching
from iac_core.diagnostics import error
from iac_core.state.file.codec import encode_state
from iac_tui.cli.reading import Reading, with_reading
from iac_tui.present.text.lines import Span


@with_reading
def list_(reading: Reading) -> int:
    targets = [parse_target(text) for text in reading.arguments.operands]
    state = reading.state()
    if not state.lineage:
        raise error("No state", "Nothing has been applied in this workspace yet.")
    found = matching(state, targets, reading.arguments.text("id"))
    reading.printer.lines((Span(str(address)),) for address in found)
    return 0


@with_reading
def pull(reading: Reading) -> int:
    state = reading.state()
    if state.lineage:
        reading.terminal.write(encode_state(state))
    return 0
