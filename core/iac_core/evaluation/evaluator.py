"""Gives values to the nodes of a graph, in every instance of their modules."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from pathlib import Path

from msgspec import Struct

from iac_core.addresses.resources import (
    ROOT,
    UNKNOWN_KEY,
    InstanceAddress,
    Key,
    ModuleAddress,
    ModulePath,
)
from iac_core.config.blocks import Repetition
from iac_core.config.inputs import Inputs
from iac_core.config.tree import ModuleNode
from iac_core.config.variable_values import final_value, output_value
from iac_core.diagnostics import Code, DiagnosticError, Severity, error
from iac_core.evaluation.conditions import CheckResults, check_conditions, conditions_of, undecided
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.expansion import MOST_INSTANCES, Instances, expand, not_known
from iac_core.evaluation.graph import (
    CallNode,
    CheckNode,
    Graph,
    LocalNode,
    Node,
    OutputNode,
    ProviderNode,
    ResourceNode,
    VariableNode,
)
from iac_core.evaluation.providers import ProviderHost, ProviderMocks, Providers
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scheduler import Work
from iac_core.evaluation.scope import Existing, InstanceScope, Scope, WalkState, instance_scope
from iac_core.evaluation.unknowns import Deferrer, NeverDefer, NotKnown, UnknownArgument
from iac_core.events import Status
from iac_core.functions.library import Library
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.state.model import CheckResult
from iac_core.values.marks import mark
from iac_core.values.model import (
    EPHEMERAL,
    SENSITIVE,
    UNKNOWN,
    Null,
    Unknown,
    Value,
    flags_of,
    is_wholly_known,
)
from iac_core.values.parts import has_infinity
from iac_core.values.types import NUMBER, STRING

MOST_IN_ALL = 5 * MOST_INSTANCES
"""This limits resources and modules together, since nested repetition multiplies."""


class Purpose(Enum):
    VALIDATE = "validate"
    """Variables, resources and expansions are unknown, and every block is looked at once."""
    INSPECT = "inspect"
    """Stored objects are looked at. Variables and expansions may be unknown."""
    CONSOLE = "console"
    """The console is like `INSPECT`, but functions such as `timestamp` answer."""
    CHANGE = "change"
    """Every variable and expansion must be known."""


class EvalEnvironment(Struct, frozen=True):
    folder: Path
    cwd: Path
    workspace: str
    inputs: Inputs
    host: ProviderHost
    plan_time: str | None = None
    mocks: ProviderMocks | None = None
    on_root_scope: Callable[[Scope], None] | None = None
    """This is given the root scope of each plan and apply, whose values fill in as that goes on."""
    under_test: bool = False
    """The root module is written to be called, so it may have ephemeral outputs."""
    reads_files: bool = True
    """An earlier configuration reads none, since they may have changed since."""


def unknown_instance(scope: Scope, repetition: Repetition | None) -> InstanceScope:
    counted = repetition is not None and repetition.kind == "count"
    return InstanceScope(scope, Unknown(NUMBER if counted else STRING), UNKNOWN)


def unknown_key(repetition: Repetition | None) -> Key:
    return None if repetition and repetition.kind == "enabled" else UNKNOWN_KEY


class Evaluator:
    def __init__(
        self,
        graph: Graph,
        run: RunContext,
        environment: EvalEnvironment,
        purpose: Purpose,
        existing: Existing = lambda node, module: None,
        *,
        applying: bool = False,
        deferrer: Deferrer | None = None,
    ) -> None:
        self._deferrer: Deferrer = deferrer or NeverDefer()
        self.graph = graph
        self.run = run
        self.providers = Providers(environment.host, run, environment.mocks, self._deferrer)
        self._functions = self.providers.functions(graph)
        self.checks = CheckResults()
        self.output_severity = Severity.ERROR
        self._purpose = purpose
        self._inputs = environment.inputs
        self._under_test = environment.under_test
        self.planned_outputs: Mapping[tuple[ModuleAddress, str], Value] = {}
        """The plan knew these module outputs, so its apply does not evaluate them again."""
        self._instances = 0
        pure = not applying and purpose is not Purpose.CONSOLE
        self._library = Library(
            environment.folder,
            pure=pure,
            plan_time=environment.plan_time,
            reads_files=environment.reads_files,
        )
        self._libraries: dict[ModulePath, Library] = {}
        self._walk_state = WalkState(
            graph,
            existing,
            environment.workspace,
            environment.cwd.as_posix(),
            applying,
        )
        self.root = self.new_scope(graph.configuration.root, ROOT)
        self._scopes: dict[ModulePath, list[Scope]] = {(): [self.root]}
        self.scope_at = {ROOT: self.root}
        self._unexpanded: set[ModulePath] = set()
        if environment.on_root_scope and purpose is not Purpose.VALIDATE:
            environment.on_root_scope(self.root)

    def scopes(self, path: ModulePath) -> Sequence[Scope]:
        return self._scopes.get(path, ())

    def knows_instances(self, path: ModulePath) -> bool:
        return not any(path[: len(unknown)] == unknown for unknown in self._unexpanded)

    def new_scope(
        self, module: ModuleNode, address: ModuleAddress, caller: InstanceScope | None = None
    ) -> Scope:
        if module.path not in self._libraries:
            functions = partial(self._functions.lookup, module)
            self._libraries[module.path] = self._library.within(functions)
        return Scope(self._walk_state, module, address, self._libraries[module.path], caller)

    def visit(self, node: Node) -> Work:
        """Evaluates any node but a resource."""
        match node:
            case VariableNode():
                return self._in_each(node, partial(self._variable, node))
            case LocalNode():
                return self._in_each(node, partial(self._local, node))
            case OutputNode():
                return self._in_each(node, partial(self._output, node))
            case CheckNode():
                return self._in_each(node, partial(self._check, node))
            case CallNode():
                self._scopes[node.module.path] = []
                return self._in_each(node, partial(self._call, node), node.module.path[:-1])
            case ProviderNode():
                return self._provider(node)
        return Status.DONE

    def visit_values(self) -> None:
        """Evaluates all that needs no provider, over the objects that exist."""
        for node in self.graph.nodes:
            if not isinstance(node, ProviderNode):
                self.visit(node)

    def instances(self, repetition: Repetition | None, scope: Scope) -> Instances | None:
        """Expands a block. Unknown instances give None, where the purpose allows that."""
        instances = expand(repetition, scope)
        if repetition is None:
            return instances
        if instances is None and self._purpose is Purpose.CHANGE:
            raise not_known(UnknownArgument(repetition.kind, [repetition.expression], scope))
        self._instances += len(instances or ())
        if self._instances > MOST_IN_ALL:
            self.run.halt()
            raise error(
                "Too many instances",
                f"With this {repetition.kind}, the count of instances passes {MOST_IN_ALL:,}.",
                repetition.expression.range,
            )
        return instances

    def fail(self, node: Node, failure: DiagnosticError, address: object) -> Status:
        """Reports a node's failure, unless deferring the node cures it."""
        if diagnostics := self._deferrer.absorb(node, failure):
            self.run.report(diagnostics, address)
            return Status.FAILED
        self.hide(node)
        return Status.DONE

    def hide(self, node: Node) -> None:
        """Makes a resource read as unknown, whatever objects it has been given."""
        if isinstance(node, ResourceNode):
            for scope in self.scopes(node.module.path):
                scope.start_resource(node.address.resource, known=False)

    def desired(self, node: ResourceNode, block_scope: InstanceScope, key: Key) -> DesiredInstance:
        address = InstanceAddress(block_scope.scope.address, node.address.resource, key)
        return DesiredInstance(node, address, block_scope, self.run, self.providers, self.checks)

    def known_outputs(self) -> dict[tuple[ModuleAddress, str], Value]:
        """Returns the outputs of the modules below the root that are final, and may be kept."""
        return {
            (address, name): value
            for address, scope in self.scope_at.items()
            for name, value in scope.outputs.items()
            if address.steps and is_wholly_known(value) and not flags_of(value) & EPHEMERAL
        }

    def check_results(self) -> tuple[CheckResult, ...]:
        results = self.checks.results(self.graph.nodes, self.run.secrets.mask)
        return tuple(sorted(results, key=lambda result: result.address))

    def _in_each(
        self, node: Node, work: Callable[[Scope], None], path: ModulePath | None = None
    ) -> Status:
        status = Status.DONE
        self.checks.open(node)
        for scope in self.scopes(node.module.path if path is None else path):
            try:
                work(scope)
            except DiagnosticError as failure:
                if self.fail(node, failure, self._address(node, scope)) is Status.FAILED:
                    status = Status.FAILED
                if self.run.stopping:
                    break
        return status

    @staticmethod
    def _address(node: Node, scope: Scope) -> str:
        """Returns the node's label, with the keys of one instance of its module."""
        own = node.label.split(".", 2 * len(scope.address.steps))[-1]
        return scope.address.prefix + own

    def _check_conditions(self, node: Node, scope: Scope, summary: str, severity: Severity) -> None:
        if conditions := conditions_of(node):
            address = self._address(node, scope)
            condition_results = self.checks.condition_results(node, address)
            found = check_conditions(conditions, scope, condition_results, summary, severity)
            self.run.settle(self.checks.worth_saying(found), address)

    def _variable(self, node: VariableNode, scope: Scope) -> None:
        block, call = node.block, node.module.call
        given: Value | None = None
        range = block.range
        if call is None:
            given, range = self._root_input(node), self._inputs.range(block)
        elif scope.caller and (argument := call.arguments.get(block.name)):
            if self._purpose is Purpose.CHANGE and argument.expression in self.graph.latent:
                raise DiagnosticError(*self.graph.latent[argument.expression])
            given, range = evaluate(argument.expression, scope.caller), argument.expression.range
        is_open = call is None and isinstance(given, Unknown)
        is_set = given is not None and not isinstance(given, Null) and not is_open
        if block.deprecated and is_set and not self._walk_state.applying:
            detail = f'The variable "{block.name}" is deprecated: {block.deprecated}'
            self.run.warn("Deprecated variable", detail, range, Code.DEPRECATED)
        value = scope.variables[block.name] = final_value(block, given, range)
        self.run.secrets.collect(value)
        try:
            self._check_conditions(node, scope, "Invalid value for variable", Severity.ERROR)
        finally:
            if self._purpose is Purpose.VALIDATE:
                # A block may be wrong for this value and yet have no instance with it.
                scope.variables[block.name] = final_value(block, UNKNOWN, range)

    def _root_input(self, node: VariableNode) -> Value | None:
        if self._purpose is Purpose.VALIDATE:
            return UNKNOWN
        given = self._inputs.given(node.block)
        if given is None and node.block.default is None and self._purpose is not Purpose.CHANGE:
            return UNKNOWN
        return given

    def _local(self, node: LocalNode, scope: Scope) -> None:
        scope.locals[node.block.name] = evaluate(node.block.expression, scope)

    def _output(self, node: OutputNode, scope: Scope) -> None:
        block = node.block
        self._check_conditions(node, scope, "Output precondition failed", self.output_severity)
        planned = self.planned_outputs
        value = planned.get((scope.address, block.name)) if planned and not block.assumes else None
        if value is None:
            value = output_value(block, evaluate(block.expression, scope))
        flags = flags_of(value)
        marks = SENSITIVE * block.sensitive | EPHEMERAL * block.ephemeral
        if block.ephemeral and not node.module.path:
            if not self._under_test:
                detail = "The state keeps the root module's outputs. Remove `ephemeral = true`."
                raise error("Root output cannot be ephemeral", detail, block.range)
            value = scope.ephemeral_outputs[block.name] = mark(value, marks)
            self.run.secrets.collect(value)
            return
        if flags & EPHEMERAL and not block.ephemeral:
            remedy = "Add `ephemeral = true`." if node.module.path else "Use ephemeralasnull()."
            detail = f'The output "{block.name}" would hold an ephemeral value. {remedy}'
            raise error("Output refers to ephemeral values", detail, block.range)
        if flags & SENSITIVE and not block.sensitive and not node.module.path:
            raise error(
                "Output refers to sensitive values",
                f'The output "{block.name}" would show a sensitive value. To export it on '
                "purpose, add `sensitive = true`.",
                block.range,
            )
        if not node.module.path and has_infinity(value):
            detail = f'The output "{block.name}" would hold one, which a state cannot store.'
            raise error("Output has an infinite number", detail, block.range)
        value = scope.outputs[block.name] = mark(value, marks)
        self.run.secrets.collect(value)

    def _check(self, node: CheckNode, scope: Scope) -> None:
        self._check_conditions(node, scope, "Check block assertion failed", Severity.WARNING)
        if self._purpose is Purpose.CHANGE:
            address = self._address(node, scope)
            found = undecided(self.checks.condition_results(node, address))
            self.run.report(self.checks.worth_saying(found), address)

    def _call(self, node: CallNode, parent: Scope) -> None:
        call = node.module.call
        assert call is not None
        block_scopes: dict[Key, InstanceScope] = {None: unknown_instance(parent, call.repetition)}
        validating = self._purpose is Purpose.VALIDATE
        if validating:
            self._add_children(node, parent, block_scopes, visible=False)
        try:
            instances = self.instances(call.repetition, parent)
        except NotKnown as failure:
            if not self._deferrer.defer(node, failure.argument):
                raise
            # One instance stands for them all, so that their blocks can be previewed.
            block_scopes = {unknown_key(call.repetition): block_scopes[None]}
            self._add_children(node, parent, block_scopes, visible=False)
            return
        if instances is None:
            self._unexpanded.add(node.module.path)
        elif not validating:
            block_scopes = {
                key: instance_scope(parent, key, each) for key, each in instances.items()
            }
            self._add_children(node, parent, block_scopes, visible=True)

    def _add_children(
        self,
        node: CallNode,
        parent: Scope,
        block_scopes: dict[Key, InstanceScope],
        *,
        visible: bool,
    ) -> None:
        name = node.module.path[-1]
        children = {
            key: self.new_scope(node.module, parent.address.child(name, key), block_scope)
            for key, block_scope in block_scopes.items()
        }
        self._scopes[node.module.path] += children.values()
        self.scope_at.update((child.address, child) for child in children.values())
        if visible:
            parent.children[name] = children

    async def _provider(self, node: ProviderNode) -> Status:
        try:
            for scope in self.scopes(node.module.path):
                await self.providers.configure(
                    node, scope, check_only=self._purpose is Purpose.VALIDATE
                )
        except DiagnosticError as failure:
            return self.fail(node, failure, node.label)
        return Status.DONE
