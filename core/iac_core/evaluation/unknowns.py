"""Traces an unknown value, where a plan needs a known one, to the resources it comes from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from msgspec import Struct

from iac_core.addresses.references import Reference, ReferenceKind
from iac_core.diagnostics import Diagnostic, DiagnosticError, Range, Severity
from iac_core.evaluation.graph import Node, ResourceNode
from iac_core.evaluation.scope import InstanceScope, Scope
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.nodes import Expression
from iac_core.values.model import is_wholly_known


class UnknownArgument(Struct, frozen=True):
    """Describes an argument, such as `for_each`, whose value is not known yet."""

    name: str
    expressions: Sequence[Expression]
    context: Scope | InstanceScope
    for_each: Expression | None = None
    """This expression gives the context its `each.value`."""


class NotKnown(DiagnosticError):
    """A plan cannot go on with a block until an apply has revealed the `argument`."""

    def __init__(self, argument: UnknownArgument, summary: str, detail: str, range: Range) -> None:
        super().__init__(Diagnostic(Severity.ERROR, summary, detail, range))
        self.argument = argument


class Deferrer(Protocol):
    """Decides whether a block that meets an unknown value waits for a later round."""

    @property
    def allowed(self) -> bool:
        """Tells whether providers may answer that their work must wait."""

    def absorb(self, node: Node, failure: DiagnosticError) -> Sequence[Diagnostic]:
        """Defers the node if that cures the failure. Otherwise gives the diagnostics to report."""

    def defer(self, node: Node, argument: UnknownArgument) -> bool:
        """Defers the node if a later round can know the argument, and says whether it did."""


class NeverDefer:
    allowed = False

    def absorb(self, node: Node, failure: DiagnosticError) -> Sequence[Diagnostic]:
        return failure.diagnostics

    def defer(self, node: Node, argument: UnknownArgument) -> bool:
        return False


def unknown_sources(argument: UnknownArgument) -> dict[ResourceNode, str]:
    """Follows unknown values through locals, variables and outputs, to the resources they are from.

    Each resource comes with a reference to its unknown value, as the root module would write it.
    """
    found: dict[ResourceNode, str] = {}
    pending, seen = [argument], set[tuple[Expression, int]]()
    while pending:
        current = pending.pop()
        context = current.context
        scope = context if isinstance(context, Scope) else context.scope
        for expression in current.expressions:
            if (expression, id(scope)) in seen:
                continue
            seen.add((expression, id(scope)))
            for named in _unknown_references(expression, context, scope):
                resources = scope.walk.graph.names[scope.module.path].resources
                if named.resource in resources:
                    text = scope.address.prefix + named.traversal.range.text
                    found.setdefault(resources[named.resource], text)
                else:
                    pending += _definitions(named, current, scope)
    return found


def _unknown_references(
    expression: Expression, context: Scope | InstanceScope, scope: Scope
) -> Iterator[Reference]:
    for traversal in free_traversals(expression):
        # The iterator of a dynamic block, or a key that try() guards, has no value here.
        with suppress(DiagnosticError):
            if not is_wholly_known(evaluate(traversal, context)):
                yield scope.reference(traversal)


def _definitions(
    named: Reference, user: UnknownArgument, scope: Scope
) -> Iterator[UnknownArgument]:
    module, call = scope.module.module, scope.module.call
    if named.kind is ReferenceKind.LOCAL and named.name in module.locals:
        yield UnknownArgument(user.name, [module.locals[named.name].expression], scope)
    elif named.kind is ReferenceKind.EACH and user.for_each:
        yield UnknownArgument(user.name, [user.for_each], scope)
    elif (
        named.kind is ReferenceKind.VARIABLE
        and call
        and scope.caller
        and named.name in call.arguments
    ):
        for_each = call.repetition.expression if call.repetition else None
        given = call.arguments[named.name].expression
        yield UnknownArgument(user.name, [given], scope.caller, for_each)
    elif named.kind is ReferenceKind.MODULE:
        for child in scope.children.get(named.name, {}).values():
            outputs = child.module.module.outputs
            names = [named.output] if named.output in outputs else outputs
            yield UnknownArgument(user.name, [outputs[name].expression for name in names], child)
