"""Finds what each node needs, from the references in its block."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from iac_core.addresses.references import Kind, Reference, reference
from iac_core.addresses.resources import Key, ModulePath
from iac_core.config.blocks import Condition
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range
from iac_core.evaluation.graph import (
    CallNode,
    CheckNode,
    LocalNode,
    Names,
    Node,
    OutputNode,
    ProviderNode,
    ResourceNode,
    VariableNode,
)
from iac_core.evaluation.imports import import_target
from iac_core.evaluation.references import Setting, check_ignored, referent, setting_of
from iac_core.evaluation.schemas import Schemas
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.nodes import Expression, Literal, Traversal
from iac_core.providers import local_exec
from iac_core.schema.references import body_traversals

_PLAIN = Setting()


def _within(*expressions: Expression | None) -> Iterator[Traversal]:
    for expression in expressions:
        if expression is not None:
            yield from free_traversals(expression)


def _within_conditions(conditions: Iterable[Condition]) -> Iterator[Traversal]:
    for condition in conditions:
        yield from _within(condition.condition, condition.error_message)


def _need(node: Node, target: Node, key: Key, range: Range) -> None:
    if key is None or not isinstance(target, ResourceNode):
        node.picks.pop(target, None)
    elif target not in node.needs or target in node.picks:
        node.picks.setdefault(target, set()).add(key)
    if node.needs.get(target) is None:
        node.needs[target] = range


def _constant_key(expression: Expression | None) -> Key:
    value = expression.value if isinstance(expression, Literal) else None
    return value if isinstance(value, str) or type(value) is int else None


def _whole_length(named: Reference) -> int:
    """How many steps name an object, before any that go into it."""
    if named.kind in (Kind.RESOURCE, Kind.MODULE):
        return named.used + (named.key is not None) + bool(named.output)
    return named.used


class Linker:
    def __init__(
        self, names: Mapping[ModulePath, Names], schemas: Schemas, diagnostics: Diagnostics
    ) -> None:
        self._names = names
        self._schemas = schemas
        self._diagnostics = diagnostics
        self.refused: set[Traversal] = set()

    def link(self, node: Node) -> None:
        names = self._names[node.module.path]
        match node:
            case ResourceNode():
                self._resource(node, names)
            case VariableNode():
                self._variable(node, names)
            case LocalNode():
                self._refer(node, names, _within(node.block.expression))
            case OutputNode():
                self._refer(node, names, _within(node.block.expression))
                self._refer(node, names, _within_conditions(node.block.preconditions))
                self._depend(node, names, node.block.depends_on)
            case CallNode():
                self._call(node)
            case ProviderNode() if node.block:
                schema = self._schemas[node.address.source].provider
                setting = _PLAIN if node.block.instances is None else Setting("for_each")
                self._refer(node, names, body_traversals(node.block.body, schema), setting)
            case CheckNode():
                name = node.block.name
                assertions = _within_conditions(node.block.assertions)
                self._refer(node, names, assertions, Setting(check=name))
                for resource in names.resources.values():
                    if resource.block.check == name:
                        node.needs.setdefault(resource, None)

    def link_imports(self) -> None:
        """A resource needs whatever the imports into it refer to."""
        root = self._names[()]
        for block in root.module.module.imports:
            target = import_target(block)
            names = self._names.get(target.path)
            if node := names and names.resources.get(target.resource):
                keys = [key for _, key in block.modules]
                setting = _PLAIN if block.for_each is None else Setting("for_each")
                self._refer(node, root, _within(block.for_each))
                self._refer(
                    node, root, _within(block.id, block.identity, block.key, *keys), setting
                )

    def _variable(self, node: VariableNode, names: Names) -> None:
        call = node.module.call
        if call and (argument := call.arguments.get(node.block.name)):
            parent = self._names[node.module.path[:-1]]
            self._refer(node, parent, _within(argument.expression), setting_of(call.repetition))
        self._refer(node, names, _within_conditions(node.block.validations), itself=True)

    def _call(self, node: CallNode) -> None:
        call, parent = node.module.call, self._names[node.module.path[:-1]]
        assert call is not None
        if call.repetition:
            self._refer(node, parent, _within(call.repetition.expression))
        keys = [passed.key for _, passed in call.providers or ()]
        self._refer(node, parent, _within(*keys), setting_of(call.repetition))
        node.depends_on = self._depend(node, parent, call.depends_on)

    def _resource(self, node: ResourceNode, names: Names) -> None:
        block = node.block
        setting = setting_of(block.repetition, block.check)
        if block.repetition:
            self._refer(node, names, _within(block.repetition.expression))
        self._refer(node, names, body_traversals(block.body, node.schema.block), setting)
        self._refer(node, names, _within(block.provider.key), setting)
        self._refer(node, names, _within_conditions(block.preconditions), setting)
        node.depends_on = self._depend(node, names, block.depends_on)
        for trigger in block.replace_triggered_by:
            keys = [step for step in trigger.rest if not isinstance(step, str)]
            self._refer(node, names, _within(trigger.key, *keys), setting)
            if target := names.resources.get(trigger.resource):
                _need(node, target, _constant_key(trigger.key), trigger.range)
            else:
                detail = f"This module has no resource {trigger.resource}."
                self._diagnostics.error("Reference to undeclared resource", detail, trigger.range)
        try:
            check_ignored(node, self._diagnostics)
        except DiagnosticError as failure:
            self._diagnostics.extend(failure.diagnostics)
        late = list(_within_conditions(block.postconditions))
        for provisioner in block.provisioners:
            late += body_traversals(provisioner.body, local_exec.SCHEMA)
            late += _within(*provisioner.connection)
        self._refer(node, names, late, replace(setting, self_node=node), itself=True)

    def _depend(self, node: Node, names: Names, traversals: Iterable[Traversal]) -> list[Node]:
        """Links a `depends_on` list, and gives the nodes that it names."""
        targets = []
        for traversal in traversals:
            found = self._refer(node, names, [traversal])
            targets += found
            if found and len(traversal.steps) > _whole_length(reference(traversal)):
                detail = "Name a whole object, or one instance of it, not an attribute."
                self._diagnostics.error("Invalid depends_on", detail, traversal.range)
        return targets

    def _refer(
        self,
        node: Node,
        names: Names,
        traversals: Iterable[Traversal],
        setting: Setting = _PLAIN,
        *,
        itself: bool = False,
    ) -> list[Node]:
        """With `itself`, the node may be named, since its value is there by then."""
        targets = []
        for traversal in traversals:
            try:
                named = reference(traversal)
                target = referent(named, names, setting, self._diagnostics)
            except DiagnosticError as failure:
                self._diagnostics.extend(failure.diagnostics)
                self.refused.add(traversal)
                continue
            if itself and target is node:
                if isinstance(node, ResourceNode) and named.key is not None:
                    node.leaders.add(named.key)
            elif target is not None:
                _need(node, target, named.key, traversal.range)
                targets.append(target)
        return targets
