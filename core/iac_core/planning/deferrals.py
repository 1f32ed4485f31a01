"""Tracks which blocks of a plan wait for a later round, and why."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Code, Diagnostic, DiagnosticError
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import (
    CheckNode,
    Graph,
    Node,
    OrphanNode,
    ProviderNode,
    ResourceNode,
)
from iac_core.evaluation.run_context import withholding_errors
from iac_core.evaluation.scheduler import Work
from iac_core.evaluation.scope import InstanceScope
from iac_core.evaluation.unknowns import NotKnown, UnknownArgument, unknown_sources
from iac_core.events import Status
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.planning.recurring_changes import RecurringChanges
from iac_core.plans.model import DeferralReason

_BY_PROVIDERS = {
    Code.DEFERRED: DeferralReason.UNKNOWN,
    Code.DEFERRED_FOR_CONFIGURATION: DeferralReason.CONFIG_UNKNOWN,
    Code.DEFERRED_FOR_PROVIDER: DeferralReason.PROVIDER_UNKNOWN,
    Code.DEFERRED_FOR_PREREQUISITE: DeferralReason.ABSENT_PREREQUISITE,
}
_REPETITIONS = ("count", "for_each", "enabled")


class Deferral(Struct, frozen=True):
    """Says why a node waits. One that only needs a deferred node shares its `origin`."""

    origin: Node
    reason: DeferralReason
    argument: str = ""
    waits_for: tuple[str, ...] = ()


def asks_for_later(code: Code) -> bool:
    return code in _BY_PROVIDERS


def is_deferral(failure: DiagnosticError) -> bool:
    """Tells whether a provider has answered that it cannot do the work yet."""
    return all(asks_for_later(each.code) for each in failure.diagnostics)


class DeferralMode(Enum):
    """Says whether a plan may defer and, if it may not, which advice its error gives."""

    ALLOWED = "allowed"
    NOT_ASKED_FOR = "not asked for"
    NO_PROGRESS = "no progress"
    APPLIES_NOTHING = "applies nothing"


class Deferrals:
    """A deferred node reads as unknown, and every node that needs it is deferred too."""

    def __init__(self, graph: Graph, builder: PlanBuilder, policy: DeferralMode) -> None:
        self.nodes: dict[Node, Deferral] = {}
        self.sources: set[Node] = set()
        """This round must reveal the values of these resources."""
        self.allowed = policy is DeferralMode.ALLOWED
        self._graph = graph
        self._builder = builder
        self._policy = policy
        self._recurring = RecurringChanges(graph, builder)

    def defer(self, node: Node, argument: UnknownArgument) -> bool:
        if node in self.nodes:
            return True
        sources = self._revealed_by_apply(argument) if self.allowed else {}
        if argument.name == "configuration" and isinstance(argument.context, InstanceScope):
            # A provider can be planned with an unknown, which is better than a round for nothing.
            scope = argument.context.scope
            sources = {s: text for s, text in sources.items() if self._recurring.settles(s, scope)}
        if sources:
            self.sources.update(sources)
            waits_for = tuple(sorted(sources.values()))
            self.nodes[node] = Deferral(node, _reason(node, argument), argument.name, waits_for)
        return bool(sources)

    def _revealed_by_apply(self, argument: UnknownArgument) -> dict[ResourceNode, str]:
        """A data source that waits for no change would be just as unknown in the next plan."""
        return {
            source: reference
            for source, reference in unknown_sources(argument).items()
            if any(
                isinstance(node, ResourceNode | OrphanNode)
                and node.address in self._builder.changing
                for node in (source, *self._graph.upstream[source])
            )
        }

    def absorb(self, node: Node, failure: DiagnosticError) -> Sequence[Diagnostic]:
        if isinstance(failure, NotKnown):
            if self.defer(node, failure.argument):
                return ()
            remedy = self._remedy(failure.argument)
            return [replace(each, detail=f"{each.detail} {remedy}") for each in failure.diagnostics]
        if self.allowed and is_deferral(failure):
            self.nodes.setdefault(node, Deferral(node, _BY_PROVIDERS[failure.diagnostics[0].code]))
            self.sources.update(node.needs)
            return ()
        return failure.diagnostics

    def _remedy(self, argument: UnknownArgument) -> str:
        if self._policy is DeferralMode.APPLIES_NOTHING:
            return "First apply what it depends on."
        sources = self._revealed_by_apply(argument)
        if not sources:
            return (
                "No apply can make it known: what comes from a function such as uuid() or "
                "timestamp() "
                "is unknown in every plan. Use a value that the configuration gives."
            )
        values = ", ".join(sorted(sources.values()))
        if self._policy is DeferralMode.NO_PROGRESS:
            return (
                f"It waits for {values}, which the last round did not settle, so more rounds "
                "would never end. Use a value that does not change with every apply."
            )
        targets = " ".join(sorted(f"-target={node.label}" for node in sources))
        return (
            f"It waits for {values}. Add -allow-deferral to apply in rounds, or first apply with "
            f"{targets}"
        )

    def spread(self, nodes: Iterable[Node]) -> None:
        """Defers each of the nodes, given in order, that needs a deferred one."""
        for node in nodes:
            if node not in self.nodes:
                for need in node.needs:
                    if need in self.nodes:
                        self.nodes[node] = self.nodes[need]
                        break

    def around(
        self, evaluator: Evaluator, position: int, node: Node, start: Callable[[int], Work]
    ) -> Work:
        """Starts a node of the walk. Of a deferred one, only values are worked out."""
        if self.nodes:
            self.spread([node])
        if node not in self.nodes:
            return start(position)
        if isinstance(node, ResourceNode):
            evaluator.hide(node)
        elif not isinstance(node, OrphanNode | ProviderNode | CheckNode):
            # Its module may turn out to have no instance. A later round reports what is wrong.
            with withholding_errors():
                start(position)
        return Status.DONE


def _reason(node: Node, argument: UnknownArgument) -> DeferralReason:
    if isinstance(node, ProviderNode) or argument.name == "provider":
        return DeferralReason.PROVIDER_UNKNOWN
    if argument.name in _REPETITIONS:
        return DeferralReason.INSTANCES_UNKNOWN
    return DeferralReason.CONFIG_UNKNOWN
