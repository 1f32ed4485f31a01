"""The app works on the root that it was opened in, or on the roots of the repository below it.

Only this module knows which of the engine's calls serve either case. It gives both the same shape.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from iac_core import api
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.events import Event
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootEnding, RootResult
from iac_tui.present.graph.chains import in_chains
from iac_tui.present.plan.repository_review import LONE, RootAddress, lone_plan
from iac_tui.session.open_root import OpenRoot, in_batches
from iac_tui.session.root_selection import RootsChoice, RootSelection, choice_below

if TYPE_CHECKING:
    from iac_core.values.paths import Path as AttributePath

T = TypeVar("T")
Listener = Callable[[Mapping[str, Sequence[Event]]], None]
"""A listener takes each batch of events, by root."""


NOT_REFRESHED = "Not yet refreshed"


class UnrefreshedPlan(RepositoryPlan, frozen=True, eq=False):
    """Holds what the roots have to show while their objects are still being read."""


class OpenRoots:
    def __init__(
        self, runtime: api.Runtime, settings: api.Settings, selection: RootSelection | None
    ) -> None:
        self._runtime = runtime
        self._selection = selection
        self._api: api.Roots | None = None
        self.mask = runtime.mask
        self.here = OpenRoot(runtime.open(settings), LONE)
        """This stands for the directory that the app was opened in, whether or not it is a root."""
        self._open = {LONE: self.here}
        self.needs: Mapping[str, Sequence[str]] = {} if selection else {LONE: ()}
        """Each chosen root stands here after the chosen roots that it needs."""
        self._selected = LONE

    def __getitem__(self, name: str) -> OpenRoot:
        return self._open[name]

    @property
    def are_many(self) -> bool:
        return self._selection is not None

    @property
    def repository(self) -> api.Repository | None:
        return self._api.repository if self._api else None

    @property
    def warnings(self) -> Sequence[Diagnostic]:
        return self._api.repository.warnings if self._api else ()

    @property
    def selected(self) -> OpenRoot:
        """The tabs and commands that concern one root work on this one."""
        is_chosen = self._selected in self.needs
        return self._open[self._selected if is_chosen else next(iter(self.needs), LONE)]

    def select(self, name: str) -> None:
        if name in self.needs:
            self._selected = name

    async def look_below(self) -> bool:
        """Turns to the roots below a directory that has no configuration, if there are any."""
        try:
            choice = await asyncio.to_thread(choice_below, self.here.settings)
        except DiagnosticError:
            # The next plan reports the mistake, as one of the repository.
            self._selection, self.needs = RootSelection(), {}
            return True
        if choice is None:
            return False
        self._selection = RootSelection()
        self._adopt(choice)
        return True

    async def reload(self, saved: Collection[Path] = ()) -> set[str]:
        """Finds the roots and their order anew, and gives the roots that use the saved files."""
        if self._selection is None:
            return {LONE}
        before = self.repository
        self._adopt(await asyncio.to_thread(self._selection.choose, self.here.settings))
        # A file that has just been dropped from a root is known only to the earlier repository.
        known = [each for each in (before, self.repository) if each and saved]
        return await asyncio.to_thread(
            lambda: {
                n for each in known for n in api.reached_roots(each, saved, with_readers=False)
            }
        )

    async def init(
        self, names: Iterable[str], listener: Listener
    ) -> dict[str, tuple[Diagnostic, ...]]:
        """Gives the diagnostics of each root whose init has failed."""
        if self._api is None:
            said = await self.follow(self.here.api.init(), listener)
            return {LONE: said} if any(each.is_error for each in said) else {}
        results = await self.follow(self._roots.init(names), listener)
        return {
            name: result.failure.diagnostics if result.failure else result.value or ()
            for name, result in results.items()
            if result.ending is RootEnding.FAILED
        }

    async def plan(self, request: api.RootsPlanRequest, listener: Listener) -> RepositoryPlan:
        """A lone root's failure is raised, and that of one among many is part of the plan."""
        if self._api is None:
            return lone_plan(await self.follow(self.here.api.plan(request.roots[LONE]), listener))
        return await self.follow(self._roots.plan(request), listener)

    async def open_plan(self, name: str, listener: Listener) -> RepositoryPlan:
        path = self.here.settings.folder / name
        if self._api is None:
            return lone_plan(await self.follow(self.here.api.documents.open_plan(path), listener))
        plan = await self.follow(self._roots.open_plan(path), listener)
        for root in plan.roots:
            self._open_root(root)
        self._order(plan.needs)
        return plan

    def apply(self, plan: RepositoryPlan) -> api.Run[Any]:
        """Starts the apply. `apply_results` reads its run."""
        return self._roots.apply(plan) if self._api else self.here.api.apply(plan.plans[LONE])

    async def explain(
        self, plan: RepositoryPlan, root: str, subject: api.Subject, path: AttributePath
    ) -> api.Explanation:
        refuse_unrefreshed(plan)
        if self._api:
            return await self._roots.explain(plan, root, subject, path)
        own = plan.roots[root].value
        assert own is not None, "only a root that was planned has changes"
        return await self[root].api.explain(own, subject, path)

    async def causes(self, plan: RepositoryPlan) -> dict[RootAddress, api.Cause]:
        refuse_unrefreshed(plan)
        if self._api:
            found = await self._roots.causes(plan)
        else:
            own = plan.roots[LONE].value
            found = {LONE: await self.here.api.causes(own)} if own else {}
        return {(name, at): cause for name, some in found.items() for at, cause in some.items()}

    async def follow(self, run: api.Run[T], listener: Listener) -> T:
        """Waits for a run, which goes on if its caller is cancelled."""
        async for batch in in_batches(run):
            events: dict[str, list[Event]] = {}
            for each in batch:
                events.setdefault(each.root if self._api else LONE, []).append(each.event)
            for name in events.keys() & self._open.keys():
                self._open[name].note(events[name])
            listener(events)
        return run.result()

    @property
    def _roots(self) -> api.Roots:
        """What the user has typed in for one root never reaches another."""
        assert self._api is not None
        return self._api.using(self._open[name].api for name in self.needs)

    def _adopt(self, choice: RootsChoice) -> None:
        if self._api is None:
            self._api = self._runtime.open_roots(choice.repository, choice.settings)
        else:
            self._api = self._api.reloaded(choice.repository)
        for name in choice.names:
            self._open_root(name)
        self._order(choice.repository.needs_among(frozenset(choice.names)))

    def _order(self, needs: Mapping[str, Sequence[str]]) -> None:
        self.needs = {name: needs[name] for name in in_chains(needs)}

    def _open_root(self, name: str) -> None:
        assert self._api is not None
        spec = self._api.repository.roots.get(name)
        if spec is None:
            # A saved plan can be read outside its repository.
            folder = self._api.repository.top / name
            root = self._runtime.open(replace(self._api.settings, folder=folder), name)
        else:
            root = self._api[name]
        known = self._open.setdefault(name, OpenRoot(root, name))
        known.api = root.with_variables(answers=known.settings.answers)
        known.workspace = spec.workspace if spec else known.workspace


def refuse_unrefreshed(plan: RepositoryPlan, needed: str = "Causes are traced") -> None:
    if isinstance(plan, UnrefreshedPlan):
        detail = f"{needed} as soon as the refresh is done."
        raise DiagnosticError(Diagnostic(Severity.WARNING, NOT_REFRESHED, detail))


def apply_results(run: api.Run[Any]) -> dict[str, RootResult[ApplyResult]]:
    """Gives each root's result, or raises what kept the whole apply from starting."""
    found: ApplyResult | dict[str, RootResult[ApplyResult]] = run.result()
    if not isinstance(found, ApplyResult):
        return found
    return {LONE: RootResult(LONE, RootEnding.FAILED if found.failed else RootEnding.DONE, found)}
