"""Defines what a caller asks of a plan of several roots."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from iac_core.operations.requests import PlanRequest
from iac_core.plans.model import PlanMode
from iac_core.plans.roots import RepositoryPlan, RootEnding
from iac_core.plans.rounds import next_round


class RootsPlanRequest(Struct, frozen=True):
    """Says which roots to plan, and how. A root that is left out is read as it is stored."""

    roots: Mapping[str, PlanRequest]
    """All the requests have one mode, and none keeps its lock."""
    earlier: RepositoryPlan | None = None
    """Each root keeps its plan from here, if it has the same options and the same outputs to read.

    Such a plan is only as fresh as it was. An apply still refuses it once its state has moved on.
    """
    outdated: frozenset[str] = frozenset()
    """These roots are planned again whatever `earlier` holds, because their files have changed."""

    @property
    def mode(self) -> PlanMode:
        return next((each.options.mode for each in self.roots.values()), PlanMode.NORMAL)

    def next_round(self, applied: RepositoryPlan) -> "RootsPlanRequest":
        """Returns the request for what is left, once the plan has been applied in full."""
        roots = {}
        for name, root in applied.roots.items():
            request = self.roots[name]
            if root.ending is RootEnding.LATER:
                waited = (*request.options.earlier_rounds, frozenset[str]())
                options = replace(request.options, earlier_rounds=waited)
            elif root.ending is RootEnding.DONE and root.value and root.value.deferred:
                options = next_round(root.value)
            else:
                continue
            roots[name] = replace(request, options=options, reuse_refresh=False)
        return RootsPlanRequest(roots)
