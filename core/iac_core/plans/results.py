"""Defines how an apply ended."""

from collections.abc import Mapping
from enum import Enum

from msgspec import Struct

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Change, PlanMode
from iac_core.state.model import CheckResult, StoredOutput


class Ending(Enum):
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


class Outcome(Struct, frozen=True):
    change: Change
    ending: Ending
    seconds: float = 0.0
    blocked_by: str = ""
    """The change was skipped for this failure. It is empty if the run was stopped."""
    created: bool = False
    destroyed: bool = False
    delete_seconds: float = 0.0
    """This part of `seconds` went to deleting."""
    tainted: bool = False
    """The object was created but not finished, so the state has it as tainted."""

    @property
    def address(self) -> ObjectAddress:
        return self.change.address

    @property
    def not_recreated(self) -> bool:
        return self.change.action.replaces and self.destroyed and not self.created


class ApplyResult(Struct, frozen=True):
    outcomes: tuple[Outcome, ...]
    """There is one outcome for each change that is not a plain no-op."""
    outputs: Mapping[str, StoredOutput]
    diagnostics: tuple[Diagnostic, ...]
    checks: tuple[CheckResult, ...] = ()
    stopped: bool = False
    seconds: float = 0.0
    mode: PlanMode = PlanMode.NORMAL

    @property
    def failed(self) -> bool:
        return self.stopped or any(diagnostic.is_error for diagnostic in self.diagnostics)
