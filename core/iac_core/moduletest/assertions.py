"""Checks the `assert` blocks of a run."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from iac_core.addresses.references import reference
from iac_core.config.blocks import Condition
from iac_core.diagnostics import DiagnosticError, Diagnostics, Severity, did_you_mean, error
from iac_core.evaluation.conditions import ConditionResults, check_conditions
from iac_core.evaluation.references import InReach, referent
from iac_core.evaluation.scope import Scope
from iac_core.hcl.analysis import free_traversals
from iac_core.hcl.eval.context import Function
from iac_core.hcl.nodes import Call, Traversal
from iac_core.moduletest.results import Verdict, worst
from iac_core.moduletest.variables import FileContext, name_after_root
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_core.state.values import StoredValues
from iac_core.values.model import NULL, UNKNOWN, Value

_OWN_ROOTS = ("var", "run", "output")


class AssertionContext(Struct, frozen=True):
    """Resolves names in the root module as a plan or an apply left it, and in the test file."""

    scope: Scope
    outputs: Mapping[str, Value]
    file: FileContext

    def function(self, call: Call) -> Function:
        return self.scope.function(call)

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        if traversal.root != "output":
            return (self.file if traversal.root in _OWN_ROOTS else self.scope).resolve(traversal)
        name = name_after_root(traversal)
        if name not in self.outputs:
            detail = f'The module has no output "{name}".{did_you_mean(name, self.outputs)}'
            raise error("Reference to undeclared output", detail, traversal.range)
        return self.outputs[name], 1

    def check(self, traversal: Traversal) -> None:
        """Raises for a name that means nothing, which `can` and `try` must not hide."""
        if traversal.root in _OWN_ROOTS:
            self.resolve(traversal)
        else:
            referent(reference(traversal), self.scope.walk.graph.names[()], InReach())


def assertion_context(subject: Plan | State, scope: Scope, file: FileContext) -> AssertionContext:
    """Builds the context for assertions.

    A state holds no null output. What a partial plan has left out is as the state has it.
    """
    declared = scope.module.module.outputs
    if isinstance(subject, State):
        outputs = dict.fromkeys(declared, NULL) | _outputs(subject)
        return AssertionContext(scope, outputs | scope.ephemeral_outputs, file)
    state = subject.prior_state or State()
    stored = StoredValues(state)
    scope.walk.existing = lambda node, at: stored.of(at, node.block.name, node.schema) or None
    outputs = dict.fromkeys(declared, UNKNOWN) | _outputs(state) | scope.outputs
    return AssertionContext(scope, outputs | scope.ephemeral_outputs, file)


def _outputs(state: State) -> dict[str, Value]:
    return {n: each.marked for n, each in state.outputs.items()}


def check_assertions(
    assertions: Sequence[Condition], context: AssertionContext, diagnostics: Diagnostics
) -> Verdict:
    return worst([_check_assertion(assertion, context, diagnostics) for assertion in assertions])


def _check_assertion(
    assertion: Condition, context: AssertionContext, diagnostics: Diagnostics
) -> Verdict:
    try:
        for expression in (assertion.condition, assertion.error_message):
            for traversal in free_traversals(expression):
                context.check(traversal)
    except DiagnosticError as failure:
        diagnostics.extend(failure.diagnostics)
        return Verdict.ERROR
    condition_results = ConditionResults(1)
    diagnostics.extend(
        check_conditions(
            [assertion], context, condition_results, "Test assertion failed", Severity.ERROR
        )
    )
    if condition_results.status != "unknown":
        return Verdict(condition_results.status)
    diagnostics.error(
        "Unknown test condition",
        "It depends on a value that is still unknown in this run. Use `command = apply`, or "
        "give that value in a mock or an override.",
        assertion.condition.range,
    )
    return Verdict.ERROR
