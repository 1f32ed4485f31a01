"""Hands the operations of one root to the runtime's thread."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from iac_core import operations
from iac_core.masking.secrets import Secrets
from iac_core.runtime.budget import Budget
from iac_core.runtime.event_loop import LoopThread
from iac_core.runtime.run import Channel, Run
from iac_core.runtime.settings import Settings

if TYPE_CHECKING:
    from iac_core.operations.context import OperationContext
    from iac_core.operations.runner import RootRunner
    from iac_core.plans.model import Plan

_T = TypeVar("_T")


class SharedRuntime:
    """What the roots of one runtime have in common, and its runs that have not ended."""

    def __init__(self, budget: Budget, *, cache_reads: bool) -> None:
        self.budget = budget
        self.cache_reads = cache_reads
        self.secrets = Secrets()
        self._runs: list[Run[Any]] = []
        self._is_closed = False
        self._thread: LoopThread | None = None
        self._starting = Lock()

    @property
    def runs(self) -> list[Run[Any]]:
        # A run's waiters wake before its callbacks have removed it.
        return [run for run in list(self._runs) if not run.done]

    def start(self, operation: Callable[[Channel], Coroutine[Any, Any, _T]]) -> Run[_T]:
        with self._starting:
            if self._is_closed:
                raise RuntimeError("This runtime has been closed, so it starts no operation.")
            self._thread = self._thread or LoopThread()
            run = Run(self._thread, operation)
            self._runs.append(run)
        run.when_done(lambda: self._runs.remove(run))
        return run

    def close_if_idle(self) -> bool:
        """Ends the thread unless a run is under way, which that would cut short."""
        with self._starting:
            if self.runs:
                return False
            thread, self._thread, self._is_closed = self._thread, None, True
        if thread:
            thread.close()
        return True


class RootSlot:
    """One root's place in a runtime. Its runner is made, and imported, on the runtime's thread."""

    def __init__(self, shared: SharedRuntime, name: str) -> None:
        self.shared = shared
        self.name = name
        self.is_used = False

    @cached_property
    def runner(self) -> RootRunner:
        shared, self.is_used = self.shared, True
        return operations.runner.RootRunner(
            shared.secrets, shared.budget, cache_reads=shared.cache_reads
        )


class Launcher(Struct, frozen=True):
    """Starts operations on one root, with one choice of settings."""

    seat: RootSlot
    settings: Settings

    def start(
        self,
        work: Callable[[OperationContext], Awaitable[_T]],
        *,
        providers: bool = False,
        apply_follows: bool = False,
        repeatable: bool = True,
        overlay: Mapping[str, str] = {},
        plan: Plan | None = None,
    ) -> Run[_T]:
        """With a `plan`, the work sees the configuration and variables that it was made from."""

        async def perform(channel: Channel) -> _T:
            return await self.seat.runner.perform(
                work,
                operations.sources.Sources(self.settings, overlay, plan),
                channel.sink(self.seat.name),
                channel.stop,
                providers=providers,
                apply_follows=apply_follows,
                repeatable=repeatable,
            )

        return self.seat.shared.start(perform)
