"""The runtime, from which roots are opened."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from iac_core import api
from iac_core.api.launcher import Launcher, RootSlot, SharedRuntime
from iac_core.api.root import Root
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.masking.mask import Mask
from iac_core.runtime.budget import Budget
from iac_core.runtime.settings import Settings
from iac_core.stopping import Stop

if TYPE_CHECKING:
    from iac_core.repository.model import Repository


class Runtime:
    """Owns the event loop and the provider processes of any number of roots.

    It runs on a thread of its own, so the caller needs no event loop and may have one. Close it,
    or use it in a `with` block: until then the program cannot exit.
    """

    def __init__(
        self, *, roots_at_once: int = 8, parallelism: int | None = None, cache_reads: bool = True
    ) -> None:
        """At most `roots_at_once` roots have providers running, and the others wait their turn.

        `parallelism` limits the operations of all roots together, in place of each root's own
        limit. Without `cache_reads`, no plan can reuse a refresh, and less memory is used.
        """
        self._shared = SharedRuntime(Budget(roots_at_once, parallelism), cache_reads=cache_reads)
        self._launchers: list[Launcher] = []
        self._interrupts = 0
        self.mask: Mask = self._shared.secrets
        """Hides every secret that this runtime's operations have met so far."""

    def open(self, settings: Settings | Path, name: str = ".") -> Root:
        """Gives the root in a directory. Nothing is read until an operation is started."""
        settings = Settings(settings) if isinstance(settings, Path) else settings
        return Root(self._launcher(settings, name))

    def open_roots(self, repository: Repository, settings: Settings | None = None) -> api.Roots:
        """Gives the roots of a repository. `settings` go to each, but for their directory."""
        settings = settings or Settings(repository.top)
        return api.Roots(self._shared, self._launcher, repository, settings)

    def _launcher(self, settings: Settings, name: str) -> Launcher:
        launcher = Launcher(RootSlot(self._shared, name), settings)
        self._launchers.append(launcher)
        return launcher

    @property
    def busy(self) -> bool:
        """Whether any run has yet to end."""
        return bool(self._shared.runs)

    def stop(self, level: Stop = Stop.GRACEFUL) -> None:
        """Stops every run that has been started. It is safe in a signal handler."""
        for run in self._shared.runs:
            run.stop(level)

    def close(self) -> None:
        """Waits for every run, releases the locks that are kept, and ends the providers.

        Each Ctrl-C meanwhile stops the runs more firmly, and is raised once they have ended.
        Raises `DiagnosticError` if a lock cannot be released.
        """
        interrupted = self._wait_until(lambda: not self.busy)
        launchers, self._launchers = self._launchers, []
        closings = [Root(each).close() for each in launchers if each.seat.is_used]
        interrupted |= self._wait_until(self._shared.close_if_idle)
        failures: list[Diagnostic] = []
        for closing in closings:
            try:
                closing.result()
            except DiagnosticError as failure:
                failures += failure.diagnostics
        if failures:
            raise DiagnosticError(*failures)
        if interrupted:
            raise KeyboardInterrupt

    def _wait_until(self, is_over: Callable[[], bool]) -> bool:
        """Waits for runs to end, and says whether Ctrl-C came. Leaving early could lose results."""
        interrupted = False
        while True:
            try:
                while not is_over():
                    for run in self._shared.runs:
                        run.wait()
                return interrupted
            except KeyboardInterrupt:
                interrupted = True
                self._stop_more_firmly()

    def _stop_more_firmly(self) -> None:
        self._interrupts += 1
        self.stop(Stop(min(self._interrupts, Stop.KILL)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        """An exception, such as Ctrl-C, stops the runs gracefully before they are waited for."""
        if failure:
            self._stop_more_firmly()
        self.close()
