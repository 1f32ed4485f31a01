"""Plans a `terraform_remote_state` against the outputs that another root's plan promises."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, Mode
from iac_core.plans.model import Action, Plan
from iac_core.state.model import StoredOutput
from iac_core.values.model import (
    MappingValue,
    Null,
    SequenceValue,
    SetValue,
    Value,
    same,
)


class PlannedOutputs(Struct, frozen=True):
    """Holds the outputs that a root's state will have once its plan has been applied."""

    root: str
    outputs: Mapping[str, StoredOutput]
    """These may be unknown, in whole or in part."""
    used: frozenset[str] | None
    """The reader uses these outputs. With None, it may use any."""

    @property
    def values(self) -> dict[str, Value]:
        """Returns the outputs with no marks, as OpenTofu hands them to a reader."""
        return {name: output.value for name, output in self.outputs.items()}

    @property
    def promised(self) -> dict[str, Value]:
        """Returns the outputs that a plan shows, and that an apply holds the other root to."""
        return {
            name: output.marked
            for name, output in self.outputs.items()
            if self.used is None or name in self.used
        }

    @property
    def secrets(self) -> list[Value]:
        return [output.value for output in self.outputs.values() if output.sensitive]

    def is_same(self, other: "PlannedOutputs") -> bool:
        mine, theirs = self.promised, other.promised
        return mine.keys() == theirs.keys() and all(same(mine[n], theirs[n]) for n in mine)


Upstream: TypeAlias = Callable[[Value], PlannedOutputs | None]
"""Takes a data source's configuration. It gives None if the stored state is the one to read."""


def is_remote_state(address: InstanceAddress) -> bool:
    return address.resource.type == "terraform_remote_state" and address.resource.mode is Mode.DATA


def planned_outputs(root: str, plan: Plan, used: frozenset[str] | None) -> PlannedOutputs | None:
    """Returns None if the root's stored state already has all that the reader uses."""
    assert plan.prior_state is not None
    changes = [each for each in plan.outputs if each.action is not Action.NO_OP]
    if plan.prior_state.lineage and not any(used is None or c.name in used for c in changes):
        return None
    outputs = dict(plan.prior_state.outputs)
    for change in changes:
        if isinstance(change.after, Null):
            outputs.pop(change.name, None)
        else:
            outputs[change.name] = StoredOutput(change.after, change.sensitive)
    return PlannedOutputs(root, outputs, used)


def was_read_with(config: Value, stored: Value) -> bool:
    """Tells whether a data source's stored result has every argument that `config` sets."""
    if isinstance(config, Null) or same(config, stored):
        return True
    if isinstance(config, MappingValue) and isinstance(stored, MappingValue):
        found = stored.items
        return all(k in found and was_read_with(v, found[k]) for k, v in config.items.items())
    if isinstance(config, SequenceValue) and not config.items:
        # A provider may fill in a block that the configuration leaves out.
        return True
    if isinstance(config, SetValue) and isinstance(stored, SetValue):
        return len(config.items) == len(stored.items) and all(
            any(was_read_with(member, other) for other in stored.items) for member in config.items
        )
    if isinstance(config, SequenceValue) and isinstance(stored, SequenceValue):
        return len(config.items) == len(stored.items) and all(
            map(was_read_with, config.items, stored.items)
        )
    return False
