"""A forecast says how long an apply will still take, and which chain of operations decides that."""

from statistics import fmean

from iac_core.api import USUAL_PARALLELISM
from iac_core.events import NodeKind, Status
from iac_tui.session.walk import ENDED, Walk

_SLACK_SECONDS = 5


class Forecast:
    """An operation with no past timing is taken to be as long as the average of the others."""

    def __init__(self, walk: Walk, parallelism: int | None) -> None:
        self._walk = walk
        self._parallelism = parallelism or USUAL_PARALLELISM
        self._costs: dict[int, float] = {}
        self._after = [0.0] * len(walk.nodes)
        known = [node.estimate for node in walk.nodes if node.estimate is not None]
        if not known:
            return
        usual = fmean(known)
        for number in reversed(walk.order):
            node = walk.nodes[number]
            if node.kind is NodeKind.CHANGE:
                self._costs[number] = usual if node.estimate is None else node.estimate
            chain = self._costs.get(number, 0.0) + self._after[number]
            for other in node.waits_for:
                self._after[other] = max(self._after[other], chain)

    def remaining(self, now: float) -> float | None:
        """Gives the longest chain that is left, or all that is left shared among the slots.

        There is no saying, while an operation is far beyond its estimate.
        """
        if not self._costs:
            return None
        longest = total = 0.0
        for node, cost in self._costs.items():
            status = self._walk.status[node]
            if status is Status.RUNNING:
                taken = self._walk.seconds(node, now) or 0.0
                if taken > 2 * cost + _SLACK_SECONDS:
                    return None
                cost = max(0.0, cost - taken)
            elif status in ENDED:
                continue
            total += cost
            longest = max(longest, cost + self._after[node])
        return max(longest, total / self._parallelism)


def critical_path(walk: Walk) -> list[int]:
    """Gives the chain behind the longest-running operation, or else the last one to end."""
    running = walk.listed[Status.RUNNING]
    worked = (n for s in (Status.DONE, Status.FAILED) for n in walk.listed[s])
    node = next(iter(running)) if running else max(worked, key=walk.ended.__getitem__, default=None)
    path = []
    while node is not None:
        if walk.nodes[node].kind is NodeKind.CHANGE:
            path.append(node)
        ended = (other for other in walk.nodes[node].waits_for if other in walk.ended)
        node = max(ended, key=walk.ended.__getitem__, default=None)
    return path[::-1]
