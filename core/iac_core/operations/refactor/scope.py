"""Finds the roots that a refactoring concerns, and plans them with files that are in memory."""

import os
import posixpath
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import asynccontextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from iac_core.backends.workspaces import current_workspace, data_dir
from iac_core.config.inputs import automatic_files
from iac_core.config.tree import Configuration
from iac_core.config.variable_flag import VariableFlag
from iac_core.diagnostics import error
from iac_core.masking.secrets import Secrets
from iac_core.operations.configuration import load_modules
from iac_core.operations.context import OperationContext
from iac_core.operations.refactor.model import Refactoring, RootProof
from iac_core.operations.roots.schedule import RootsContext
from iac_core.operations.runner import RootRunner
from iac_core.operations.sources import Sources
from iac_core.plans.model import Plan
from iac_core.refactoring.renaming import Calls, CallTarget
from iac_core.refactoring.source.editor import (
    Editor,
    FileEdit,
    configuration_names,
    exact_bytes,
    exact_text,
)
from iac_core.repository.calls import called_folders, called_locally
from iac_core.repository.folders import Folder, Folders
from iac_core.repository.loading import load_repository
from iac_core.repository.model import Repository, RootSpec
from iac_core.repository.top import find_top
from iac_core.runtime.run import Channel
from iac_core.runtime.settings import Settings
from iac_core.state.model import State
from iac_core.stopping import Stop


class RefactorRuntime(Struct, frozen=True):
    """Holds what the runtime lends to a refactoring that starts in one root."""

    settings: Settings
    channel: Channel
    runner: RootRunner | None
    """This is the root's own runner, if it remembers a refresh that the proof can reuse."""
    new_runner: Callable[[], RootRunner]
    roots_at_once: int
    secrets: Secrets


def digest(text: str | None) -> str:
    return "" if text is None else sha256(exact_bytes(text)).hexdigest()


def digest_on_disk(path: Path) -> str:
    return digest("/".join(configuration_names(path)) if path.is_dir() else exact_text(path))


def settings_in(root: RootSpec, own: RootSpec | None, settings: Settings) -> Settings:
    """Gives another root the command's `-var` options that it declares, and none of its files."""
    if own and root.name == own.name:
        files = root.var_file_flags
        flags = (*(each for each in files if each not in settings.variables), *settings.variables)
        return replace(settings, environ={**settings.environ, **root.environment}, variables=flags)
    environ = {k: v for k, v in settings.environ.items() if not own or k not in own.environment}
    given = (f for f in settings.variables if not f.is_file and f.name in root.variables)
    return Settings(
        root.folder,
        {**environ, **root.environment},
        (*root.var_file_flags, *given),
        lock=settings.lock,
        lock_timeout=settings.lock_timeout,
        parallelism=settings.parallelism,
        provider_log=settings.provider_log,
    )


def with_own_root(repository: Repository, settings: Settings) -> tuple[Repository, RootSpec | None]:
    """Finds the root that the command runs in. There is none in a module that roots call."""
    folder = settings.folder.resolve()
    here = [root for root in repository.roots.values() if root.folder == folder]
    workspace = current_workspace(folder, settings.environ)
    for root in here:
        is_set = all(settings.environ.get(name) == text for name, text in root.environment.items())
        if len(here) == 1 or (is_set and root.workspace == workspace):
            return repository, root
    if here:
        return repository, here[0]
    if any(folder in root.modules for root in repository.roots.values()):
        return repository, None
    return with_root(repository, folder, workspace)


def with_root(repository: Repository, folder: Path, workspace: str) -> tuple[Repository, RootSpec]:
    """Adds a directory that has no sign of being a root, because the user has named it as one."""
    folders = Folders(repository.top)
    root = RootSpec(
        os.path.relpath(folder, repository.top),
        folder,
        workspace=workspace,
        modules=tuple(called_folders(folders, folder)),
        variables=frozenset(folders[folder].module.variables),
    )
    return replace(repository, roots={**repository.roots, root.name: root}), root


def top_for(folder: Path, others: Iterable[Path] = ()) -> Path:
    """Outside a repository, the top is what holds the root, its modules and its readers."""
    top = find_top(folder)
    modules = called_folders(Folders(folder), folder)
    near = [top] if top else [folder, *modules, *_neighbours_that_read(folder)]
    return Path(os.path.commonpath([*near, *others]))


def _neighbours_that_read(folder: Path) -> list[Path]:
    files = (
        path for path in folder.parent.glob("*/*.tf*") if path.name.endswith((".tf", ".tf.json"))
    )
    mention = f"../{folder.name}/".encode()
    return [
        p.parent
        for p in files
        if os.access(p, os.R_OK) and p.is_file() and mention in p.read_bytes()
    ]


class RefactorScope:
    """Holds the repository around the root in which a refactoring starts."""

    def __init__(self, runtime: RefactorRuntime, top: Path) -> None:
        settings = runtime.settings
        flags = [flag for flag in settings.variables if not flag.is_file]
        repository = load_repository(top, settings.environ, flags)
        self.repository, self.own = with_own_root(repository, settings)
        self.folder = settings.folder.resolve()
        self.runtime = runtime
        self.notes: list[str] = []
        self._runners: dict[str, RootRunner] = {}

    def settings(self, name: str) -> Settings:
        return settings_in(self.repository.roots[name], self.own, self.runtime.settings)

    def data_dir(self, name: str) -> Path:
        settings = self.settings(name)
        return (settings.folder / data_dir(settings.folder, settings.environ)).resolve()

    def require_root(self) -> str:
        if self.own is None:
            raise error(
                "Not a root", "This directory is a module. Run this in a root that calls it."
            )
        return self.own.name

    async def configuration(self, name: str, plan: Plan) -> Configuration:
        async def load(context: OperationContext) -> Configuration:
            return load_modules(context, context.root_module(), State())

        return await self.context().perform(name, load, Sources(self.settings(name), plan=plan))

    def variable_flags(self, name: str) -> list[VariableFlag]:
        """Lists a root's variable files and `-var` options, the one that wins last."""
        settings = self.settings(name)
        return [*automatic_files(settings.folder), *settings.variables]

    def variable_files(self, name: str) -> list[str]:
        folder = self.repository.roots[name].folder
        names = [posixpath.normpath(f.text) for f in self.variable_flags(name) if f.is_file]
        return [each for each in names if (folder / each).is_file()]

    def context(self, settings: Callable[[str], Settings] | None = None) -> RootsContext:
        runtime = self.runtime
        return RootsContext(
            self.repository,
            settings or self.settings,
            self._runner,
            runtime.channel,
            runtime.roots_at_once,
            keeps_providers=True,
        )

    def _runner(self, name: str) -> RootRunner:
        if self.runtime.runner and self.own and name == self.own.name:
            return self.runtime.runner
        if name not in self._runners:
            self._runners[name] = self.runtime.new_runner()
        return self._runners[name]

    async def close(self) -> None:
        for name in self._runners:
            await self.context().perform(name, lambda context: context.release())

    @cached_property
    def calls(self) -> Calls:
        folders = Folders(self.repository.top)
        known = {self.folder, *self.repository.configuration_folders}
        known.update(path for root in self.repository.roots.values() for path in root.modules)
        editor = self.editor()
        own = (path for path in known if path.is_dir() and not editor.is_downloaded(path))
        return {path: _calls_of(folders[path]) for path in sorted(own)}

    @cached_property
    def _downloads(self) -> set[Path]:
        return {self.data_dir(name) for name in self.repository.roots}

    def editor(self) -> Editor:
        return Editor(self.folder, self._downloads)

    def concerned(self, files: Iterable[FileEdit], modules: Iterable[Path] = ()) -> list[str]:
        """Lists the roots that read any of these files or modules, or would read a new file."""
        paths = {edit.path for edit in files}
        parents = {*modules, *(path.parent for path in paths)}
        folders = {
            folder
            for folder in self.calls
            if folder in parents or any(path in paths for path in linked_files(folder))
        }
        return [
            name
            for name, root in self.repository.roots.items()
            if folders.intersection((root.folder, *root.modules))
            or any((root.folder / each).resolve() in paths for each in self.variable_files(name))
        ]

    def refactoring(
        self, title: str, editor: Editor, files: tuple[FileEdit, ...], proofs: Collection[RootProof]
    ) -> Refactoring:
        read = {path: digest(file.exact) for path, file in editor.files.items()}
        read |= {folder: digest("/".join(names)) for folder, names in editor.listings.items()}
        notes = tuple(dict.fromkeys(self.notes))
        return Refactoring(title, files, tuple(proofs), notes, self.repository.top, read)


def _calls_of(folder: Folder) -> dict[str, CallTarget]:
    local = called_locally(folder)
    return {
        name: CallTarget(
            local.get(name), bool(call.repetition and call.repetition.kind != "enabled")
        )
        for name, call in folder.module.calls.items()
    }


def linked_files(folder: Path) -> list[Path]:
    paths = (folder / name for name in configuration_names(folder))
    return [path.resolve() for path in paths if path.is_symlink()]


@asynccontextmanager
async def opened(
    runtime: RefactorRuntime, top: Callable[[Path], Path] = top_for
) -> AsyncIterator[RefactorScope]:
    folder = runtime.settings.folder.resolve()
    scope = await runtime.channel.stop.in_thread(
        lambda: RefactorScope(runtime, top(folder)), Stop.GRACEFUL
    )
    try:
        yield scope
    finally:
        await scope.close()
