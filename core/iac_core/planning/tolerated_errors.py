"""Lets a destroy or an import go on past the failure of a block that it does not need."""

from collections.abc import Callable, Container, Set

from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, Severity
from iac_core.evaluation.graph import (
    LocalNode,
    Node,
    OrphanNode,
    OutputNode,
    ResourceNode,
    VariableNode,
    is_managed,
)
from iac_core.evaluation.run_context import withholding_errors
from iac_core.evaluation.scheduler import Work
from iac_core.events import Status
from iac_core.planning.context import PlanContext
from iac_core.planning.resources import refresh_resource

_SKIP_THE_REFRESH = (
    "No provider configuration needs what has failed. To destroy without it, use -refresh=false."
)


class ToleratedErrors:
    def __init__(self) -> None:
        self._errors: dict[Node, list[Diagnostic]] = {}

    @property
    def nodes(self) -> Set[Node]:
        """Returns the nodes that failed, or that need one that did."""
        return self._errors.keys()

    def warnings(self) -> list[Diagnostic]:
        """Returns one warning for each place, however many instances failed there."""
        places = {(e.summary, e.range): e for found in self._errors.values() for e in found[::-1]}
        remark = "The destroy does not need this, and goes on without it."
        return [
            replace(error, severity=Severity.WARNING, detail=f"{error.detail} {remark}".lstrip())
            for error in places.values()
        ]

    async def attempt(self, position: int, node: Node, start: Callable[[int], Work]) -> Status:
        """Does the work of a node. If that fails, its value is left unknown."""
        with withholding_errors() as errors:
            work = start(position)
            status = work if isinstance(work, Status) else await work
        if status is not Status.FAILED:
            return status
        self._errors[node] = errors
        return Status.DONE

    def in_destroy(
        self,
        context: PlanContext,
        needed: Container[Node],
        position: int,
        node: Node,
        start: Callable[[int], Work],
    ) -> Work:
        """Starts a node in a destroy.

        What follows a failure is skipped, so no provider gets a guess.
        """
        if node in needed or isinstance(node, OrphanNode):
            return start(position)
        if any(need in self._errors for need in node.needs):
            self._errors[node] = []

        async def work() -> Status:
            status = Status.DONE
            if node not in self._errors:
                status = await self.attempt(position, node, start)
            if self._errors.get(node) and _fails_the_refresh(context, node):
                context.run.report(self._errors[node])
                context.run.warn("Destroy can go on without a refresh", _SKIP_THE_REFRESH)
                return Status.FAILED
            if node in self._errors and isinstance(node, ResourceNode) and is_managed(node):
                return await refresh_resource(context, position, node)
            return status

        return work()

    def in_import(
        self, unfinished: set[Node], position: int, node: Node, start: Callable[[int], Work]
    ) -> Work:
        """Starts a node in an import.

        A value may name an instance that is still to be imported, and is then unknown.

        `unfinished` has the blocks that lack such an instance, and gains all that need them.
        """
        if unfinished.isdisjoint(node.needs):
            return start(position)
        unfinished.add(node)
        is_value = isinstance(node, LocalNode | OutputNode | VariableNode)
        is_read = isinstance(node, ResourceNode) and not is_managed(node)
        return self.attempt(position, node, start) if is_value or is_read else start(position)


def _fails_the_refresh(context: PlanContext, node: Node) -> bool:
    """Tells whether a provider refused a read, or a variable its value, as fails OpenTofu."""
    if isinstance(node, VariableNode) and not node.module.path:
        return node.block.name in context.evaluator.root.variables
    return node in context.unreadable
