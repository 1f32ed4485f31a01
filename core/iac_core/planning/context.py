"""What the parts of one planning walk share."""

from collections.abc import Collection, Mapping

from msgspec import Struct, field

from iac_core.addresses.resources import ConfigAddress, InstanceAddress
from iac_core.diagnostics import Severity
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.evaluator import Evaluator
from iac_core.evaluation.graph import Graph, Node, ResourceNode
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.targeting import Selection
from iac_core.lifecycle.ephemeral import EphemeralResources
from iac_core.planning.deferrals import Deferrals
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.planning.upstream import Upstream
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.providers.connection import Connection


class PlanContext(Struct):
    evaluator: Evaluator
    graph: Graph
    run: RunContext
    builder: PlanBuilder
    ephemerals: EphemeralResources
    selection: Selection
    options: PlanOptions
    protected: Collection[str]
    """The blocks that had `prevent_destroy` when they were last applied."""
    placeholders: dict[ConfigAddress, list[Connection]]
    """Blocks that only stand in for configuration to be generated, with what is imported there."""
    deferrals: Deferrals
    triggered: Mapping[InstanceAddress, InstanceAddress]
    """The instances whose trigger an earlier round has changed."""
    upstream: Upstream | None = None
    awaiting_roots: dict[Node, InstanceAddress] = field(default_factory=dict)
    """These data sources wait for another root's apply. Each is given with one such instance."""
    remote_reads: list[InstanceAddress] = field(default_factory=list)
    """These `terraform_remote_state` instances have been read."""
    checked: set[ResourceNode] = field(default_factory=set)
    """The blocks that have been tried in full with real values, and so need no validation."""
    unreadable: set[Node] = field(default_factory=set)
    """The data sources that their providers have failed to read."""
    instances: dict[InstanceAddress, DesiredInstance] = field(default_factory=dict)
    """The instances of actions, and of the resources that have action triggers."""
    awaited: dict[Node, list[ConfigAddress]] = field(default_factory=dict)
    recreated: dict[ResourceNode, list[tuple[InstanceAddress, InstanceAddress]]] = field(
        default_factory=dict
    )
    """The instances that are kept, each with its trigger that is created again."""

    @property
    def plans_changes(self) -> bool:
        return self.options.mode is not PlanMode.REFRESH_ONLY

    @property
    def severity(self) -> Severity:
        """Of a failed condition. It must not stand in the way of a refresh or a destroy."""
        return Severity.ERROR if self.options.mode is PlanMode.NORMAL else Severity.WARNING
