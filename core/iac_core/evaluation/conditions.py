"""Checks preconditions, postconditions, validations and assertions, and records the results."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct, field

from iac_core.config.blocks import Condition
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity, error
from iac_core.evaluation.graph import CheckNode, Node, OutputNode, ResourceNode, VariableNode
from iac_core.hcl.eval.context import Context
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.hcl.eval.reporting import involved
from iac_core.hcl.nodes import Expression
from iac_core.state.model import CheckedObject, CheckResult
from iac_core.values.convert import convert
from iac_core.values.describe import type_name
from iac_core.values.errors import ConversionError
from iac_core.values.marks import unmark_deep
from iac_core.values.model import Null, Unknown, Value, type_of
from iac_core.values.types import BOOL, STRING, Type

_WORST_FIRST = ("error", "fail", "unknown")


def _worst(statuses: Iterable[str]) -> str:
    present = set(statuses)
    return next((status for status in _WORST_FIRST if status in present), "pass")


def conditions_of(node: Node) -> Sequence[Condition]:
    match node:
        case ResourceNode():
            return node.block.preconditions + node.block.postconditions
        case OutputNode():
            return node.block.preconditions
        case VariableNode():
            return node.block.validations
        case CheckNode():
            return node.block.assertions
    return ()


class ConditionResults(Struct):
    """Holds the status of each condition of one object. None stands for a check's data source."""

    expected: int
    statuses: dict[Condition | None, str] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        unheard = ["unknown"] if len(self.statuses.keys() - {None}) < self.expected else []
        return _worst([*self.statuses.values(), *unheard])


class CheckResults:
    def __init__(self) -> None:
        self._objects: dict[Node, dict[str, ConditionResults]] = {}
        self.quiet = False
        """While this is set, failures that are only warnings are not reported."""

    def worth_saying(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [d for d in diagnostics if d.is_error or not self.quiet]

    def open(self, node: Node) -> None:
        """Notes that the node has been reached, so having no objects now means that it passes."""
        self._objects.setdefault(node, {})

    def condition_results(self, node: Node, address: str) -> ConditionResults:
        objects = self._objects.setdefault(node, {})
        if address not in objects:
            objects[address] = ConditionResults(len(conditions_of(node)))
        return objects[address]

    def results(self, nodes: Iterable[Node], mask: Callable[[str], str]) -> Iterator[CheckResult]:
        for node in filter(conditions_of, nodes):
            objects = tuple(
                CheckedObject(
                    address, condition_results.status, tuple(map(mask, condition_results.messages))
                )
                for address, condition_results in sorted(self._objects.get(node, {}).items())
            )
            status = _worst(each.status for each in objects) if node in self._objects else "unknown"
            kind = "var" if isinstance(node, VariableNode) else node.kind.value
            yield CheckResult(kind, node.label, status, objects)


def check_conditions(
    conditions: Sequence[Condition],
    context: Context,
    condition_results: ConditionResults,
    summary: str,
    severity: Severity,
) -> list[Diagnostic]:
    """Checks conditions and returns their diagnostics. One that cannot be evaluated is an error."""
    found: list[Diagnostic] = []
    for condition in conditions:
        try:
            holds, _ = _typed(condition.condition, context, BOOL, "condition")
            message = _message(condition.error_message, context)
        except DiagnosticError as failure:
            condition_results.statuses[condition] = "error"
            found += failure.diagnostics
            continue
        if isinstance(holds, Unknown):
            condition_results.statuses[condition] = "unknown"
        elif holds:
            condition_results.statuses[condition] = "pass"
        else:
            condition_results.statuses[condition] = "fail"
            condition_results.messages.append(message)
            place, values = condition.condition.range, involved(condition.condition, context)
            found.append(Diagnostic(severity, summary, message, place, values=values))
    return found


def undecided(condition_results: ConditionResults) -> list[Diagnostic]:
    """Warns of each assertion that only applying can settle, unless the check has failed."""
    detail = "Its condition depends on values that are not known yet."
    return [
        Diagnostic(Severity.WARNING, "Check is known after apply", detail, rule.condition.range)
        for rule, status in condition_results.statuses.items()
        if rule and status == condition_results.status == "unknown"
    ]


def _typed(expression: Expression, context: Context, type: Type, name: str) -> tuple[Value, int]:
    value, marks = unmark_deep(evaluate(expression, context))
    if isinstance(value, Null):
        raise error(f"Invalid {name}", f'"{name}" cannot be null.', expression.range)
    try:
        return convert(value, type), marks
    except ConversionError:
        detail = f'"{name}" must be a {type_name(type)}, but this is {type_name(type_of(value))}.'
        raise error(f"Invalid {name}", detail, expression.range) from None


def _message(expression: Expression, context: Context) -> str:
    message, marks = _typed(expression, context, STRING, "error_message")
    if marks:
        return "Its message is made from a secret value, and so is not shown."
    return message.strip() if isinstance(message, str) else "Its message is not known yet."
