"""The monitor and the graph describe a node with these lines."""

import re
from collections.abc import Iterator
from sys import maxsize

from iac_core.events import Logged, NodeKind, Operation, Phase, Status
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.graph.statuses import DEFERRED, MARKS
from iac_tui.present.plan.kinds import Kind
from iac_tui.present.results import duration
from iac_tui.present.text.fitting import clip, last_steps, spread
from iac_tui.present.text.lines import Line, Role, Span, cells
from iac_tui.present.text.wrapping import line_width
from iac_tui.session.progress import Progress
from iac_tui.session.walk import ENDED, Walk

_KINDS = {
    Operation.CREATE: Kind.CREATE,
    Operation.UPDATE: Kind.UPDATE,
    Operation.DELETE: Kind.DELETE,
    Operation.FORGET: Kind.FORGET,
    Operation.IMPORT: Kind.IMPORT,
    Operation.READ: Kind.READ,
    Operation.INVOKE: Kind.INVOKE,
}
_DOING = {
    Operation.REFRESH: "refreshing",
    Operation.PLAN: "planning",
    Operation.IMPORT: "importing",
    Operation.READ: "reading",
    Operation.OPEN: "opening",
    Operation.CREATE: "creating",
    Operation.UPDATE: "updating",
    Operation.DELETE: "destroying",
    Operation.FORGET: "forgetting",
    Operation.PROVISION: "provisioning",
    Operation.INVOKE: "running",
}
_MOST_NAMED = 12
_LEAST_ADDRESS = 12

_PROVIDER = re.compile(r'provider\["[^"]*/([^"]*)"\]')


def node_name(walk: Walk, number: int, label: str = "") -> Line:
    """The name has its operation's symbol, which tells the halves of a replacement apart."""
    node = walk.nodes[number]
    quiet = walk.status[number] in (Status.WAITING, Status.QUEUED, Status.SKIPPED)
    name = Span(label or node.label, Role.MUTED if quiet else Role.PLAIN)
    kind = _KINDS.get(node.operation) if node.operation else None
    return (name,) if kind is None else (Span(f"{kind.symbol} ", kind.role), name)


def node_row(walk: Walk, node: int, name: Line, now: float, width: int) -> Line:
    """Where two addresses do not fit, that of the other node gives way first."""
    return spread(name, _note(walk, node, now, width - line_width(name) - 2), width)


def _note(walk: Walk, node: int, now: float, room: int = maxsize) -> Line:
    """Says what the node is doing, has done, or waits for."""
    status = walk.status[node]
    if node in walk.deferred:
        return (Span("deferred to a later round", DEFERRED.role),)
    if status is Status.QUEUED:
        return (Span("waits for a free slot", Role.MUTED),)
    if status is Status.WAITING:
        awaited = walk.awaited(node, 2)
        if not awaited:
            return (Span("waiting", Role.MUTED),)
        first = _named(walk, awaited[0], node)
        more = len(awaited) > 1 and cells(f"waits for {first} and more") <= room
        return _around("waits for ", first, " and more" * more, room)
    if status is Status.SKIPPED:
        if (cause := walk.blocked_by.get(node)) is None:
            return (Span("skipped: the run was stopped", Role.MUTED),)
        return _around("skipped: ", _named(walk, cause, node), " failed", room)
    seconds = walk.seconds(node, now)
    parts = [_tally(walk, node), "" if seconds is None else duration(seconds)]
    figures = " ".join(filter(None, parts))
    if status is Status.RUNNING:
        return Span(f"{_doing(walk, node)} ", Role.ACCENT), Span(figures)
    if status is Status.FAILED:
        return Span("FAILED ", Role.ERROR), Span(figures)
    return (Span(figures, Role.MUTED),)


def node_details(progress: Progress, walk: Walk, node: int) -> list[Line]:
    """Gives the node's errors, or what it waits for."""
    label, lines = walk.nodes[node].label, list[Line]()
    if walk.status[node] is Status.WAITING and (awaited := walk.awaited(node, _MOST_NAMED + 1)):
        lines.append((Span("Waits for", Role.HEADING),))
        lines += [(MARKS[walk.status[n]], Span(" "), *node_name(walk, n)) for n in awaited]
        lines[_MOST_NAMED + 1 :] = [(Span("and more", Role.MUTED),)] * (len(awaited) > _MOST_NAMED)
    elif node in walk.deferred:
        lines.append((DEFERRED, Span(" "), *_note(walk, node, progress.clock())))
    else:
        done = " done " if walk.status[node] is Status.DONE else " "
        lines.append((MARKS[walk.status[node]], Span(done), *_note(walk, node, progress.clock())))
    if walk.status[node] is Status.FAILED:
        own = [d for d in progress.diagnostics if label in (d.address, d.address.partition("[")[0])]
        lines += diagnostics_lines(own or [d for d in progress.diagnostics if d.is_error])
    return lines


def log_line(event: Logged) -> Line:
    return Span("│ ", Role.MUTED), Span(event.line.expandtabs())


def shared_log_lines(walk: Walk, start: int, stop: int) -> Iterator[Line]:
    """Gives a stretch of all nodes' logs, with a name wherever the node changes."""
    speaker = walk.log[start - 1].node if start else None
    for event in walk.log[start:stop]:
        if event.node != speaker:
            speaker = event.node
            yield (Span(walk.nodes[speaker].label, Role.HEADING),)
        yield log_line(event)


def _around(before: str, address: str, after: str, room: int) -> Line:
    width = max(room - len(before + after), _LEAST_ADDRESS)
    (name,) = clip((Span(last_steps(address, width)),), width)
    return (Span(before + name.text + after, Role.MUTED),)


def _named(walk: Walk, other: int, node: int) -> str:
    label, operation = walk.nodes[other].label, walk.nodes[other].operation
    if operation and label == walk.nodes[node].label:
        return f"its {'destroy' if operation is Operation.DELETE else operation.value}"
    if walk.nodes[other].kind is NodeKind.PROVIDER:
        return _PROVIDER.sub(r"provider \1", label)
    # Within one module, its name says nothing new.
    own, theirs = walk.nodes[node].address, walk.nodes[other].address
    if own and theirs and own.instance.module == theirs.instance.module:
        return label.removeprefix(f"{own.instance.module}.")
    return label


def _doing(walk: Walk, node: int) -> str:
    event = next(iter(walk.running.get(node, {}).values()), None)
    operation = event.operation if event else walk.nodes[node].operation
    if operation:
        return _DOING[operation]
    if walk.nodes[node].kind is NodeKind.PROVIDER:
        return "configuring"
    return "waits for a free slot" if walk.objects.get(node) else "running"


def _tally(walk: Walk, node: int) -> str:
    total = len(walk.objects.get(node, ()))
    if walk.phase is Phase.APPLY or total < 2:
        return ""
    tally = walk.tally(node)
    return f"{sum(tally[status] for status in ENDED):,}/{total:,}"
