"""Offers the operations on several roots of a repository at once."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from iac_core import operations
from iac_core.api.launcher import Launcher, SharedRuntime
from iac_core.api.root import Root
from iac_core.diagnostics import did_you_mean, error
from iac_core.masking.mask import Mask
from iac_core.operations.requests import InitRequest, SuiteRequest
from iac_core.runtime.run import Channel, Run
from iac_core.runtime.settings import Settings

if TYPE_CHECKING:
    from iac_core.addresses.resources import ObjectAddress
    from iac_core.diagnostics import Diagnostic
    from iac_core.explain.model import Cause, Explanation, Subject
    from iac_core.moduletest.results import SuiteResult
    from iac_core.operations.roots.schedule import RootsContext
    from iac_core.operations.roots_request import RootsPlanRequest
    from iac_core.plans.results import ApplyResult
    from iac_core.plans.roots import RepositoryPlan, RootResult
    from iac_core.repository.model import Repository, RootSpec
    from iac_core.values.paths import Path as ValuePath

_T = TypeVar("_T")


class Roots:
    """Gives the roots of a repository, from `Runtime.open_roots`.

    Each method starts one `Run`, whose events name their root. The failure of a root is in its
    `RootResult`, so a run raises only for what concerns all of them.
    """

    def __init__(
        self,
        shared: SharedRuntime,
        open_root: Callable[[Settings, str], Launcher],
        repository: Repository,
        settings: Settings,
    ) -> None:
        self._shared = shared
        self._open = open_root
        self._launchers: dict[str, Launcher] = {}
        self.repository = repository
        self.settings = settings
        self.mask: Mask = shared.secrets
        """Hides every secret that the runtime's operations have met so far."""

    def __getitem__(self, name: str) -> Root:
        """Gives one root, with the variable files and the environment that the repository sets."""
        return Root(self._launcher(name))

    def reloaded(self, repository: Repository, settings: Settings | None = None) -> Roots:
        """Gives the roots of a repository that has been loaded again. They keep their refreshes."""
        roots = Roots(self._shared, self._open, repository, settings or self.settings)
        for name, launcher in self._launchers.items():
            spec, before = repository.roots.get(name), self.repository.roots[name]
            if spec and (spec.folder, spec.environment) == (before.folder, before.environment):
                roots._launchers[name] = replace(launcher, settings=roots._settings_of(spec))
        return roots

    def using(self, roots: Iterable[Root]) -> Roots:
        """Gives the same roots, in which these have the variables that `with_variables` gave."""
        others = Roots(self._shared, self._open, self.repository, self.settings)
        others._launchers = dict(self._launchers)
        for root in roots:
            if root.name in self.repository.roots:
                launcher = self._launcher(root.name)
                others._launchers[root.name] = replace(launcher, settings=root.settings)
        return others

    def init(
        self, names: Iterable[str], request: InitRequest = InitRequest()
    ) -> Run[dict[str, RootResult[tuple[Diagnostic, ...]]]]:
        """Initialises the roots. Load the repository again afterwards, to see into new modules."""
        chosen = list(names)
        return self._start(
            lambda context: operations.roots.each.init_roots(context, chosen, request)
        )

    def validate(self, names: Iterable[str]) -> Run[dict[str, RootResult[tuple[Diagnostic, ...]]]]:
        """Checks the roots' configurations and their tests."""
        chosen = list(names)
        return self._start(lambda context: operations.roots.each.validate_roots(context, chosen))

    def test(self, requests: Mapping[str, SuiteRequest]) -> Run[dict[str, RootResult[SuiteResult]]]:
        """Runs the test files of each root that has a request."""
        return self._start(lambda context: operations.roots.each.test_roots(context, requests))

    def plan(self, request: RootsPlanRequest) -> Run[RepositoryPlan]:
        """Plans one round. Each state is locked only while its own root is being planned."""

        async def plan(context: RootsContext) -> RepositoryPlan:
            self._check_flags()
            return await operations.roots.plan.plan_roots(context, request)

        return self._start(plan)

    def apply(self, plan: RepositoryPlan) -> Run[dict[str, RootResult[ApplyResult]]]:
        """Applies the roots in order. It applies none if any state has moved on since the plan."""
        return self._start(lambda context: operations.roots.apply.apply_roots(context, plan))

    def explain(
        self, plan: RepositoryPlan, name: str, subject: Subject, path: ValuePath = ()
    ) -> Run[Explanation]:
        """Says why something in one root changes and what it leads to, through all the roots."""
        return self._start(
            lambda context: operations.roots.explain.why(context, plan, name, subject, path)
        )

    def causes(self, plan: RepositoryPlan) -> Run[dict[str, dict[ObjectAddress, Cause]]]:
        """Gives the main cause of each change of each root, which may lie in another root."""
        return self._start(lambda context: operations.roots.explain.causes(context, plan))

    def save_plan(self, plan: RepositoryPlan, path: Path) -> Run[None]:
        """Writes one file, in which each root's plan is encrypted if that root asks for it."""
        return self._start(lambda context: operations.roots.files.save_plan(context, plan, path))

    def open_plan(self, path: Path) -> Run[RepositoryPlan]:
        """Reads a saved plan. Only the encrypted parts need their roots to be in the repository."""
        secrets = self._shared.secrets
        return self._start(lambda context: operations.roots.files.open_plan(context, path, secrets))

    def plan_json(self, plan: RepositoryPlan) -> Run[bytes]:
        """Gives `{"roots": {NAME: plan}}`, each in OpenTofu's format, secrets included."""
        return self._start(lambda context: operations.roots.files.plan_as_json(context, plan))

    def _start(self, work: Callable[[RootsContext], Coroutine[Any, Any, _T]]) -> Run[_T]:
        async def perform(channel: Channel) -> _T:
            context = operations.roots.schedule.RootsContext(
                self.repository,
                lambda name: self._launcher(name).settings,
                lambda name: self._launcher(name).seat.runner,
                channel,
                self._shared.budget.size,
                self._shared.cache_reads,
            )
            return await work(context)

        return self._shared.start(perform)

    def _launcher(self, name: str) -> Launcher:
        if name not in self._launchers:
            if name not in self.repository.roots:
                hint = did_you_mean(name, self.repository.roots)
                raise error("No such root", f'{self.repository.top} has no root "{name}".{hint}')
            opened = self._open(self._settings_of(self.repository.roots[name]), name)
            self._launchers.setdefault(name, opened)
        return self._launchers[name]

    def _settings_of(self, root: RootSpec) -> Settings:
        """A `-var` or an answer goes only to the roots that declare its variable."""
        common = self.settings
        flags = (f for f in common.variables if f.is_file or f.name in root.variables)
        return replace(
            common,
            folder=root.folder,
            original_folder=None,
            within=(self.repository.top, root.name),
            environ={**common.environ, **root.environment},
            variables=(*root.var_file_flags, *flags),
            answers={name: text for name, text in common.answers.items() if name in root.variables},
        )

    def _check_flags(self) -> None:
        roots = self.repository.roots.values()
        declared = {name for root in roots for name in root.variables}
        for flag in self.settings.variables:
            # A root with mistakes in its files may declare more than could be found.
            if flag.is_file or flag.name in declared or any(r.diagnostics for r in roots):
                continue
            hint = did_you_mean(flag.name, declared)
            detail = f"A -var option sets {flag.name!r}, which no root declares.{hint}"
            raise error("Value for undeclared variable", detail)
