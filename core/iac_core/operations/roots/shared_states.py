"""Finds two roots on one state whose server has two names, which only the states can tell."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from itertools import combinations

from msgspec.structs import replace

from iac_core.backends.identity import StateIdentity
from iac_core.backends.locks import StateLocked
from iac_core.diagnostics import Diagnostic, Severity, error
from iac_core.plans.model import Plan
from iac_core.plans.roots import RootResult
from iac_core.repository.model import Repository, RootSpec
from iac_core.repository.top import MANIFEST

_COPIED = "Two states have one lineage"


class Namesakes:
    """Roots whose states have one name may find each other's lock, and so never read the state."""

    def __init__(self, repository: Repository, names: Iterable[str]) -> None:
        identities = {name: repository.roots[name].identity for name in names}
        self._keys = {name: own.key for name, own in identities.items() if own and own.key}
        self._attempts: dict[str, list[asyncio.Event]] = defaultdict(list)

    async def planning(self, name: str, plan: Callable[[], Awaitable[Plan]]) -> Plan:
        """A root that finds its state locked tries again once its namesakes have been planned."""
        if name not in self._keys:
            return await plan()
        attempts, ended = self._attempts[self._keys[name]], asyncio.Event()
        attempts.append(ended)
        try:
            return await plan()
        except StateLocked:
            if len(attempts) == 1:
                raise
        finally:
            ended.set()
        for attempt in attempts:
            await attempt.wait()
        return await plan()


def checked_lineages(
    repository: Repository, results: Mapping[str, RootResult[Plan]]
) -> dict[str, RootResult[Plan]]:
    """Refuses roots that may share a state, and warns of a state that is a copy of another."""
    plans = {name: root.value for name, root in results.items() if root.value}
    lineages: dict[str, list[RootSpec]] = defaultdict(list)
    for name, plan in plans.items():
        if plan.prior_state and plan.prior_state.lineage:
            lineages[plan.prior_state.lineage].append(repository.roots[name])
    warnings = {}
    for roots in lineages.values():
        for one, other in combinations(roots, 2):
            is_equal = plans[one.name].state_digest == plans[other.name].state_digest
            if is_equal and not _are_apart(one.identity, other.identity):
                raise error("Two roots share a state", _shared(one, other))
        warnings.update({copy.name: (_copied(roots[0], copy),) for copy in roots[1:]})
    checked = dict(results)
    for name, plan in plans.items():
        # A plan that is kept from an earlier request has that request's warning.
        others = (each for each in plan.diagnostics if each.summary != _COPIED)
        if (said := (*others, *warnings.get(name, ()))) != tuple(plan.diagnostics):
            checked[name] = replace(results[name], value=replace(plan, diagnostics=said))
    return checked


def _are_apart(one: StateIdentity | None, other: StateIdentity | None) -> bool:
    """Tells whether the two are different states, whatever their servers' names stand for."""
    if one is None or other is None:
        return False
    if one.file and other.file:
        with suppress(OSError):
            return not one.file.samefile(other.file)
    return not one.resembles(other)


def _places(one: RootSpec, other: RootSpec) -> str:
    return " and ".join(
        f'"{root.name}" ({root.description})' if root.description else f'"{root.name}"'
        for root in (one, other)
    )


def _shared(one: RootSpec, other: RootSpec) -> str:
    return (
        f"{_places(one, other)} have read the same state, with one lineage and one serial, and "
        "nothing shows that they keep it in two places. Each would destroy the other's objects. "
        f"Give one of them its own backend settings or workspace, or exclude it in {MANIFEST}. If "
        "one state is a fresh copy of the other, work on that root alone, with -root, until it "
        "differs."
    )


def _copied(one: RootSpec, other: RootSpec) -> Diagnostic:
    detail = (
        f"{_places(one, other)} keep different states with one lineage, so one began as a copy "
        "of the other. If both list an object, either root may change or destroy it for the other."
    )
    return Diagnostic(Severity.WARNING, _COPIED, detail)
