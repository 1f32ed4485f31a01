"""Makes list calls, and gives up on those that hang or that the user stops."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager, nullcontext

from iac_core.addresses.providers import ProviderAddress
from iac_core.diagnostics import Severity
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.schemas import Schemas
from iac_core.lifecycle.objects import with_marks
from iac_core.listing.model import Found
from iac_core.providers.protocol import Provider, ProviderDiagnostic, errors_in
from iac_core.values.model import NULL, Null, ObjectValue, Value

_SECONDS_IN_A_SLOT = 2
"""A call that takes longer is mostly waiting to retry, so another may start beside it."""


class GaveUp(Exception):
    """A call was not made or not waited for. The message says why."""


class Caller:
    """Calls the configured providers of one run. With `patience`, silence ends a call."""

    def __init__(
        self,
        run: RunContext,
        schemas: Schemas,
        providers: Mapping[ProviderAddress, Provider],
        patience: float | None,
    ) -> None:
        self.run = run
        self.schemas = schemas
        self.providers = providers
        self._patience = patience
        self._waiting: set[asyncio.Timeout] = set()
        self._backlog = asyncio.Lock()
        self._reason = ""

    def give_up(self, reason: str = "It was stopped.") -> None:
        """Ends the calls in flight, and refuses new ones."""
        self._reason = reason
        for timeout in self._waiting:
            if not timeout.expired():
                timeout.reschedule(0)

    @asynccontextmanager
    async def turn(self, *, can_wait: bool = False) -> AsyncIterator[Callable[[], None]]:
        """Waits for a slot, and gives a function to call at each sign of life. Raises `GaveUp`.

        Calls that `can_wait` join the queue one at a time, so a long backlog holds no other up.
        """
        loop, slots, patience = asyncio.get_running_loop(), self.run.slots, self._patience
        async with self._backlog if can_wait else nullcontext():
            await slots.acquire()
        held = [slots]
        quiet: asyncio.TimerHandle | None = None

        def release() -> None:
            if held:
                held.pop().release()

        def heard() -> None:
            nonlocal quiet
            if patience and not self._reason and not timeout.expired():
                timeout.reschedule(loop.time() + patience)
                if quiet:
                    quiet.cancel()
                quiet = loop.call_later(_SECONDS_IN_A_SLOT, release)

        timeout = asyncio.timeout(None)
        try:
            if self._reason:
                raise GaveUp(self._reason)
            async with timeout:
                self._waiting.add(timeout)
                heard()
                yield heard
        except TimeoutError:
            silence = f"The provider gave no answer for {patience or 0:g} s."
            raise GaveUp(self._reason or silence) from None
        finally:
            self._waiting.discard(timeout)
            if quiet:
                quiet.cancel()
            release()

    async def list(
        self,
        provider: ProviderAddress,
        type: str,
        config: Value,
        take: Callable[[Found], None],
        *,
        include_objects: bool,
        limit: int,
    ) -> list[ProviderDiagnostic]:
        """Hands each object to `take` as it arrives, up to the first error."""
        block = self.schemas[provider.source].resources[type].block
        said: list[ProviderDiagnostic] = []
        left = limit
        try:
            answers = self.providers[provider].list_objects(type, config, include_objects, limit)
            async with self.turn() as heard, aclosing(answers):
                async for answer in answers:
                    heard()
                    said += answer.diagnostics
                    if errors_in(answer.diagnostics) or not left:
                        break
                    identity, value = answer.object.identity, answer.object.value
                    if isinstance(identity, ObjectValue):
                        is_wanted = include_objects and not isinstance(value, Null)
                        value = with_marks(block, value, ()) if is_wanted else NULL
                        self.run.secrets.collect(value)
                        take(Found(type, provider, identity, answer.display_name, value))
                        if not (left := left - 1):
                            break
        except GaveUp as reason:
            said.append(ProviderDiagnostic(Severity.ERROR, "Listing was cut short", str(reason)))
        return said


def one_line(diagnostic: ProviderDiagnostic) -> str:
    return " ".join(": ".join(filter(None, (diagnostic.summary, diagnostic.detail))).split())
