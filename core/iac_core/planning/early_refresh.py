"""Refreshes stored objects as soon as their provider is configured, ahead of the walk.

A refresh needs the provider and the stored value, and nothing that the object depends on. The walk
still takes each result in its turn, so diagnostics, events and the plan come out as without this.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.graph import (
    CallNode,
    CloseNode,
    Graph,
    Node,
    OrphanNode,
    ProviderNode,
    ResourceNode,
)
from iac_core.evaluation.scheduler import Work
from iac_core.evaluation.walk import Around
from iac_core.events import Status
from iac_core.graphs import reachable
from iac_core.lifecycle import objects
from iac_core.planning.context import PlanContext
from iac_core.planning.orphans import connect_stored
from iac_core.planning.plan_builder import EarlyRead
from iac_core.planning.read_limits import ahead_of_turn
from iac_core.providers.protocol import ProviderDiagnostic, ProviderDiagnostics, errors_in

_AFTER_THE_WALK = -1.0


class _Stored(Struct, frozen=True):
    node: ResourceNode | OrphanNode
    address: ObjectAddress


class EarlyRefresh:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._workers: list[asyncio.Task[None]] = []
        self._is_over = False
        self._users: dict[Node, list[ResourceNode | OrphanNode]] = defaultdict(list)
        if not context.options.refresh or context.builder.state.is_empty:
            return
        graph = context.graph
        waiting = _behind_explicit_reads(graph)
        for node in context.selection.nodes:
            if not isinstance(node, ResourceNode | OrphanNode) or _is_read(node):
                continue
            # A block that needs no resource has its turn at once.
            if graph.upstream[node] and node not in waiting:
                for provider in (need for need in node.needs if isinstance(need, ProviderNode)):
                    self._users[provider].append(node)

    def around(self, inner: Around | None) -> Around | None:
        """Adds to a walk's hook, so that each provider's node goes on to start its reads."""

        def start_node(position: int, node: Node, start: Callable[[int], Work]) -> Work:
            work = inner(position, node, start) if inner else start(position)
            return self._after(node, work) if node in self._users else work

        return start_node if self._users else inner

    async def _after(self, provider: Node, configuring: Work) -> Status:
        status = configuring if isinstance(configuring, Status) else await configuring
        if status is Status.DONE:
            queue, count = self._stored(self._users[provider]), self._context.run.slots.widest
            self._workers += (asyncio.create_task(self._work(queue)) for _ in range(count))
        return status

    async def end(self) -> None:
        """Starts no more reads, and waits for those in flight."""
        self._is_over = True
        await asyncio.gather(*self._workers)

    def _stored(self, nodes: Sequence[ResourceNode | OrphanNode]) -> Iterator[_Stored]:
        context = self._context
        for node in nodes:
            for address in context.builder.stored(node.address):
                if not address.deposed and context.selection.includes(node, address.instance):
                    yield _Stored(node, address)

    async def _work(self, queue: Iterator[_Stored]) -> None:
        context, reads = self._context, self._context.builder.early_reads
        while True:
            await context.run.slots.acquire(_AFTER_THE_WALK)
            try:
                each = next((each for each in queue if each.address not in reads), None)
                if each is None or self._is_over or context.run.stopping:
                    return
                result = reads[each.address] = asyncio.get_running_loop().create_future()
                read = None
                try:
                    # The object's turn tries again, and reports what is wrong.
                    with suppress(DiagnosticError):
                        read = await self._read(each.node, each.address)
                finally:
                    result.set_result(read)
            finally:
                context.run.slots.release()

    async def _read(
        self, node: ResourceNode | OrphanNode, address: ObjectAddress
    ) -> EarlyRead | None:
        context, warnings = self._context, list[ProviderDiagnostic]()

        def report(diagnostics: ProviderDiagnostics) -> None:
            if errors_in(diagnostics):
                raise DiagnosticError
            warnings.extend(diagnostics)

        in_turn = connect_stored(context, node, address)
        if node in context.deferrals.nodes or not (provider := ahead_of_turn(in_turn.provider)):
            return None
        connection = replace(in_turn, provider=provider, report=report)
        before = await context.builder.upgraded(connection)
        after = await objects.refresh(connection, before)
        if after is None and any(map(_is_read, context.graph.upstream[node])):
            # A data source may open the way to an object, or write the file that it stands for.
            return None
        return EarlyRead(in_turn.provider, before, after, warnings)


def _is_read(node: Node) -> bool:
    return (
        isinstance(node, ResourceNode | OrphanNode)
        and node.address.resource.mode is not Mode.MANAGED
    )


def _behind_explicit_reads(graph: Graph) -> set[Node]:
    """Returns all that `depends_on` puts after a data source or an ephemeral resource.

    Such a block is there for its side effect, such as a tunnel or a login.
    """

    def holds_read(targets: Iterable[Node]) -> bool:
        found = reachable(targets, lambda node: node.needs if isinstance(node, CloseNode) else ())
        return any(map(_is_read, found))

    named: set[Node] = {
        node
        for node in graph.nodes
        if isinstance(node, ResourceNode | CallNode)
        and node.depends_on
        and holds_read(node.depends_on)
    }
    return named | graph.descendants(named) if named else named
