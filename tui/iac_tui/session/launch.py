"""A launch is what the command line asks the app to do."""

from typing import Literal

from msgspec import Struct

from iac_core.plans.model import PlanOptions


class Launch(Struct, frozen=True):
    command: Literal["open", "plan", "apply", "destroy", "review", "console"] = "open"
    options: PlanOptions = PlanOptions()
    plan_file: str = ""

    @property
    def may_apply(self) -> bool:
        return self.command not in ("plan", "review")

    @property
    def must_apply(self) -> bool:
        """Says whether leaving a plan unapplied is a failure, as it is for OpenTofu's `apply`."""
        return self.command in ("apply", "destroy")
