"""Owns the engine's public surface, for the app, the command line and other programs.

Start from `Runtime`. Beside this package, a program may import only the read-only models: `values`,
`addresses`, `schema`, `plans`, `state`, `diagnostics` and `events`. See docs/api.md.

A name is imported when it is first used, so that a short command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_EXPORTS = {
    "api.console": "Console",
    "api.credentials": "Credentials",
    "api.documents": "Documents",
    "api.finder": "Finder",
    "api.refactorings": "Refactorings",
    "api.root": "Root",
    "api.root_state": "RootState",
    "api.roots": "Roots",
    "api.runtime": "Runtime",
    "api.workspaces": "Workspaces",
    "backends.locks": "LockInfo StateLocked",
    "backends.workspaces": "data_dir",
    "children.process": "kill_helpers",
    "children.terminal": (
        "ChildTerminal Prompts attended_prompts attending is_in_foreground own_terminal"
    ),
    "config.blocks": "Variable",
    "config.inputs": "automatic_files variable_files",
    "config.variable_flag": "VariableFlag",
    "disk": "write_file",
    "explain.model": "Cause CauseKind Explanation Link StepValues Subject Trail",
    "functions.dates": "duration_seconds",
    "genconfig.import_blocks": "generated_answers import_block_text",
    "hcl.syntax.files": "read_source",
    "history.store": "History PastApply PastChange",
    "install.platform": "PLATFORM",
    "install.providers.locked_versions": "locked_versions",
    "listing.model": (
        "DiscoverRequest Discovered Drafted Found IdentityPart ImportDraft ListResult "
        "ListingNews PATIENCE Queried TypeGuide TypeListed TypesChosen"
    ),
    "masking.mask": "Mask NO_SECRETS",
    "masking.secrets": "MASK",
    "masking.spellings": "SHORTEST",
    "moduletest.results": (
        "CleanedUp Evidence FileResult News RunBlockStarted RunResult "
        "SuiteFound SuiteResult Verdict"
    ),
    "operations.errors": "MissingVariables NoConfiguration NotInitialised",
    "operations.fmt": "FormatRequest FormattedFile format_files format_input",
    "operations.generated_file": "write_generated write_new",
    "operations.login": "LoginMethod",
    "operations.metadata": "functions_json",
    "operations.modules": "CalledModule",
    "operations.provider_packages": "LockRequest MirrorRequest",
    "operations.providers": "ProviderUsage ProviderUse",
    "operations.refactor.model": "Candidates Refactoring RootProof Transfer",
    "operations.requests": "InitRequest PlanRequest SuiteRequest",
    "operations.roots_request": "RootsPlanRequest",
    "operations.stored_state": "StoredState read_state",
    "parallelism": "USUAL_PARALLELISM",
    "plans.generated_config": "generated_text",
    "refactoring.source.editor": "FileEdit",
    "repository.loading": "load_repository",
    "repository.model": "Read Repository RootSpec",
    "repository.selection": "reached_roots select_roots",
    "repository.top": "top_for_command",
    "runtime.run": "Run",
    "runtime.settings": "Settings",
    "state.editing": "matching",
    "state.edits": "Move Remove ReplaceProvider SetTainted StateEdit",
    "stopping": "Stop",
    "working_directory": "as_the_shell_names",
}

if TYPE_CHECKING:
    from iac_core.api.console import Console as Console
    from iac_core.api.credentials import Credentials as Credentials
    from iac_core.api.documents import Documents as Documents
    from iac_core.api.finder import Finder as Finder
    from iac_core.api.refactorings import Refactorings as Refactorings
    from iac_core.api.root import Root as Root
    from iac_core.api.root_state import RootState as RootState
    from iac_core.api.roots import Roots as Roots
    from iac_core.api.runtime import Runtime as Runtime
    from iac_core.api.workspaces import Workspaces as Workspaces
    from iac_core.backends.locks import LockInfo as LockInfo, StateLocked as StateLocked
    from iac_core.backends.workspaces import data_dir as data_dir
    from iac_core.children.process import kill_helpers as kill_helpers
    from iac_core.children.terminal import (
        ChildTerminal as ChildTerminal,
        Prompts as Prompts,
        attended_prompts as attended_prompts,
        attending as attending,
        is_in_foreground as is_in_foreground,
        own_terminal as own_terminal,
    )
    from iac_core.config.blocks import Variable as Variable
    from iac_core.config.inputs import (
        automatic_files as automatic_files,
        variable_files as variable_files,
    )
    from iac_core.config.variable_flag import VariableFlag as VariableFlag
    from iac_core.disk import write_file as write_file
    from iac_core.explain.model import (
        Cause as Cause,
        CauseKind as CauseKind,
        Explanation as Explanation,
        Link as Link,
        StepValues as StepValues,
        Subject as Subject,
        Trail as Trail,
    )
    from iac_core.functions.dates import duration_seconds as duration_seconds
    from iac_core.genconfig.import_blocks import (
        generated_answers as generated_answers,
        import_block_text as import_block_text,
    )
    from iac_core.hcl.syntax.files import read_source as read_source
    from iac_core.history.store import (
        History as History,
        PastApply as PastApply,
        PastChange as PastChange,
    )
    from iac_core.install.platform import PLATFORM as PLATFORM
    from iac_core.install.providers.locked_versions import locked_versions as locked_versions
    from iac_core.listing.model import (
        PATIENCE as PATIENCE,
        Discovered as Discovered,
        DiscoverRequest as DiscoverRequest,
        Drafted as Drafted,
        Found as Found,
        IdentityPart as IdentityPart,
        ImportDraft as ImportDraft,
        ListingNews as ListingNews,
        ListResult as ListResult,
        Queried as Queried,
        TypeGuide as TypeGuide,
        TypeListed as TypeListed,
        TypesChosen as TypesChosen,
    )
    from iac_core.masking.mask import NO_SECRETS as NO_SECRETS, Mask as Mask
    from iac_core.masking.secrets import MASK as MASK
    from iac_core.masking.spellings import SHORTEST as SHORTEST
    from iac_core.moduletest.results import (
        CleanedUp as CleanedUp,
        Evidence as Evidence,
        FileResult as FileResult,
        News as News,
        RunBlockStarted as RunBlockStarted,
        RunResult as RunResult,
        SuiteFound as SuiteFound,
        SuiteResult as SuiteResult,
        Verdict as Verdict,
    )
    from iac_core.operations.errors import (
        MissingVariables as MissingVariables,
        NoConfiguration as NoConfiguration,
        NotInitialised as NotInitialised,
    )
    from iac_core.operations.fmt import (
        FormatRequest as FormatRequest,
        FormattedFile as FormattedFile,
        format_files as format_files,
        format_input as format_input,
    )
    from iac_core.operations.generated_file import (
        write_generated as write_generated,
        write_new as write_new,
    )
    from iac_core.operations.login import LoginMethod as LoginMethod
    from iac_core.operations.metadata import functions_json as functions_json
    from iac_core.operations.modules import CalledModule as CalledModule
    from iac_core.operations.provider_packages import (
        LockRequest as LockRequest,
        MirrorRequest as MirrorRequest,
    )
    from iac_core.operations.providers import (
        ProviderUsage as ProviderUsage,
        ProviderUse as ProviderUse,
    )
    from iac_core.operations.refactor.model import (
        Candidates as Candidates,
        Refactoring as Refactoring,
        RootProof as RootProof,
        Transfer as Transfer,
    )
    from iac_core.operations.requests import (
        InitRequest as InitRequest,
        PlanRequest as PlanRequest,
        SuiteRequest as SuiteRequest,
    )
    from iac_core.operations.roots_request import RootsPlanRequest as RootsPlanRequest
    from iac_core.operations.stored_state import (
        StoredState as StoredState,
        read_state as read_state,
    )
    from iac_core.parallelism import USUAL_PARALLELISM as USUAL_PARALLELISM
    from iac_core.plans.generated_config import generated_text as generated_text
    from iac_core.refactoring.source.editor import FileEdit as FileEdit
    from iac_core.repository.loading import load_repository as load_repository
    from iac_core.repository.model import (
        Read as Read,
        Repository as Repository,
        RootSpec as RootSpec,
    )
    from iac_core.repository.selection import (
        reached_roots as reached_roots,
        select_roots as select_roots,
    )
    from iac_core.repository.top import top_for_command as top_for_command
    from iac_core.runtime.run import Run as Run
    from iac_core.runtime.settings import Settings as Settings
    from iac_core.state.editing import matching as matching
    from iac_core.state.edits import (
        Move as Move,
        Remove as Remove,
        ReplaceProvider as ReplaceProvider,
        SetTainted as SetTainted,
        StateEdit as StateEdit,
    )
    from iac_core.stopping import Stop as Stop
    from iac_core.working_directory import as_the_shell_names as as_the_shell_names
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"iac_core.api has no {name}")
        return getattr(import_module(f"iac_core.{_HOMES[name]}"), name)
