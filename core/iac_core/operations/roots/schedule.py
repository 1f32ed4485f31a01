"""Runs some work on each of several roots, as soon as the roots that it waits for are done."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from time import monotonic
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import DiagnosticError
from iac_core.events import RootEnded, RootQueued
from iac_core.operations.context import OperationContext
from iac_core.operations.roots.handover import Handover
from iac_core.operations.runner import RootRunner
from iac_core.operations.sources import Sources
from iac_core.plans.roots import RootEnding, RootResult
from iac_core.repository.model import Repository
from iac_core.runtime.run import Channel
from iac_core.runtime.settings import Settings

_T = TypeVar("_T")


class RootsContext(Struct, frozen=True):
    """Holds what the runtime lends to one operation on several roots."""

    repository: Repository
    settings: Callable[[str], Settings]
    runner: Callable[[str], RootRunner]
    channel: Channel
    roots_at_once: int
    keeps_providers: bool
    """A later plan may reuse this one's refresh, which lives with the providers."""

    async def perform(
        self,
        name: str,
        work: Callable[[OperationContext], Awaitable[_T]],
        sources: Sources | None = None,
        *,
        providers: bool = False,
        repeatable: bool = True,
        handover: Handover | None = None,
    ) -> _T:
        def may_close(context: OperationContext) -> bool:
            # After a failure, the runner has yet to ask whether a schema was outdated.
            return not self.keeps_providers and not context.run.failed

        async def and_close(context: OperationContext) -> _T:
            def hand_over() -> None:
                if handover and may_close(context):
                    context.providers.begin_closing()
                    handover.make_room(name)

            if handover:
                stored = partial(handover.note_stored, name)
                context = replace(context, done_with_providers=hand_over, state_stored=stored)
            result = await work(context)
            if may_close(context):
                await context.providers.close()
            return result

        if handover:
            await handover.take_over(name)
        return await self.runner(name).perform(
            and_close,
            sources or Sources(self.settings(name)),
            self.channel.sink(name),
            self.channel.stop,
            providers=providers,
            repeatable=repeatable,
        )


class NotNow(Exception):
    """The work on a root raises this if the root must wait for the next round."""

    def __init__(self, blocked_by: str) -> None:
        self.blocked_by = blocked_by


async def in_order(
    context: RootsContext,
    waits: Mapping[str, Sequence[str]],
    work: Callable[[str], Awaitable[_T]],
    failed: Callable[[_T], bool],
    at_once: int,
    handover: Handover | None = None,
) -> dict[str, RootResult[_T]]:
    """A root that does not end well keeps only those that wait for it from starting."""
    places, channel = asyncio.Semaphore(at_once), context.channel

    async def attempt(name: str) -> RootResult[_T]:
        awaited = [
            await tasks[other]
            for other in waits[name]
            if not (handover and await handover.is_stored_before(other, tasks[other]))
        ]
        # A failure matters more than a wait.
        for other in sorted(awaited, key=lambda each: each.ending is RootEnding.LATER):
            if other.ending is RootEnding.LATER:
                return RootResult(name, RootEnding.LATER, blocked_by=other.name)
            if other.ending is not RootEnding.DONE:
                cause = other.name if other.ending is RootEnding.FAILED else other.blocked_by
                return RootResult(name, RootEnding.SKIPPED, blocked_by=cause)
        channel.sink(name)(RootQueued(monotonic()))
        async with places:
            if channel.stop.reached():
                return RootResult(name, RootEnding.SKIPPED)
            began = monotonic()
            try:
                value = await work(name)
            except NotNow as waiting:
                return RootResult(name, RootEnding.LATER, blocked_by=waiting.blocked_by)
            except DiagnosticError as failure:
                return RootResult(name, RootEnding.FAILED, None, failure, "", monotonic() - began)
            ending = RootEnding.FAILED if failed(value) else RootEnding.DONE
            return RootResult(name, ending, value, seconds=monotonic() - began)

    async def run(name: str) -> RootResult[_T]:
        result = await attempt(name)
        channel.sink(name)(RootEnded(result, monotonic()))
        if handover:
            await handover.end(name, is_done=result.ending is RootEnding.DONE)
        return result

    tasks: dict[str, asyncio.Task[RootResult[_T]]] = {}
    tasks.update((name, asyncio.create_task(run(name))) for name in waits)
    # Even a fault of ours in one root must leave the others to finish and to store their states.
    await asyncio.gather(*tasks.values(), return_exceptions=True)
    return {name: task.result() for name, task in tasks.items()}
