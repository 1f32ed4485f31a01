"""Finds the entries of `replace_triggered_by` that name what no object of the schema can have."""

from collections.abc import Iterator

from msgspec.structs import replace

from iac_core.config.blocks import Trigger
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.evaluation.graph import Graph, ResourceNode
from iac_core.hcl.eval.access import get_attribute, get_index
from iac_core.values.model import UNKNOWN, Unknown, Value
from iac_core.values.paths import Index


def misspelt_triggers(graph: Graph) -> Iterator[Diagnostic]:
    """Yields only warnings, since Terraform plans on until the named resource changes."""
    for node in graph.resources.values():
        for trigger in node.block.replace_triggered_by:
            target = graph.names[node.module.path].resources.get(trigger.resource)
            try:
                if target:
                    check_path(trigger, target)
            except DiagnosticError as failure:
                (mistake,) = failure.diagnostics
                yield replace(
                    mistake,
                    severity=Severity.WARNING,
                    summary="Trigger can never fire",
                    detail=f"{mistake.detail} Correct this entry of replace_triggered_by, or no "
                    f"change of {trigger.resource} will replace {node.label}.",
                )


def check_path(trigger: Trigger, target: ResourceNode) -> None:
    """Raises if no object of the target could have the part that the trigger names."""
    value: Value = Unknown(target.schema.block.type)
    for step in (*trigger.path, *trigger.rest):
        if isinstance(step, str):
            value = get_attribute(value, step, trigger.range)
        else:
            value = get_index(
                value, step.key if isinstance(step, Index) else UNKNOWN, trigger.range
            )
