"""Finds the changes that every plan will have again, such as those that `timestamp()` causes."""

from collections.abc import Iterator
from contextlib import suppress

from iac_core.addresses.resources import Mode, ModulePath
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.expansion import expand
from iac_core.evaluation.graph import Graph, Node, OrphanNode, ResourceNode
from iac_core.evaluation.scope import InstanceScope, Scope, instance_scope
from iac_core.evaluation.unknowns import UnknownArgument, unknown_sources
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.plans.model import Action, Change
from iac_core.schema.references import expressions
from iac_core.values.model import ObjectValue, Value, is_wholly_known, same
from iac_core.values.rebuild import without_marks


class RecurringChanges:
    """Where it is in doubt, as for an object that is yet to be created, a change does not recur."""

    def __init__(self, graph: Graph, builder: PlanBuilder) -> None:
        self._graph = graph
        self._builder = builder
        self._recurs: dict[Node, bool] = {}

    def settles(self, source: ResourceNode, scope: Scope) -> bool:
        """Tells whether the plan after this one can know more of a resource than this one does."""
        while scope.caller:
            scope = scope.caller.scope
        upstream = self._graph.upstream[source]
        # In order, so that no answer has to wait for another.
        for node in self._graph.nodes:
            if node not in self._recurs and (node is source or node in upstream):
                self._recurs[node] = self._is_changing(node) and self._all_recur(node, scope)
        return self._settles(source)

    def _settles(self, source: ResourceNode) -> bool:
        is_managed = source.address.resource.mode is Mode.MANAGED
        nodes = [source] if is_managed else self._graph.upstream[source]
        return any(self._is_changing(node) and not self._recurs.get(node) for node in nodes)

    def _is_changing(self, node: Node) -> bool:
        return (
            isinstance(node, ResourceNode | OrphanNode) and node.address in self._builder.changing
        )

    def _all_recur(self, node: Node, root: Scope) -> bool:
        if not isinstance(node, ResourceNode):
            return False
        for scope in _scopes(root, node.module.path):
            instances = None
            with suppress(DiagnosticError):
                instances = expand(node.block.repetition, scope)
            for change in self._builder.planned(node.address, scope.address):
                key = change.address.instance.key
                if change.action is not Action.NO_OP and not (
                    instances
                    and key in instances
                    and self._change_recurs(
                        node, change, instance_scope(scope, key, instances[key])
                    )
                ):
                    return False
        return True

    def _change_recurs(self, node: ResourceNode, change: Change, scope: InstanceScope) -> bool:
        before, after = without_marks(change.before), without_marks(change.after)
        if not (isinstance(before, ObjectValue) and isinstance(after, ObjectValue)):
            return False
        if any(self._recurs.get(self._graph.resources[cause.config]) for cause in change.causes):
            return True
        written: dict[object, UnknownArgument] = {}
        for_each = node.block.repetition.expression if node.block.repetition else None
        for (name, *_), expression, _ in expressions(node.block.body, node.schema.block):
            others = written[name].expressions if name in written else ()
            written[name] = UnknownArgument(str(name), [*others, expression], scope, for_each)
        changed = {
            name: self._stays_unknown(written[name], value)
            for name, value in after.items.items()
            if name in written and not same(before.items[name], value)
        }
        if change.action.replaces:
            return any(changed.get(str(path[0])) for path in change.replace_paths if path)
        return bool(changed) and all(changed.values())

    def _stays_unknown(self, argument: UnknownArgument, value: Value) -> bool:
        return not is_wholly_known(value) and not any(map(self._settles, unknown_sources(argument)))


def _scopes(scope: Scope, path: ModulePath) -> Iterator[Scope]:
    if not path:
        yield scope
        return
    for child in scope.children.get(path[0], {}).values():
        yield from _scopes(child, path[1:])
