"""The app follows the runs of an open root from the screen's event loop."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from iac_core.api import Root, Run, Settings
from iac_core.events import BackendOpened, Event, ModulesLoaded, RunStarted

T = TypeVar("T")
Listener = Callable[[Sequence[Event]], None]
_BATCH_SECONDS = 0.1
_FLOOD_SECONDS = 0.5
_FLOOD = 100
"""So many events in a batch mean that the engine is short of processor time, which frames take."""


def _ignore(events: Sequence[Event]) -> None:
    """A trial plan or a question is no part of the run that the screen follows."""


class OpenRoot:
    """Holds a root of the engine, and what its runs have said of its backend and modules."""

    def __init__(self, root: Root) -> None:
        self.api = root
        """Operations start here. It is replaced when the variables change, so do not keep it."""
        self.mask = root.mask
        self.workspace = ""
        """The name is empty until the first run has started."""
        self.backend_type = ""
        self.module_folders: Sequence[str] = ()

    @property
    def settings(self) -> Settings:
        return self.api.settings

    async def follow(self, run: Run[T], listener: Listener = _ignore) -> T:
        """Waits for a run, and gives `listener` its events in batches.

        The run goes on if its caller is cancelled.
        """
        ended, events = False, list[Event]()
        while not ended:
            ended = await run.wait_async(_FLOOD_SECONDS if len(events) > _FLOOD else _BATCH_SECONDS)
            events = [each.event for each in run.take_events()]
            for event in events:
                if type(event) is RunStarted:
                    self.workspace = event.workspace
                elif type(event) is BackendOpened:
                    self.backend_type = event.type
                elif type(event) is ModulesLoaded:
                    self.module_folders = event.folders
            listener(events)
        return run.result()
