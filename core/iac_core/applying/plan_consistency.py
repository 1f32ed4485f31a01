"""Holds a change, planned again at apply, to what was approved."""

from collections.abc import Sequence

from iac_core.diagnostics import Severity, error
from iac_core.lifecycle.compatibility import result_problems, value_problem
from iac_core.lifecycle.plan_change import PlannedChange
from iac_core.plans.model import Change
from iac_core.providers.builtin.remote_outputs import outputs_of
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import ProviderDiagnostic
from iac_core.values.model import Value, is_wholly_known, null, type_of
from iac_core.values.paths import Path, path_text, unknown_paths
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
    _report(connection, problems, decision.config)


def check_arguments(connection: Connection, approved: Change, kept: Value, config: Value) -> None:
    """Refuses an action unless `kept`, the storable part of its `config`, is as it was planned."""
    planned, actual = without_marks(approved.after), without_marks(kept)
    problems = result_problems(connection.schema.block, planned, actual)
    _report(connection, problems, without_marks(config))


def _report(connection: Connection, problems: Sequence[tuple[Path, str]], config: Value) -> None:
    if not problems and not is_wholly_known(config):
        problems = [(path, "it is still not known") for path in unknown_paths(config)]
    connection.report(
        [
            ProviderDiagnostic(
                Severity.ERROR,
                "The approved plan is no longer valid",
                f"For {connection.subject}, at {path_text(path)}: {problem}. Nothing was done to "
                "it. Either a file or some other input changed after planning, in which case plan "
                f"again, or the provider {connection.provider_address.source} is at fault.",
                path,
            )
            for path, problem in problems
        ]
    )


def check_planned_outputs(approved: Change, read: Value) -> None:
    """Refuses another root's outputs unless they keep all that was known of them in the plan."""
    actual = outputs_of(without_marks(read))
    for name, planned in outputs_of(without_marks(approved.after)).items():
        # A state leaves out an output that turns out to be null.
        value = actual.get(name, null(type_of(planned)))
        if problem := value_problem(planned, value):
            raise error(
                "The approved plan is no longer valid",
                f'The output "{name}" of the root "{approved.awaits_root}" is not as planned: '
                f"{problem[1]}. Nothing that uses {approved.address} was applied. Plan again.",
                approved.range,
            )
