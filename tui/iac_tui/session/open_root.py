"""The app follows the runs of an open root from the screen's event loop."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from time import monotonic
from typing import TypeVar

from iac_core import api
from iac_core.api import Root, Run, Settings
from iac_core.diagnostics import Range
from iac_core.events import (
    BackendOpened,
    Event,
    ModulesLoaded,
    PlannedUnrefreshed,
    RunEvent,
    RunStarted,
)

T = TypeVar("T")
_SECONDS_BETWEEN_LOOKS = 0.025
_BATCH_SECONDS = 0.1
_FLOOD_SECONDS = 0.5
_FLOOD = 100
"""So many events in a batch mean that the engine is short of processor time, which frames take."""


async def in_batches(run: Run[T]) -> AsyncIterator[list[RunEvent]]:
    """Yields a run's events until it has ended, and an empty batch when only time has passed.

    The first diff does not wait for its batch to be due.
    """
    ended, had_diff, events = False, False, list[RunEvent]()
    while not ended:
        due = monotonic() + (_FLOOD_SECONDS if len(events) > _FLOOD else _BATCH_SECONDS)
        events = []
        while not ended and monotonic() < due:
            ended = await run.wait_async(_SECONDS_BETWEEN_LOOKS)
            events += (new := run.take_events())
            if not had_diff and any(type(each.event) is PlannedUnrefreshed for each in new):
                had_diff = True
                break
        yield events


class OpenRoot:
    """Holds a root of the engine, and what its runs have said of its backend and modules."""

    def __init__(self, root: Root, name: str) -> None:
        self.name = name
        self.api = root
        """Operations start here. It is replaced when the variables change, so do not keep it."""
        self.mask = root.mask
        self.workspace = ""
        """The name is empty until the first run has started."""
        self.backend_type = ""
        self.module_folders: Sequence[str] = ()
        self.downloaded: Mapping[str, Range] = {}
        """This gives the call that each downloaded module's directory belongs to."""
        self.asked: dict[str, api.Variable] = {}
        """Only the user can give these variables a value."""

    @property
    def settings(self) -> Settings:
        return self.api.settings

    @property
    def has_data_dir(self) -> bool:
        settings = self.settings
        return (settings.folder / (settings.environ.get("TF_DATA_DIR") or ".terraform")).exists()

    def titled(self, title: str) -> str:
        """Among several roots, a dialog says which one it works on."""
        return f"{title} in {self.name}" if self.name else title

    async def follow(self, run: Run[T]) -> T:
        """Waits for a trial plan or a question, which is no part of what the screen follows."""
        async for batch in in_batches(run):
            self.note(each.event for each in batch)
        return run.result()

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            if type(event) is RunStarted:
                self.workspace = event.workspace
            elif type(event) is BackendOpened:
                self.backend_type = event.type
            elif type(event) is ModulesLoaded:
                self.module_folders, self.downloaded = event.folders, event.downloaded
