"""Lets a plan reuse a provider's answers to the plan before, so that an edit shows at once."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import aclosing
from time import time

from msgspec import Struct

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Severity
from iac_core.providers.protocol import (
    Listed,
    Provider,
    ProviderDiagnostic,
    ProviderDiagnostics,
    RemoteObject,
    Reply,
    StoredData,
    errors_in,
)
from iac_core.values.model import Null, Value

_CUT_OFF = Listed(diagnostics=[ProviderDiagnostic(Severity.ERROR, "Listing was cut short")])


class CacheUse(Struct):
    """Says whether one plan may reuse answers, and is shared by all of the plan's providers."""

    reuse: bool = False
    oldest: float | None = None
    """`oldest` is the time of the oldest refresh that was reused."""

    def note_reuse(self, taken_at: float) -> None:
        self.oldest = min(self.oldest or taken_at, taken_at)


class CachingProvider:
    """Answers from memory only a question that is the same in every part."""

    def __init__(self, provider: Provider, cache_use: CacheUse) -> None:
        self._provider = provider
        self._cache_use = cache_use
        self._earlier: dict[Hashable, tuple[float, Reply]] = {}
        self._answers: dict[Hashable, tuple[float, Reply]] = {}
        self._lists: dict[Hashable, list[Listed]] = {}
        self.schema = provider.schema
        self.validate_configuration = provider.validate_configuration
        self.configure = provider.configure
        self.move = provider.move
        self.apply = provider.apply
        self.open_ephemeral = provider.open_ephemeral
        self.renew_ephemeral = provider.renew_ephemeral
        self.close_ephemeral = provider.close_ephemeral
        self.plan_action = provider.plan_action
        self.invoke_action = provider.invoke_action
        self.configured_functions = provider.configured_functions
        self.call_function = provider.call_function
        self.stop = provider.stop
        self.close = provider.close

    def begin(self, cache_use: CacheUse) -> None:
        """Starts a plan. Older answers are kept too, since a broken edit may soon be mended."""
        self._cache_use = cache_use
        self._earlier = self._earlier | self._answers if cache_use.reuse else {}
        self._answers = {}
        if not cache_use.reuse:
            self._lists = {}

    async def _recall(
        self, question: Hashable, ask: Callable[[], Awaitable[Reply]], *, looks: bool = False
    ) -> Reply:
        if self._earlier and (answer := self._earlier.get(question)):
            if looks:
                self._cache_use.note_reuse(answer[0])
            return answer[1]
        asked, reply = time(), await ask()
        # What was missing may have been made since, by someone who is now trying again.
        is_missing = looks and isinstance(reply.object.value, Null)
        if not errors_in(reply.diagnostics) and not is_missing:
            self._answers[question] = asked, reply
        return reply

    async def validate(self, mode: Mode, type: str, config: Value) -> ProviderDiagnostics:
        async def ask() -> Reply:
            return Reply(diagnostics=await self._provider.validate(mode, type, config))

        return (await self._recall(("validate", mode, type, config), ask)).diagnostics

    async def upgrade(self, type: str, stored: StoredData) -> Reply:
        if stored.flat is not None:
            return await self._provider.upgrade(type, stored)
        return await self._recall(
            ("upgrade", type, stored), lambda: self._provider.upgrade(type, stored)
        )

    async def refresh(self, type: str, current: RemoteObject, meta: Value | None) -> Reply:
        return await self._recall(
            ("refresh", type, current, meta),
            lambda: self._provider.refresh(type, current, meta),
            looks=True,
        )

    async def plan(
        self, type: str, prior: RemoteObject, proposed: Value, config: Value, meta: Value | None
    ) -> Reply:
        return await self._recall(
            ("plan", type, prior, config, meta),
            lambda: self._provider.plan(type, prior, proposed, config, meta),
            looks=True,
        )

    async def import_object(self, type: str, id: str, identity: Value | None) -> Reply:
        return await self._recall(
            ("import", type, id, identity),
            lambda: self._provider.import_object(type, id, identity),
            looks=True,
        )

    async def list_objects(
        self, type: str, config: Value, include_objects: bool, limit: int
    ) -> AsyncGenerator[Listed]:
        """A list that was cut off is remembered as that, so that no edit waits for it again."""
        question = type, config, include_objects, limit
        if self._cache_use.reuse and question in self._lists:
            for answer in self._lists[question]:
                yield answer
            return
        heard = self._lists[question] = [_CUT_OFF]
        answers = self._provider.list_objects(type, config, include_objects, limit)
        async with aclosing(answers):
            async for answer in answers:
                heard.insert(-1, answer)
                yield answer
        heard.pop()

    async def read_data(self, type: str, config: Value, meta: Value | None) -> Reply:
        return await self._recall(
            ("read", type, config, meta),
            lambda: self._provider.read_data(type, config, meta),
            looks=True,
        )
