"""Makes the nodes of a configuration's graph."""

from collections.abc import Collection, Mapping
from itertools import islice

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ConfigAddress, ModulePath, path_prefix
from iac_core.config.blocks import Resource
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Diagnostics,
    Severity,
    collecting,
    error,
)
from iac_core.evaluation.graph import (
    CallNode,
    CheckNode,
    CloseNode,
    Graph,
    LocalNode,
    Names,
    Node,
    OrphanNode,
    OutputNode,
    ProviderNode,
    ResourceNode,
    TriggerNode,
    VariableNode,
    serves_actions,
)
from iac_core.evaluation.linking import Linker
from iac_core.evaluation.schemas import Schemas, resource_schema
from iac_core.graphs import in_order, shortest_loops
from iac_core.provisioners.table import provisioner_for


def build_graph(
    configuration: Configuration,
    schemas: Schemas,
    diagnostics: Diagnostics,
    *,
    stored: Mapping[ConfigAddress, Collection[ProviderAddress]] = {},
    providers: Collection[ProviderAddress] = (),
    imports: bool = True,
    applying: bool = False,
) -> Graph:
    """Builds the dependency graph.

    `stored` has the providers of the objects that exist, whether or not they have a block.
    `providers` are configurations of the root module that get a node even if nothing uses them.

    A mistake is reported, and the rest is still built. A cycle raises, with all found so far.
    """
    builder = _Builder(configuration, schemas, diagnostics)
    for module in configuration.modules.values():
        builder.add_module(module)
    for provider in providers:
        builder.add_provider(provider)
    for address, users in stored.items():
        if configuration.resource(address) is None:
            builder.add_orphan(address, users, awaited=not applying)
    linker = Linker(configuration, builder.names, schemas, builder.provider, diagnostics)
    # Linking a call of a provider's function may add that provider's node, which is linked in turn.
    for node in builder.nodes:
        linker.link(node)
    if imports:
        linked = len(builder.nodes)
        linker.link_imports()
        for node in islice(builder.nodes, linked, None):
            linker.link(node)
    nodes = _ordered(builder.nodes, diagnostics)
    return Graph(
        configuration,
        nodes,
        builder.names,
        linker.refused,
        linker.latent,
        linker.function_providers,
    )


class _Builder:
    def __init__(
        self, configuration: Configuration, schemas: Schemas, diagnostics: Diagnostics
    ) -> None:
        self._configuration = configuration
        self._schemas = schemas
        self._diagnostics = diagnostics
        self._providers: dict[ProviderAddress, ProviderNode] = {}
        self.nodes: list[Node] = []
        self.names: dict[ModulePath, Names] = {}

    def add_module(self, module: ModuleNode) -> None:
        names = self.names[module.path] = Names(module)
        prefix, blocks = path_prefix(module.path), module.module
        if module.call:
            parent, at = self.names[module.path[:-1]], module.call.range
            parent.children[module.call.name] = names
            names.call = CallNode(label=prefix[:-1], module=module, range=at)
            names.close = CloseNode(label=f"all of {prefix[:-1]}", module=module, range=at)
            names.close.needs[names.call] = None
            self._add(names.call, parent)
            self._add(names.close, parent)
        for provisioner in (each for removed in blocks.removed for each in removed.provisioners):
            # No node stands for these, so the linker does not come to check their types.
            with collecting(self._diagnostics):
                provisioner_for(provisioner)
        for name, variable in blocks.variables.items():
            names.variables[name] = VariableNode(
                label=f"{prefix}var.{name}", module=module, range=variable.range, block=variable
            )
        for name, local in blocks.locals.items():
            names.locals[name] = LocalNode(
                label=f"{prefix}local.{name}", module=module, range=local.range, block=local
            )
        for name, output in blocks.outputs.items():
            names.outputs[name] = OutputNode(
                label=f"{prefix}output.{name}", module=module, range=output.range, block=output
            )
        for node in (*names.variables.values(), *names.locals.values(), *names.outputs.values()):
            self._add(node, names)
        for resource in blocks.resources.values():
            with collecting(self._diagnostics):
                self._add_resource(resource, names)
        for name, check in blocks.checks.items():
            names.checks[name] = CheckNode(
                label=f"{prefix}check.{name}", module=module, range=check.range, block=check
            )
            self._add(names.checks[name], names)

    def add_orphan(
        self, address: ConfigAddress, providers: Collection[ProviderAddress], *, awaited: bool
    ) -> None:
        """Adds an orphan. If `awaited`, a reference to its whole module waits for it too."""
        path = address.path
        while path not in self.names:
            path = path[:-1]
        names = self.names[path]
        node = OrphanNode(label=str(address), module=names.module, range=None, address=address)
        for provider in providers:
            with collecting(self._diagnostics):
                node.needs[self.provider(replace(provider, key=None), node)] = None
        self._add(node, names if awaited else self.names[()])

    def add_provider(self, address: ProviderAddress) -> None:
        root = self.names[()].module
        self.provider(address, Node(label=str(root), module=root, range=None))

    def _add(self, node: Node, names: Names) -> None:
        self.nodes.append(node)
        if names.call and names.close:
            node.needs[names.call] = None
            if not serves_actions(node):
                names.close.needs[node] = None

    def _add_resource(self, block: Resource, names: Names) -> None:
        module = names.module
        address, binding = ConfigAddress(module.path, block.name), module.binding(block.provider)
        node = ResourceNode(
            label=str(address),
            module=module,
            range=block.range,
            address=address,
            block=block,
            binding=binding,
            schema=resource_schema(self._schemas, binding.address.source, block.name, block.range),
        )
        node.needs[self.provider(binding.address, node)] = None
        names.resources[block.name] = node
        self._add(node, names)
        for position, trigger in enumerate(block.action_triggers):
            node.triggers.append(
                TriggerNode(
                    label=f"{address}.action_trigger[{position}]",
                    module=module,
                    range=trigger.range,
                    resource=node,
                    position=position,
                    block=trigger,
                )
            )
            self._add(node.triggers[-1], names)

    def provider(self, address: ProviderAddress, user: Node) -> ProviderNode:
        """Makes a provider's node on first use, since one that nothing uses is not configured."""
        if address not in self._providers:
            block = self._configuration.provider_blocks.get(address)
            # A block's alias has been checked already, and may be one that a caller is to pass.
            if block is None and (address.path or (address.alias and isinstance(user, OrphanNode))):
                raise error(
                    "Provider configuration not present",
                    f"{user.label} needs {address}, which the configuration does not have. Put "
                    "that provider block back until its objects have been destroyed.",
                    user.range,
                )
            names = self.names[address.path]
            self._providers[address] = ProviderNode(
                label=str(address),
                module=names.module,
                range=block.range if block else None,
                address=address,
                block=block,
            )
            self._add(self._providers[address], names)
        return self._providers[address]


def _ordered(nodes: list[Node], diagnostics: Diagnostics) -> list[Node]:
    positions = {node: position for position, node in enumerate(nodes)}
    waits = [[positions[need] for need in node.needs] for node in nodes]
    order = in_order(waits)
    if order is None:
        loops = ([nodes[position] for position in loop] for loop in shortest_loops(waits))
        raise DiagnosticError(*diagnostics, *map(_cycle, loops))
    return [nodes[position] for position in order]


def _cycle(loop: list[Node]) -> Diagnostic:
    steps = []
    for node, following in zip(loop, [*loop[1:], loop[0]], strict=True):
        if place := node.needs[following] or node.range:
            steps.append((place, f"{node.label} needs {following.label}"))
    names = " → ".join(node.label for node in [*loop, loop[0]])
    return Diagnostic(
        Severity.ERROR,
        "Dependency cycle",
        f"Each of these depends on the next: {names}. Remove one of the references.",
        steps[0][0] if steps else None,
        related=tuple(steps),
    )
