"""Finds the configuration that a state was applied from: in the apply's record, or else in git."""

import posixpath
from collections.abc import Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import ModulePath
from iac_core.config.files import Files
from iac_core.config.inputs import Inputs, automatic_files
from iac_core.config.loader import Loader
from iac_core.config.snapshot import Snapshot
from iac_core.config.tree import Configuration
from iac_core.config.versions import Constraints
from iac_core.diagnostics import DiagnosticError, Diagnostics, Range, raising
from iac_core.evaluation.evaluator import Evaluator, Purpose
from iac_core.evaluation.graph_builder import build_graph
from iac_core.explain.applied import variables_of
from iac_core.explain.baseline import Baseline, fingerprints
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.revision_matching import StateFit
from iac_core.explain.revisions import Revision
from iac_core.history.applied import AppliedFile
from iac_core.history.git import Commit, CommittedFiles, GitLog
from iac_core.history.store import History
from iac_core.install.modules.installer import InstalledModules
from iac_core.operations.configuration import environment_of
from iac_core.operations.context import OperationContext
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.value_keys import is_equal
from iac_core.state.model import State
from iac_core.state.values import StoredValues
from iac_core.values.model import UNKNOWN, Value

_MOST_COMMITS = 20


class Earlier(Struct, frozen=True):
    baseline: Baseline
    revision: Revision | None = None
    committed: tuple[Revision, ...] = ()
    """If git gave the revision, these are the commits back to it, the newest first."""


class _CommittedModules(InstalledModules):
    """An earlier commit may call a local module that `init` no longer has on record."""

    def locate(
        self,
        path: ModulePath,
        source: str,
        version: Constraints | None,
        parent_folder: str,
        range: Range,
    ) -> str:
        if source.startswith(("./", "../")):
            return posixpath.normpath(posixpath.join(parent_folder, source))
        return super().locate(path, source, version, parent_folder, range)


class EarlierFinder:
    def __init__(
        self, context: OperationContext, plan: Plan, stored: State, today: Revision
    ) -> None:
        self._context = context
        self._plan = plan
        self._stored = stored
        self._values = StoredValues(stored)
        self._today = today
        self._configuration = today.evaluator.graph.configuration

    async def find(self, before_after: BeforeAfter) -> Earlier:
        sources = self._context.sources
        history = History(sources.data_dir, sources.workspace)
        baseline = Baseline(history.baseline(self._stored))
        if baseline.exists:
            applied = AppliedFile(history.applied_path).read(self._stored)
            if applied is None:
                return Earlier(baseline)
            variables = variables_of(applied)
            configuration = self._load(variables, snapshot=applied.snapshot)
            revision = self._revision(configuration, variables) if configuration else None
            return Earlier(baseline, revision)
        if self._stored.is_empty or self._plan.options.mode is not PlanMode.NORMAL:
            return Earlier(baseline)
        fit = StateFit(self._plan, self._stored, before_after)
        if misfit := fit.misfit(before_after.then):
            return await self._from_git(fit, misfit) or Earlier(baseline)
        return Earlier(baseline, self._today)

    async def _from_git(self, fit: StateFit, least: int) -> Earlier | None:
        """Takes the newest commit that fits the state best, if any fits better than today."""
        context, settings = self._context, self._context.settings
        log = GitLog(settings.folder, settings.environ)
        variables = await context.reading(
            partial(_VariableFiles, context, log, self._configuration, self._plan)
        )
        folders = dict.fromkeys(self._configuration.snapshot.folders.values())
        seen: list[Revision] = []
        best: tuple[int, dict[str, Value]] | None = None
        for commit in await context.reading(
            lambda: log.commits(folders, variables.names, _MOST_COMMITS)
        ):
            loaded = await context.reading(
                partial(self._at, CommittedFiles(log, commit), variables)
            )
            revision = loaded and self._revision(*loaded, commit, reads_files=True)
            if loaded is None or revision is None:
                continue
            seen.append(revision)
            if (misfit := fit.misfit(revision.evaluator)) < least:
                least, best = misfit, (len(seen) - 1, loaded[1])
            if not least:
                break
        if best is None:
            return None
        chosen, given = seen[best[0]], best[1]
        baseline = Baseline(
            fingerprints(chosen.definitions, context.run.secrets), is_exact=not least
        )
        if not least:
            return Earlier(baseline, chosen, (*seen,))
        # Something that git does not keep may have changed too: a file, or a variable's value.
        given |= dict.fromkeys(variables.outside, UNKNOWN)
        unsure = self._revision(chosen.evaluator.graph.configuration, given, chosen.commit)
        return Earlier(baseline, unsure, (*seen[: best[0] + 1],))

    def _at(
        self, files: CommittedFiles, variables: "_VariableFiles"
    ) -> tuple[Configuration, dict[str, Value]] | None:
        try:
            inputs = variables.at(files)
            with raising() as diagnostics:
                module = self._loader(inputs, files=files).root(diagnostics)
            given = {name: inputs.given(each) for name, each in module.variables.items()}
        except DiagnosticError:
            return None
        values = {name: value for name, value in given.items() if value is not None}
        configuration = self._load(values, files=files)
        return (configuration, values) if configuration else None

    def _loader(
        self, inputs: Inputs, snapshot: Snapshot | None = None, files: Files | None = None
    ) -> Loader:
        sources = self._context.sources
        return Loader(
            sources.settings.folder,
            inputs=inputs,
            workspace=sources.workspace,
            original_folder=sources.cwd,
            snapshot=snapshot,
            files=files,
            root_folder=sources.settings.config_folder,
        )

    def _load(
        self,
        variables: Mapping[str, Value],
        snapshot: Snapshot | None = None,
        files: Files | None = None,
    ) -> Configuration | None:
        """Gives None for one with a mistake, or one that needs a module that is not installed."""
        sources, diagnostics = self._context.sources, Diagnostics()
        modules = _CommittedModules(sources.settings.folder, sources.data_dir)
        loader = self._loader(Inputs.of(variables), snapshot, files)
        loaded = loader.load(modules, self._configuration.snapshot.default_host, diagnostics)
        return None if diagnostics.has_errors else loaded

    def _revision(
        self,
        configuration: Configuration,
        variables: Mapping[str, Value],
        commit: Commit | None = None,
        *,
        reads_files: bool = False,
    ) -> Revision | None:
        """Gives None for a configuration that today's providers cannot read."""
        context, schemas = self._context, self._context.providers.schemas
        if any(source not in schemas for source in configuration.requirements):
            return None
        environment = replace(
            environment_of(context), inputs=Inputs.of(variables), reads_files=reads_files
        )
        try:
            definitions = DefinitionIndex(configuration, schemas, variables)
            graph = build_graph(configuration, schemas, Diagnostics())
            evaluator = Evaluator(
                graph,
                context.run.separate(lambda event: None),
                environment,
                Purpose.INSPECT,
                lambda node, module: self._values.of(module, node.block.name, node.schema),
            )
            evaluator.visit_values()
        except DiagnosticError:
            return None
        return Revision(definitions, evaluator, commit)


class _VariableFiles:
    """Tells the variables whose values git keeps from those that are given some other way."""

    def __init__(
        self, context: OperationContext, log: GitLog, today: Configuration, plan: Plan
    ) -> None:
        self._folder = folder = context.settings.folder
        flags = (*automatic_files(folder), *context.settings.variables)
        self._flags = [flag for flag in flags if flag.is_file and log.tracks(flag.text)]
        self.names = [posixpath.normpath(flag.text) for flag in self._flags]
        tracked, declared = Inputs.of_flags(folder, self._flags), today.root.module.variables
        self.outside: dict[str, Value] = {}
        for name, value in plan.variables.items():
            given = tracked.given(declared[name])
            if not is_equal(value, declared[name].default if given is None else given):
                self.outside[name] = value

    def at(self, files: CommittedFiles) -> Inputs:
        """Gives the values as a commit has them, and today's for those from outside git."""
        found = {name: files.committed(name) for name in self.names}
        texts = {name: source.text for name, source in found.items() if source}
        flags = [flag for flag in self._flags if posixpath.normpath(flag.text) in texts]
        return Inputs.of(self.outside).over(Inputs.of_flags(self._folder, flags, texts))
