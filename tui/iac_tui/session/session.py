"""A session is one run of the app. It only joins the parts, each of which has one subject."""

from collections.abc import Callable

from iac_core.api import Runtime, Settings
from iac_tui.session.applying import ApplyLoop
from iac_tui.session.launch import Launch
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.open_roots import OpenRoots
from iac_tui.session.planning import PlanLoop
from iac_tui.session.variables import GivenVariables
from iac_tui.session.workflow import Spawn, Workflow


class Session:
    """The parts live on the screen's event loop, and their commands never wait for the engine."""

    def __init__(
        self, settings: Settings, launch: Launch, spawn: Spawn, redraw: Callable[[], object]
    ) -> None:
        self.launch = launch
        limits = launch.roots.limits if launch.roots else {"parallelism": settings.parallelism}
        self.runtime = Runtime(**limits)
        self.roots = OpenRoots(self.runtime, settings, launch.roots)
        self.workflow = Workflow(launch, self.roots, spawn, redraw)
        self.planner = PlanLoop(self.workflow, self.roots)
        self.applier = ApplyLoop(self.workflow, self.runtime, self.roots, self.planner)
        self.refactored: list[str] = []
        """This names the root of each refactoring that this session has written and can undo."""

    @property
    def root(self) -> OpenRoot:
        """Gives the selected root. A command that waits for the user keeps the one it began on."""
        return self.roots.selected

    @property
    def variables(self) -> GivenVariables:
        return GivenVariables(self.root)
