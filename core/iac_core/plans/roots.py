"""Defines what an operation on several roots comes to, and the plan of a whole repository."""

from collections.abc import Collection, Mapping
from enum import Enum
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_core.graphs import reachable
from iac_core.plans.model import Plan, PlanMode

T_co = TypeVar("T_co", covariant=True)


class RootEnding(Enum):
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"
    """A root that this one needs has failed, or the run was stopped first."""
    LATER = "later"
    """A root that this one needs is not complete, so all of this one waits for the next round."""
    HELD = "held"
    """The user has held this root back, or one that it cannot go without."""


class RootResult(Struct, Generic[T_co], frozen=True):
    """Says how one root's part of an operation ended."""

    name: str
    ending: RootEnding
    value: T_co | None = None
    """This is what the same operation gives for a single root. A failed root may have one too."""
    failure: DiagnosticError | None = None
    """This is what the same operation raises for a single root."""
    blocked_by: str = ""
    """This names the root that failed, is incomplete or is held. It is empty after a stop."""
    seconds: float = 0.0


class RepositoryPlan(Struct, frozen=True, eq=False):
    """Holds one round's plans of several roots."""

    mode: PlanMode
    roots: Mapping[str, RootResult[Plan]]
    """Each root comes after all that it needs, even in a destroy."""
    needs: Mapping[str, tuple[str, ...]]
    """For each root, these are the others in this plan that it reads or comes after."""

    @property
    def plans(self) -> dict[str, Plan]:
        """Returns the plans that an apply would carry out."""
        return {
            name: root.value
            for name, root in self.roots.items()
            if root.value and root.ending is RootEnding.DONE
        }

    @property
    def errored(self) -> bool:
        failing = (RootEnding.FAILED, RootEnding.SKIPPED)
        return any(root.ending in failing for root in self.roots.values())

    @property
    def is_empty(self) -> bool:
        """Tells whether there is nothing to approve."""
        return all(plan.is_empty for plan in self.plans.values())

    @property
    def is_complete(self) -> bool:
        """Tells whether no other round must follow this one."""
        waits = any(root.ending is RootEnding.LATER for root in self.roots.values())
        return not waits and not any(plan.deferred for plan in self.plans.values())

    @property
    def round(self) -> int:
        return max((r.value.options.round for r in self.roots.values() if r.value), default=1)

    @property
    def apply_waits(self) -> Mapping[str, tuple[str, ...]]:
        """Returns the roots that each one's apply waits for. A destroy reverses the order."""
        if self.mode is not PlanMode.DESTROY:
            return self.needs
        readers: dict[str, list[str]] = {name: [] for name in self.needs}
        for name, needs in self.needs.items():
            for need in needs:
                readers[need].append(name)
        return {name: tuple(found) for name, found in readers.items()}

    def diagnostics(self, name: str) -> tuple[Diagnostic, ...]:
        root = self.roots[name]
        if root.failure:
            return tuple(root.failure.diagnostics)
        return root.value.diagnostics if root.value else ()

    def holding(self, names: Collection[str]) -> "RepositoryPlan":
        """Returns the plan with these roots held back, and every root that would come after."""
        followers: dict[str, list[str]] = {name: [] for name in self.roots}
        for name, awaited in self.apply_waits.items():
            for other in awaited:
                followers[other].append(name)
        roots = dict(self.roots)
        for held in (name for name in self.roots if name in names):
            for name in reachable([held], followers.__getitem__):
                cause = "" if name in names else held
                roots[name] = replace(roots[name], ending=RootEnding.HELD, blocked_by=cause)
        return replace(self, roots=roots)
