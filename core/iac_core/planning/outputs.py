"""Plans the root outputs."""

from iac_core.config.blocks import Output
from iac_core.plans.model import Action, OutputChange
from iac_core.state.model import StoredOutput
from iac_core.values.equality import equals
from iac_core.values.model import NULL, Null, Value
from iac_core.values.rebuild import without_marks


def output_change(block: Output, value: Value, stored: StoredOutput | None) -> OutputChange:
    after, old = without_marks(value), stored or StoredOutput(NULL)
    as_deprecated = block.deprecated == old.deprecated
    if isinstance(after, Null) and isinstance(old.value, Null) and as_deprecated:
        action = Action.NO_OP
    elif stored is None:
        action = Action.CREATE
    elif equals(after, old.value) is True and block.sensitive == old.sensitive and as_deprecated:
        action = Action.NO_OP
    else:
        action = Action.UPDATE
    return OutputChange(
        block.name, action, old.value, after, old.sensitive, block.sensitive, block.range
    )


def output_deletion(name: str, stored: StoredOutput) -> OutputChange:
    return OutputChange(name, Action.DELETE, stored.value, NULL, stored.sensitive)
