"""Starts the next root's providers while the root before it stores its state and unlocks.

The next root's own work, from its login on, waits until the other's plan is made or its state is
stored.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from iac_core.diagnostics import DiagnosticError
from iac_core.operations.context import OperationContext
from iac_core.operations.sources import Sources

if TYPE_CHECKING:
    from iac_core.operations.roots.schedule import RootsContext


class Handover:
    """A root that ends its providers makes room for those of one other, so memory does not grow.

    A provider may read files as it starts, so it starts only when the roots that it waits for have
    made all their changes.
    """

    def __init__(self, context: "RootsContext", waits: Mapping[str, Sequence[str]]) -> None:
        """`waits` holds only the roots whose work needs providers."""
        self._context = context
        self._awaited = {name: set(others) for name, others in waits.items()}
        self._followers: dict[str, list[str]] = {}
        for name, others in waits.items():
            for other in others:
                self._followers.setdefault(other, []).append(name)
        self._next = dict.fromkeys(name for name, others in waits.items() if not others)
        """These roots wait for no other's providers, and have yet to start their own."""
        self._unused: dict[str, asyncio.Task[None]] = {}
        self._stored: dict[str, asyncio.Future[None]] = defaultdict(asyncio.Future)

    async def take_over(self, name: str) -> None:
        """The root's own operation is about to begin, with any providers that were started."""
        self._forget(name)
        if starting := self._unused.pop(name, None):
            await starting

    def make_room(self, name: str) -> None:
        """The root has made all its calls, none has failed, and its providers are ending."""
        self._release_followers(name)
        if self._next and not self._context.channel.stop.reached():
            self._forget(chosen := next(iter(self._next)))
            self._unused[chosen] = asyncio.create_task(self._lend(chosen, _start_providers))

    def note_stored(self, name: str) -> None:
        self._stored[name].set_result(None)

    async def is_stored_before(self, name: str, ending: asyncio.Task[Any]) -> bool:
        """Waits until the root has ended, or has only the unlock left of a successful apply."""
        await asyncio.wait([self._stored[name], ending], return_when=asyncio.FIRST_COMPLETED)
        return self._stored[name].done()

    async def end(self, name: str, *, is_done: bool) -> None:
        """The root has ended, perhaps without an operation that would have used its providers."""
        self._forget(name)
        if is_done:
            self._release_followers(name)
        if starting := self._unused.pop(name, None):
            await starting
            await self._lend(name, lambda root: root.providers.close())

    def _forget(self, name: str) -> None:
        self._next.pop(name, None)
        self._awaited.pop(name, None)

    def _release_followers(self, name: str) -> None:
        for follower in self._followers.pop(name, ()):
            if awaited := self._awaited.get(follower):
                awaited.discard(name)
                if not awaited:
                    self._next[follower] = None

    async def _lend(self, name: str, work: Callable[[OperationContext], Awaitable[None]]) -> None:
        context = self._context
        # The root's own operation says what is wrong.
        with suppress(DiagnosticError):
            await context.runner(name).perform(
                work,
                Sources(context.settings(name)),
                lambda event: None,
                context.channel.stop,
                apply_follows=True,
            )


async def _start_providers(root: OperationContext) -> None:
    await root.budget.claim(root.providers, root.stop)
    root.providers.start_early()
