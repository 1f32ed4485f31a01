"""Defines the dependency graph of a configuration. A node stands for all its instances."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import ClassVar

from msgspec import Struct, field

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ConfigAddress, Key, Mode, ModulePath, ResourceName
from iac_core.config.blocks import (
    ActionTrigger,
    Check,
    Local,
    Output,
    ProviderBlock,
    Resource,
    Variable,
)
from iac_core.config.tree import Binding, Configuration, ModuleNode
from iac_core.diagnostics import Range
from iac_core.events import NodeKind
from iac_core.graphs import reachable
from iac_core.hcl.nodes import Traversal
from iac_core.schema.decode import Latent
from iac_core.schema.model import ResourceSchema


class Node(Struct, eq=False, kw_only=True):
    kind: ClassVar[NodeKind]

    label: str
    module: ModuleNode
    range: Range | None
    needs: "dict[Node, Range | None]" = field(default_factory=dict)
    """Each node that this one needs comes with the place of the first reference to it."""
    picks: "dict[Node, set[Key]]" = field(default_factory=dict)
    """These resources in `needs` are only ever named with constant keys."""

    def __repr__(self) -> str:
        return self.label


class VariableNode(Node, eq=False, kw_only=True):
    kind = NodeKind.VARIABLE
    block: Variable


class LocalNode(Node, eq=False, kw_only=True):
    kind = NodeKind.LOCAL
    block: Local


class OutputNode(Node, eq=False, kw_only=True):
    kind = NodeKind.OUTPUT
    block: Output


class CallNode(Node, eq=False, kw_only=True):
    """Finds the instances of `module`. Everything in it needs this."""

    kind = NodeKind.MODULE
    depends_on: list[Node] = field(default_factory=list)


class CloseNode(Node, eq=False, kw_only=True):
    """Needs everything in `module`, so that a reference to all of it is one edge."""

    kind = NodeKind.JOIN


class ProviderNode(Node, eq=False, kw_only=True):
    kind = NodeKind.PROVIDER
    address: ProviderAddress
    block: ProviderBlock | None


class CheckNode(Node, eq=False, kw_only=True):
    kind = NodeKind.CHECK
    block: Check


class ResourceNode(Node, eq=False, kw_only=True):
    kind = NodeKind.RESOURCE
    address: ConfigAddress
    block: Resource
    binding: Binding
    schema: ResourceSchema
    depends_on: list[Node] = field(default_factory=list)
    leaders: set[Key] = field(default_factory=set)
    """The resource's provisioners name these instances of it, so they go before the others."""
    guards: list[Node] = field(default_factory=list)
    """The value of `prevent_destroy` needs these, so even a destroy evaluates them."""
    triggers: "list[TriggerNode]" = field(default_factory=list)


class TriggerNode(Node, eq=False, kw_only=True):
    """Needs the actions of one `action_trigger`, and all that its condition refers to.

    Nothing needs this node or an action, so an action may refer to the resource that triggers it.
    """

    kind = NodeKind.JOIN
    resource: ResourceNode
    position: int
    block: ActionTrigger


class OrphanNode(Node, eq=False, kw_only=True):
    """Represents a stored resource with no block. `module` is the nearest that exists."""

    kind = NodeKind.RESOURCE
    address: ConfigAddress


class Names(Struct):
    """Holds the nodes that expressions in one module can name."""

    module: ModuleNode
    call: CallNode | None = None
    close: CloseNode | None = None
    variables: dict[str, Node] = field(default_factory=dict)
    locals: dict[str, Node] = field(default_factory=dict)
    outputs: dict[str, Node] = field(default_factory=dict)
    checks: dict[str, Node] = field(default_factory=dict)
    resources: dict[ResourceName, ResourceNode] = field(default_factory=dict)
    children: "dict[str, Names]" = field(default_factory=dict)


def is_managed(node: Node) -> bool:
    return isinstance(node, ResourceNode) and node.address.resource.mode is Mode.MANAGED


def is_ephemeral(node: Node) -> bool:
    return isinstance(node, ResourceNode) and node.address.resource.mode is Mode.EPHEMERAL


def is_action(node: Node) -> bool:
    return isinstance(node, ResourceNode) and node.address.resource.mode is Mode.ACTION


def serves_actions(node: Node) -> bool:
    return isinstance(node, TriggerNode) or is_action(node)


def ancestry(nodes: Iterable[Node]) -> set[Node]:
    """Returns the nodes, and all that they need."""
    return reachable(nodes, lambda node: node.needs)


class Graph:
    def __init__(
        self,
        configuration: Configuration,
        nodes: list[Node],
        names: dict[ModulePath, Names],
        refused: Collection[Traversal],
        latent: Latent,
        function_providers: dict[tuple[ModuleNode, str], ProviderAddress],
    ) -> None:
        """Each node comes after all that it needs. `refused` references have been reported."""
        self.refused = refused
        self.latent = latent
        self.function_providers = function_providers
        """These calls, by module and function name, are made on a configured provider."""
        self.configuration = configuration
        self.nodes = nodes
        self.names = names
        self.resources = {n.address: n for n in nodes if isinstance(n, ResourceNode)}
        self.providers = {n.address: n for n in nodes if isinstance(n, ProviderNode)}
        self._dependencies: dict[frozenset[Node], tuple[str, ...]] = {}

    @cached_property
    def upstream(self) -> dict[Node, frozenset[Node]]:
        """Maps each node to the resources that it needs, however indirectly."""
        found: dict[Node, frozenset[Node]] = {}
        for node in self.nodes:
            sets = [found[need] for need in node.needs if found[need]]
            direct = [need for need in node.needs if need.kind is NodeKind.RESOURCE]
            shared = len(sets) == 1 and not direct
            found[node] = sets[0] if shared else frozenset(direct).union(*sets)
        return found

    def dependencies(self, node: Node) -> tuple[str, ...]:
        """Returns the dependencies that a state records for the node's objects."""
        upstream = self.upstream[node]
        if upstream not in self._dependencies:
            self._dependencies[upstream] = tuple(sorted([need.label for need in upstream]))
        return self._dependencies[upstream]

    def descendants(self, nodes: Iterable[Node]) -> set[Node]:
        """Returns all that need any of the nodes.

        One of those is included only if it needs another.
        """
        sources = set(nodes)
        found: set[Node] = set()
        for node in self.nodes:
            if any(need in sources or need in found for need in node.needs):
                found.add(node)
        return found
