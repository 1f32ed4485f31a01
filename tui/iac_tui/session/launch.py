"""A launch is what the command line asks the app to do."""

from typing import Literal, TypeAlias

from msgspec import Struct

from iac_core.plans.model import PlanOptions
from iac_tui.session.root_selection import RootSelection

AppCommand: TypeAlias = Literal["open", "plan", "apply", "destroy", "review", "console"]


class ConsoleView(Struct, frozen=True):
    """Says where the console looks: into which module instance, and whether at planned values."""

    module: str = ""
    is_planned: bool = False


class Launch(Struct, frozen=True):
    command: AppCommand = "open"
    options: PlanOptions = PlanOptions()
    plan_file: str = ""
    roots: RootSelection | None = None
    """Without a selection the app opens the directory, or, if it is bare, the roots below it."""
    console: ConsoleView = ConsoleView()

    @property
    def may_look_below(self) -> bool:
        """An address means nothing above the roots, and to change them all takes `-all`."""
        options = self.options
        has_address = options.targets or options.excludes or options.replace or options.invoke
        return self.command == "open" and not has_address

    @property
    def may_apply(self) -> bool:
        return self.command not in ("plan", "review")

    @property
    def must_apply(self) -> bool:
        """Says whether leaving a plan unapplied is a failure, as it is for OpenTofu's `apply`."""
        return self.command in ("apply", "destroy")
