"""Holds a change, planned again at apply, to what was approved."""

from iac_core.diagnostics import Severity
from iac_core.lifecycle.compatibility import result_problems
from iac_core.lifecycle.plan_change import PlannedChange
from iac_core.plans.model import Change
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.values.model import is_wholly_known
from iac_core.values.paths import path_text, unknown_paths
from iac_core.values.rebuild import without_marks


def check_against_plan(
    connection: Connection, approved: Change, decision: PlannedChange, *, creating: bool
) -> None:
    """Only what was approved is applied, though an update may shrink to nothing."""
    block, after = connection.schema.block, without_marks(decision.planned.value)
    problems = result_problems(block, without_marks(approved.after), after)
    if not creating and decision.action.replaces:
        problems = [
            (path, "the update would now be a replacement") for path in decision.replace_paths
        ]
    if not problems and not is_wholly_known(decision.config):
        problems = [(path, "it is still not known") for path in unknown_paths(decision.config)]
    connection.report(
        [
            ProviderDiagnostic(
                Severity.ERROR,
                "The approved plan no longer holds",
                f"For {connection.subject}, at {path_text(path)}: {problem}. Nothing was done to "
                "it. Either a file or some other input changed after planning, in which case plan "
                f"again, or the provider {connection.provider_address.source} is at fault.",
                path,
            )
            for path, problem in problems
        ]
    )
