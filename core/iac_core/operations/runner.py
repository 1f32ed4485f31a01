"""Gives each operation on one root its turn, its providers and its way of being stopped."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from iac_core.backends.remote_secrets import RemoteSecrets
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.run_context import RunContext
from iac_core.events import RunStarted, Sink
from iac_core.masking.secrets import Secrets
from iac_core.operations.context import OperationContext, RootMemory
from iac_core.operations.errors import masking_errors
from iac_core.operations.sources import Sources
from iac_core.parallelism import Slots
from iac_core.runtime.budget import Budget
from iac_core.runtime.provider_pool import PoolUse, ProviderPool
from iac_core.stopping import Stop, StopSignal
from iac_core.values.model import Value

_T = TypeVar("_T")


class RootRunner:
    """Lives on the runtime's loop. It runs one operation at a time, and masks their errors."""

    def __init__(self, secrets: Secrets, budget: Budget, *, cache_reads: bool) -> None:
        self._secrets = secrets
        self._budget = budget
        self._pool = ProviderPool(secrets, cache_reads=cache_reads)
        self._memory = RootMemory()
        self._turn = asyncio.Lock()

    async def perform(
        self,
        work: Callable[[OperationContext], Awaitable[_T]],
        sources: Sources,
        sink: Sink,
        stop: StopSignal,
        *,
        providers: bool = False,
        apply_follows: bool = False,
        repeatable: bool = True,
    ) -> _T:
        """`providers` says that the work will configure some, so that they can start at once.

        Such work starts over once, if it is `repeatable`, when an outdated schema made it fail.
        A kept lock outlasts neither a failure nor such work, unless an apply follows it.
        """

        async def attempt(may_repeat: bool) -> _T:
            context = self._context(sources, sink, stop)
            run, reader = context.run, partial(_read_remote_state, context)

            async def must_repeat() -> bool:
                return may_repeat and not stop.reached() and await self._pool.correct_schemas()

            async def work_and_unlock() -> _T:
                keeps_lock = False
                try:
                    # Work that needs the workspace raises this itself, and closing must not.
                    with suppress(DiagnosticError):
                        sink(RunStarted(sources.workspace))
                    if providers:
                        self._pool.start_early()
                    result = await work(context)
                    keeps_lock = (apply_follows or not providers) and not run.failed
                    return result
                finally:
                    if not keeps_lock:
                        await context.release_kept_lock()

            with (
                masking_errors(self._secrets, lambda: run.diagnostics),
                self._pool.serving(
                    PoolUse(sources.settings, reader, run.report, apply_follows, may_repeat)
                ),
                stop.on(Stop.INTERRUPT, self._pool.stop),
                stop.on(Stop.KILL, self._pool.stop),
            ):
                try:
                    result = await work_and_unlock()
                    if not (run.failed and await must_repeat()):
                        return result
                except DiagnosticError as failure:
                    # The errors with a class of their own, such as a held lock, need no schema.
                    if type(failure) is not DiagnosticError or not await must_repeat():
                        raise
            return await attempt(may_repeat=False)

        async with self._turn, self._budget.using(self._pool, stop, walks=providers):
            return await attempt(may_repeat=providers and repeatable and sources.plan is None)

    def _context(self, sources: Sources, sink: Sink, stop: StopSignal) -> OperationContext:
        slots = self._budget.calls or Slots(sources.settings.parallelism)
        return OperationContext(
            sources,
            RunContext(sink, self._secrets, slots, stop.reached),
            stop,
            self._pool,
            RemoteSecrets(sources.read_remote_state, self._secrets),
            self._memory,
            self._budget,
        )


async def _read_remote_state(
    context: OperationContext, type: str, config: Value, workspace: str, name: str
) -> dict[str, Value]:
    return await context.reading(lambda: context.remote_states.read(type, config, workspace, name))
