"""A launch is what the command line asks the app to do."""

from typing import Literal

from msgspec import Struct

from iac_core.plans.model import PlanOptions


class RootSelection(Struct, frozen=True):
    """Holds `-root` and `-changed`. Without either, every root below the directory is chosen."""

    patterns: tuple[str, ...] = ()
    changed_since: str | None = None


class Launch(Struct, frozen=True):
    command: Literal["open", "plan", "apply", "destroy", "review", "console"] = "open"
    options: PlanOptions = PlanOptions()
    plan_file: str = ""
    roots: RootSelection | None = None
    """Without a selection the app opens the directory, or, if it is bare, the roots below it."""

    @property
    def may_apply(self) -> bool:
        return self.command not in ("plan", "review")

    @property
    def must_apply(self) -> bool:
        """Says whether leaving a plan unapplied is a failure, as it is for OpenTofu's `apply`."""
        return self.command in ("apply", "destroy")
