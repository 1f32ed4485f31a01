"""Finds what each node needs, from the references in its block."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.references import reference
from iac_core.addresses.resources import Key, ModulePath
from iac_core.config.blocks import Condition
from iac_core.config.imports import imported_block
from iac_core.config.tree import Configuration, ModuleNode
from iac_core.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Diagnostics,
    Range,
    Severity,
    collecting,
)
from iac_core.evaluation.deprecated_attributes import DeprecatedReads
from iac_core.evaluation.deprecation import calls_deprecated_outputs, check_deprecated
from iac_core.evaluation.graph import (
    CallNode,
    CheckNode,
    LocalNode,
    Names,
    Node,
    OutputNode,
    ProviderNode,
    ResourceNode,
    TriggerNode,
    VariableNode,
)
from iac_core.evaluation.provider_functions import configuration_for
from iac_core.evaluation.references import (
    InReach,
    check_ignored,
    referent,
    setting_of,
    undeclared_action,
    undeclared_trigger,
)
from iac_core.evaluation.schemas import Schemas
from iac_core.hcl.analysis import free_traversals, provider_calls
from iac_core.hcl.body import Body
from iac_core.hcl.nodes import Expression, Literal, Traversal
from iac_core.provisioners.table import provisioner_for
from iac_core.schema.model import BlockSchema
from iac_core.schema.references import arguments, expressions

_PLAIN = InReach()


def _parts(conditions: Iterable[Condition]) -> Iterator[Expression]:
    for condition in conditions:
        yield from (condition.condition, condition.error_message)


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


def _not_yet(mistake: Diagnostic, event: str) -> Diagnostic:
    """Turns an error into a warning, since OpenTofu looks only into blocks that are made."""
    detail = f"{mistake.detail} This is an error as soon as {event}."
    return Diagnostic(Severity.WARNING, "Invalid reference in unused code", detail, mistake.range)


class Linker:
    def __init__(
        self,
        configuration: Configuration,
        names: Mapping[ModulePath, Names],
        schemas: Schemas,
        provider: Callable[[ProviderAddress, Node], Node],
        diagnostics: Diagnostics,
    ) -> None:
        self._configuration = configuration
        self._provider = provider
        self._calls_providers = cache(lambda source: "provider::" in source.text)
        self.function_providers: dict[tuple[ModuleNode, str], ProviderAddress] = {}
        self._names = names
        self._schemas = schemas
        self._diagnostics = diagnostics
        self._wary = {n.module for n in names.values() if calls_deprecated_outputs(n.module)}
        self._deprecated = {path: DeprecatedReads(each) for path, each in names.items()}
        self.refused: set[Traversal] = set()
        self.latent: dict[Expression, list[Diagnostic]] = {}

    def link(self, node: Node) -> None:
        names = self._names[node.module.path]
        match node:
            case ResourceNode():
                self._resource(node, names)
            case TriggerNode():
                self._trigger(node, names)
            case VariableNode():
                self._variable(node, names)
            case LocalNode():
                self._refer(node, names, [node.block.expression])
            case OutputNode():
                self._refer(node, names, [node.block.expression])
                self._refer(node, names, _parts(node.block.preconditions))
                self._depend(node, names, node.block.depends_on)
            case CallNode():
                self._call(node)
            case ProviderNode() if node.block:
                schema = self._schemas[node.address.source].provider
                setting = _PLAIN if node.block.for_each is None else InReach("for_each")
                if node.block.not_static:
                    self._refer(node, names, [node.block.for_each])
                self._body(node, names, node.block.body, schema, setting)
            case CheckNode():
                setting = InReach(check=node.block.name)
                self._refer(node, names, _parts(node.block.assertions), setting)

    def link_imports(self) -> None:
        """Makes each resource need whatever the imports into it refer to."""
        root = self._names[()]
        for block in root.module.module.imports:
            target = imported_block(block)
            names = self._names.get(target.path)
            if node := names and names.resources.get(target.resource):
                keys = [key for _, key in block.modules]
                setting = _PLAIN if block.for_each is None else InReach("for_each")
                self._refer(node, root, [block.for_each])
                self._refer(node, root, [block.id, block.identity, block.key, *keys], setting)

    def _variable(self, node: VariableNode, names: Names) -> None:
        call = node.module.call
        if call and (argument := call.arguments.get(node.block.name)):
            parent = self._names[node.module.path[:-1]]
            expression, setting = argument.expression, setting_of(call.repetition)
            mistakes = self._references(node, parent, expression, setting, itself=False)
            keys = {t.range for t in free_traversals(expression) if t.root in ("count", "each")}
            if mistakes and call.repetition and all(each.range in keys for each in mistakes):
                self.latent[expression] = mistakes
                mistakes = [_not_yet(each, "the module has an instance") for each in mistakes]
            self._diagnostics.extend(mistakes)
        self._refer(node, names, _parts(node.block.validations), itself=True)

    def _call(self, node: CallNode) -> None:
        call, parent = node.module.call, self._names[node.module.path[:-1]]
        assert call is not None
        if call.repetition:
            self._refer(node, parent, [call.repetition.expression])
        keys = [passed.key for _, passed in call.providers or ()]
        self._refer(node, parent, keys, setting_of(call.repetition))
        node.depends_on = self._depend(node, parent, call.depends_on)

    def _resource(self, node: ResourceNode, names: Names) -> None:
        block = node.block
        setting = setting_of(block.repetition, block.check)
        if isinstance(block.prevent_destroy, Expression):
            self._protection(node, names, block.prevent_destroy)
        if block.check:
            names.checks[block.check].needs.setdefault(node, None)
        if block.repetition:
            self._refer(node, names, [block.repetition.expression])
        self._body(node, names, block.body, node.schema.block, setting)
        self._refer(node, names, [block.provider.key], setting)
        self._refer(node, names, _parts(block.preconditions), setting)
        node.depends_on = self._depend(node, names, block.depends_on)
        for trigger in block.replace_triggered_by:
            keys = [step for step in trigger.rest if not isinstance(step, str)]
            self._refer(node, names, [trigger.key, *keys], setting)
            if target := names.resources.get(trigger.resource):
                _need(node, target, _constant_key(trigger.key), trigger.range)
            else:
                mistake = undeclared_trigger(trigger)
                if block.repetition:
                    mistake = _not_yet(mistake, "the resource has an instance")
                self._diagnostics.add(mistake)
        with collecting(self._diagnostics):
            check_ignored(node, self._diagnostics)
        late = replace(setting, self_node=node)
        self._refer(node, names, _parts(block.postconditions), late, itself=True)
        for provisioner in block.provisioners:
            with collecting(self._diagnostics):
                schema = provisioner_for(provisioner).SCHEMA
                self._body(node, names, provisioner.body, schema, late)
            connection = (argument.expression for argument in provisioner.connection)
            self._refer(node, names, connection, late, itself=True)

    def _protection(self, node: ResourceNode, names: Names, expression: Expression) -> None:
        node.guards += filter(None, [names.call])
        for traversal in free_traversals(expression):
            with collecting(self._diagnostics):
                target = self._link(node, names, traversal, _PLAIN, itself=False)
                node.guards += filter(None, [target])

    def _trigger(self, node: TriggerNode, names: Names) -> None:
        keys = [named.key for named in node.block.actions]
        setting = setting_of(node.resource.block.repetition)
        self._refer(node, names, [node.block.condition, *keys], setting)
        for named in node.block.actions:
            if action := names.resources.get(named.action):
                _need(node, action, None, named.range)
            elif named.action not in names.module.module.resources:
                self._diagnostics.add(undeclared_action(named, names))

    def _depend(self, node: Node, names: Names, traversals: Iterable[Traversal]) -> list[Node]:
        """Links a `depends_on` list, and gives the nodes that it names."""
        targets = []
        for traversal in traversals:
            target = None
            with collecting(self._diagnostics):
                target = self._link(node, names, traversal, _PLAIN, itself=True)
            if target and target is not node:
                targets.append(target)
                if len(traversal.steps) > reference(traversal).object_steps:
                    detail = "Name a whole object, or one instance of it, not an attribute."
                    self._diagnostics.error("Invalid depends_on", detail, traversal.range)
        return targets

    def _body(
        self, node: Node, names: Names, body: Body, schema: BlockSchema, setting: InReach
    ) -> None:
        itself = setting.self_node is not None
        for _, expression, iterators in expressions(body, schema):
            mistakes = self._references(node, names, expression, setting, itself, iterators)
            if mistakes and iterators and expression in arguments(body, schema):
                self.latent[expression] = mistakes
                mistakes = [_not_yet(each, "its dynamic block makes a block") for each in mistakes]
            self._diagnostics.extend(mistakes)

    def _refer(
        self,
        node: Node,
        names: Names,
        written: Iterable[Expression | None],
        setting: InReach = _PLAIN,
        *,
        itself: bool = False,
    ) -> None:
        for expression in filter(None, written):
            self._diagnostics.extend(self._references(node, names, expression, setting, itself))

    def _references(
        self,
        node: Node,
        names: Names,
        expression: Expression,
        setting: InReach,
        itself: bool,
        iterators: Collection[str] = (),
    ) -> list[Diagnostic]:
        """Links the references of one expression, and gives the errors of those that fail."""
        mistakes: list[Diagnostic] = []
        for traversal in free_traversals(expression):
            if traversal.root not in iterators:
                try:
                    self._link(node, names, traversal, setting, itself=itself)
                except DiagnosticError as failure:
                    mistakes += failure.diagnostics
        if self._calls_providers(expression.range.source):
            self._functions(node, names.module, expression)
        # An output that is deprecated itself passes the news on to whoever reads it.
        passes_on = isinstance(node, OutputNode) and node.block.deprecated
        if passes_on or names.module.ignores_deprecations:
            return mistakes
        deprecated = self._deprecated[names.module.path]
        self._diagnostics.extend(deprecated.warnings(expression, setting.self_node))
        if names.module in self._wary:
            check_deprecated(expression, names.module, self._diagnostics)
        return mistakes

    def _functions(self, node: Node, module: ModuleNode, expression: Expression) -> None:
        for call in provider_calls(expression):
            with collecting(self._diagnostics):
                if address := configuration_for(call, module, self._configuration, self._schemas):
                    self.function_providers[module, call.name] = address
                    _need(node, self._provider(address, node), None, call.name_range)

    def _link(
        self, node: Node, names: Names, traversal: Traversal, setting: InReach, *, itself: bool
    ) -> Node | None:
        """Links a reference. With `itself`, the node may be named, as it has its value."""
        try:
            named = reference(traversal)
            target = referent(named, names, setting)
        except DiagnosticError:
            self.refused.add(traversal)
            raise
        if itself and target is node:
            if isinstance(node, ResourceNode) and named.key is not None:
                node.leaders.add(named.key)
        elif target is not None:
            _need(node, target, named.key, traversal.range)
        return target
