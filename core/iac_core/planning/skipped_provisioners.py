"""Warns of the destroy provisioners that will not run, where OpenTofu skips them in silence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum

from iac_core.addresses.resources import ObjectAddress
from iac_core.config.blocks import Provisioner
from iac_core.diagnostics import Diagnostic, Severity
from iac_core.evaluation.graph import Graph
from iac_core.planning.plan_builder import PlanBuilder
from iac_core.plans.model import Action, Change
from iac_core.refactoring.removed_blocks import destroy_provisioners

_BY_HAND = "Run its command yourself"


class _Cause(Enum):
    CREATES_FIRST = (
        "its replacement is created first. Take create_before_destroy off it, and off what depends "
        "on it, or run the command yourself"
    )
    DEPOSED = f"it is deposed. {_BY_HAND}, if the object needs it"
    TAINTED = f"it is tainted. {_BY_HAND}, or `untaint` the object first"
    FORGOTTEN = "it is only forgotten. To destroy it, set `destroy = true` in the removed block"
    GONE = f"it was deleted outside this configuration. {_BY_HAND}, if there is more to clean up"


def skipped_provisioners(graph: Graph, builder: PlanBuilder) -> Iterator[Diagnostic]:
    """Yields one warning for each block and cause."""
    skipped: dict[tuple[Provisioner, _Cause], list[ObjectAddress]] = defaultdict(list)
    gone = [(c.address, _Cause.GONE) for c in builder.drift.values() if c.action is Action.DELETE]
    for address, cause in (*_passed_over(builder), *gone):
        if provisioners := destroy_provisioners(graph.configuration, address.instance)[0]:
            skipped[provisioners[0], cause].append(address)
    for (provisioner, cause), addresses in skipped.items():
        detail = f"The provisioner does not run for {_some(addresses)}, because {cause.value}."
        yield Diagnostic(
            Severity.WARNING, "Destroy provisioner is skipped", detail, provisioner.range
        )


def _passed_over(builder: PlanBuilder) -> Iterator[tuple[ObjectAddress, _Cause]]:
    for change in builder.changes.values():
        if cause := _cause(change, builder):
            yield change.address, cause


def _cause(change: Change, builder: PlanBuilder) -> _Cause | None:
    if change.action.forgets:
        return _Cause.FORGOTTEN
    if not change.action.destroys:
        return None
    if change.address.deposed:
        return _Cause.DEPOSED
    if builder.state.objects[change.address].tainted:
        return _Cause.TAINTED
    return _Cause.CREATES_FIRST if change.action is Action.CREATE_THEN_DELETE else None


def _some(addresses: Sequence[ObjectAddress]) -> str:
    more = f" (or {len(addresses) - 1:,} more like it)" if len(addresses) > 1 else ""
    return f"{min(addresses, key=ObjectAddress.order)}{more}"
