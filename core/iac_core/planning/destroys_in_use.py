"""Warns that a partial plan destroys what the objects that it leaves out depend on."""

from collections.abc import Container

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import Diagnostics
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.plans.stored_dependencies import destroyed_in_use


def destroys_in_use(builder: PlanBuilder, deferred: Container[str]) -> Diagnostics:
    managed = (a for a in builder.state.objects if a.instance.resource.mode is Mode.MANAGED)
    left_out = [
        a for a in managed if a not in builder.changes and str(a.instance.config) not in deferred
    ]
    found = Diagnostics()
    if changes := destroyed_in_use(builder.changes.values(), builder.state, left_out):
        blocks = sorted({str(change.address.instance.config) for change in changes})
        found.warning(
            "Destroying an object that may be in use",
            f"Objects that this plan leaves out depend on {', '.join(blocks)}, which it destroys "
            "or replaces. Plan them together, or leave both out.",
        )
    return found
