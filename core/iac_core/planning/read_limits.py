"""Decides how many reads a plan has in flight at each provider.

Against a cloud, a plan's time goes to round trips. So unless the user has set a limit, a provider's
reads widen while its replies stay quick. That must never fail a plan that the usual limit allows.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import Any, cast

from iac_core.addresses.providers import ProviderAddress, ProviderSource
from iac_core.evaluation.providers import ProviderHost
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.schemas import Schemas
from iac_core.parallelism import USUAL_PARALLELISM, Slots
from iac_core.planning.deferrals import asks_for_later
from iac_core.providers.protocol import Provider, ProviderDiagnostics, Reply, errors_in
from iac_core.values.model import Value

WIDEST = 40
_ROUND_TRIP = 0.02
"""A call that can take fewer seconds waits for no network, so more at once would gain nothing."""
_SLOW = 2.0
"""A reply is slow if it takes this many times as long as the quickest of its kind."""
_BESIDE_READS = 4
_FIRST, _AT_ONCE = 1.0, 2.0
_SHORTEST_REST = 1.0
_SECONDS_BETWEEN_LOOKS = 0.1


class ReadLimit:
    """Holds the limit of one provider. Its aliases share it, since they may share an account."""

    def __init__(self, run: RunContext, objects: Slots, in_flight: set[object]) -> None:
        usual = run.slots.size if run.slots.is_given else USUAL_PARALLELISM
        self._run = run
        self._objects = objects
        self._in_flight = in_flight
        self._usual = usual
        self._widest = usual if run.slots.is_given else WIDEST
        self._calls = Slots(usual)
        self._beside_reads = Slots(_BESIDE_READS)
        self._quickest: dict[tuple[str, str], float] = {}
        self._first_call = self._narrowed_at = self._rested_at = 0.0
        self._seconds_in_calls = 0.0
        self.is_ahead = False
        """More has been asked by now than a plan in dependency order, at the usual limit, would."""
        self.has_failed = False
        """Once a read has failed, the rest go in their turn, and at the usual limit."""

    async def read(
        self,
        kind: tuple[str, str],
        ask: Callable[[], Awaitable[Reply]],
        retry: bool,
        urgency: float,
    ) -> Reply:
        """Makes a call. With `retry`, it is made again if being ahead may be what failed it."""
        while True:
            await (slots := self._slots_for(urgency)).acquire(urgency)
            try:
                while monotonic() < self._rested_at and not self._run.stopping:
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                began, was_full = monotonic(), self._objects.is_full or self._calls.is_full
                self._first_call = self._first_call or began
                self._in_flight.add(ask)
                reply = await ask()
                self._seconds_in_calls += (seconds := monotonic() - began)
                errors = errors_in(reply.diagnostics)
                if not errors or reply.lost or all(asks_for_later(each.code) for each in errors):
                    self._adjust(kind, began, seconds, was_full)
                    return reply
                if self.is_ahead and not self.has_failed:
                    self._fall_back()
                if not retry or began >= self._rested_at or self._run.stopping:
                    return reply
            finally:
                self._in_flight.discard(ask)
                slots.release()

    def _slots_for(self, urgency: float) -> Slots:
        """While reads may still widen, the most urgent calls need not wait for one to end."""
        has_room = self._calls.size + self._usual <= self._widest and not self.has_failed
        if urgency < _AT_ONCE or not has_room:
            return self._calls
        self.is_ahead = True
        return self._beside_reads

    def _adjust(self, kind: tuple[str, str], began: float, seconds: float, was_full: bool) -> None:
        quickest = self._quickest[kind] = min(seconds, self._quickest.get(kind, seconds))
        if quickest < _ROUND_TRIP:
            return
        # A call that began before the last narrowing says nothing of the present limit.
        if self.has_failed or began < self._narrowed_at:
            return
        if seconds > _SLOW * quickest:
            self._narrowed_at = monotonic()
            self._resize(max(self._usual, self._calls.size // 2))
        elif was_full and self._calls.size < self._widest:
            self.is_ahead = True
            self._resize(min(self._widest, self._calls.size + 2))

    def _fall_back(self) -> None:
        """Rests until a plan at the usual limit would have come as far.

        A rate limit that allows such a plan then has room again, however long its period is.
        """
        now, spent = monotonic(), self._seconds_in_calls
        at_usual_limit = max(self._first_call + spent / self._usual, now + _SHORTEST_REST)
        one_by_one = self._first_call + spent
        self.has_failed, self._rested_at = True, max(now, min(at_usual_limit, one_by_one))
        self._resize(self._usual)

    def _resize(self, size: int) -> None:
        self._objects.resize(self._objects.size + size - self._calls.size)
        self._calls.resize(size)


class ReadLimits:
    """Stands between one plan and its providers, and puts every read under its provider's limit."""

    def __init__(self, host: ProviderHost, run: RunContext) -> None:
        self._host = host
        self._run = run
        self._limits: dict[ProviderSource, ReadLimit] = {}
        self.providers: dict[ProviderAddress, Provider] = {}
        """These have been configured without an error."""
        self.in_flight: set[object] = set()
        """This holds one item for each call that awaits its reply."""
        self.slots = run.slots if run.slots.is_given else Slots(widest=WIDEST)
        """These limit the objects that are being planned, and grow as any provider's reads do."""

    def _of(self, source: ProviderSource) -> ReadLimit:
        if source not in self._limits:
            self._limits[source] = ReadLimit(self._run, self.slots, self.in_flight)
        return self._limits[source]

    @property
    def schemas(self) -> Schemas:
        return self._host.schemas

    def any_instance(self, source: ProviderSource) -> Provider:
        return self._host.any_instance(source)

    async def configured(
        self, address: ProviderAddress, config: Value, allow_deferral: bool
    ) -> tuple[Provider, ProviderDiagnostics]:
        provider, diagnostics = await self._host.configured(address, config, allow_deferral)
        limited = cast(Provider, _Limited(provider, self._of(address.source), retry=True))
        if not errors_in(diagnostics):
            self.providers[address] = limited
        return limited, diagnostics


def ahead_of_turn(provider: Provider) -> Provider | None:
    """Returns the provider for reads that their turn will retry, or None if they must wait."""
    if not isinstance(provider, _Limited) or provider.limit.has_failed:
        return None
    provider.limit.is_ahead = True
    return cast(Provider, _Limited(provider.provider, provider.limit, retry=False))


def before_reads(provider: Provider, *, at_once: bool) -> Provider:
    """Returns the provider for calls that somebody is waiting to see, which go to the front."""
    assert isinstance(provider, _Limited)
    urgency = _AT_ONCE if at_once else _FIRST
    return cast(Provider, _Limited(provider.provider, provider.limit, retry=False, urgency=urgency))


class _Limited:
    """Passes each call on to a provider. Those that may ask its API go under the limit."""

    def __init__(
        self, provider: Provider, limit: ReadLimit, *, retry: bool, urgency: float = 0.0
    ) -> None:
        self.provider = provider
        self.limit = limit
        self._retry = retry
        self._urgency = urgency

    def __getattr__(self, name: str) -> Any:
        call = getattr(self.provider, name)
        if name in ("refresh", "read_data", "import_object", "plan"):
            call = partial(self._read, name, call)
        setattr(self, name, call)
        return call

    def _read(
        self, name: str, call: Callable[..., Awaitable[Reply]], type: str, *arguments: object
    ) -> Awaitable[Reply]:
        return self.limit.read(
            (name, type), partial(call, type, *arguments), self._retry, self._urgency
        )
