"""The `output` command prints the root module's outputs from the state."""

from collections.abc import Mapping

from msgspec import json

from iac_core.diagnostics import did_you_mean, error
from iac_core.state.model import StoredOutput
from iac_core.values.convert import convert
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.json_codec import to_plain
from iac_core.values.model import type_of
from iac_core.values.types import STRING
from iac_tui.cli.flags import UsageError
from iac_tui.cli.state_reader import StateReader, with_state_reader
from iac_tui.present.console import value_text


@with_state_reader
def output(reader: StateReader) -> int:
    arguments = reader.arguments
    if arguments.on("raw") and (arguments.on("json") or not arguments.operands):
        raise UsageError("-raw needs the name of one output, and cannot go with -json.")
    outputs = reader.state(to_show=not arguments.operands and not arguments.on("json")).outputs
    name = next(iter(arguments.operands), "")
    if reader.invocation.write_document(lambda: _document(name, outputs)):
        return 0
    if name and outputs:
        _print_one(reader, name, _named(name, outputs))
    elif outputs:
        reader.printer.outputs(outputs)
    else:
        # Even with a name OpenTofu succeeds here, which scripts that run before an apply rely on.
        reader.streams.write_error("Warning: No outputs found\n")
    return 0


def _document(name: str, outputs: Mapping[str, StoredOutput]) -> bytes:
    if name:
        return json.encode(to_plain(_named(name, outputs).value))

    from iac_core.plans.json.state import outputs_json

    return json.format(outputs_json(outputs))


def _named(name: str, outputs: Mapping[str, StoredOutput]) -> StoredOutput:
    if name not in outputs:
        detail = f'The state has no output "{name}". A new one is stored by the next apply.'
        raise error(f'Output "{name}" not found', detail + did_you_mean(name, outputs))
    return outputs[name]


def _print_one(reader: StateReader, name: str, found: StoredOutput) -> None:
    """Naming an output asks for its value, sensitive or not, as scripts expect."""
    if reader.arguments.on("raw"):
        try:
            reader.streams.write(str(convert(found.value, STRING)))
        except ConversionError:
            detail = f'"{name}" is {type_name(type_of(found.value))}. Use -json for that.'
            raise error("-raw is for strings, numbers and bools", detail) from None
    else:
        reader.streams.write(f"{value_text(found.value)}\n")
