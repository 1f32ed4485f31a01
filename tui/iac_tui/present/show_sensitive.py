"""`-show-sensitive` takes the sensitive marks off plans, outputs and errors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from iac_core.state.model import StoredOutput
from iac_core.values.rebuild import without_marks

if TYPE_CHECKING:
    from iac_core.diagnostics import Diagnostic
    from iac_core.plans.model import Change, Plan


def bare_diagnostic(diagnostic: Diagnostic) -> Diagnostic:
    return replace(diagnostic, detail=diagnostic.sensitive_detail or diagnostic.detail)


def bare_outputs(outputs: Mapping[str, StoredOutput]) -> dict[str, StoredOutput]:
    return {name: replace(output, sensitive=False) for name, output in outputs.items()}


def bare_plan(plan: Plan) -> Plan:
    return replace(
        plan,
        changes=_bare(plan.changes),
        invocations=_bare(plan.invocations),
        drift=_bare(plan.drift),
        outputs=tuple(replace(o, sensitive=False, was_sensitive=False) for o in plan.outputs),
        deferred=tuple(replace(each, changes=_bare(each.changes)) for each in plan.deferred),
        variables={},
    )


def _bare(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(
        replace(change, before=without_marks(change.before), after=without_marks(change.after))
        for change in changes
    )
