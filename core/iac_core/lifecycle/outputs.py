"""Stores root outputs in the state."""

from iac_core.config.blocks import Output
from iac_core.state.model import State, StoredOutput
from iac_core.values.model import Null, Value
from iac_core.values.paths import unknown_as_null
from iac_core.values.rebuild import without_marks


def store_output(state: State, block: Output, value: Value) -> None:
    """Stores an output. A null one is left out, but one that stays unknown is stored as null."""
    value = without_marks(value)
    if isinstance(value, Null):
        state.outputs.pop(block.name, None)
    else:
        state.outputs[block.name] = StoredOutput(
            unknown_as_null(value), block.sensitive, block.deprecated
        )
