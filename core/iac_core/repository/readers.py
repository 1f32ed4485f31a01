"""Warns when a plan takes away or changes outputs that a root outside the plan reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from iac_core.backends.identity import StateIdentity
from iac_core.backends.workspaces import data_dir
from iac_core.config.files import is_configuration_file
from iac_core.config.variable_flag import VariableFlag
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.plans.model import Action, OutputChange, Plan, PlanMode
from iac_core.repository.loading import survey_repository
from iac_core.repository.model import Read, Repository, RootSpec
from iac_core.repository.top import find_top
from iac_core.state.file.codec import decode_state

_MOST_READERS = 12
_WORDS = {
    Action.DELETE: ("removes", "What uses it there can no longer be planned."),
    Action.UPDATE: (
        "changes",
        "A root that reads it keeps the old value until that root is applied too.",
    ),
}


def warnings_for_lone_root(
    plan: Plan, folder: Path, environ: Mapping[str, str], variables: Sequence[VariableFlag]
) -> list[Diagnostic]:
    """Searches the repository around the root, or with no repository the directories beside it."""
    folder = folder.resolve()
    flags = [VariableFlag(True, str(folder / f.text)) if f.is_file else f for f in variables]
    # A data directory is the planned root's own, and would give the others its backend.
    shared = {name: value for name, value in environ.items() if name != "TF_DATA_DIR"}
    repository = _around(folder, shared, flags)
    here = [
        r for r in repository.roots.values() if (r.folder, r.workspace) == (folder, plan.workspace)
    ]
    own_dir = data_dir(folder, environ)
    same = [r for r in here if data_dir(folder, {**shared, **r.environment}) == own_dir] or here
    states, names = {root.identity for root in same}, {root.name for root in same}
    reads = (r for r in repository.reads if r.identity and r.identity in states)
    others = [r for r in reads if r.reader not in names]
    return [*repository.warnings, *reader_warnings(plan, repository, others)]


class OutsideReaders:
    """Finds the readers that `-all` leaves out because it started below the repository's top."""

    def __init__(self, top: Path, environ: Mapping[str, str]) -> None:
        is_whole = find_top(top) == top
        self._around = Repository(top, {}) if is_whole else _around(top, environ, ())
        self._reads: dict[StateIdentity | None, list[Read]] = {}
        for read in self._around.reads:
            if read.identity and not self._around.roots[read.reader].folder.is_relative_to(top):
                self._reads.setdefault(read.identity, []).append(read)

    def warnings(self, plan: Plan, root: RootSpec) -> list[Diagnostic]:
        reads = self._reads.get(root.identity, ())
        return [*self._around.warnings, *reader_warnings(plan, self._around, reads)]


def _around(folder: Path, environ: Mapping[str, str], flags: Sequence[VariableFlag]) -> Repository:
    """The result's only warning is one that says why the search has failed."""
    top = find_top(folder)
    only = None if top else [folder, *_neighbours_that_read(folder)]
    if only == [folder]:
        return Repository(folder, {})
    try:
        return replace(survey_repository(top or folder.parent, environ, flags, only), warnings=())
    except DiagnosticError as failure:
        cause = failure.diagnostics[0]
        detail = f"Other roots may read the outputs that change. {cause.summary}: {cause.detail}"
        warning = Diagnostic(
            Severity.WARNING, "Cannot check which roots read these outputs", detail, cause.range
        )
        return Repository(folder, {}, warnings=(warning,))


def reader_warnings(plan: Plan, repository: Repository, reads: Iterable[Read]) -> list[Diagnostic]:
    """`reads` are those of the plan's state, by roots that are not planned with it."""
    if plan.options.mode is PlanMode.DESTROY:
        reads = [read for read in reads if not _is_known_empty(repository, read.reader)]
    reads, found = list(reads), []
    for action, (verb, outcome) in _WORDS.items():
        altered = (each for each in plan.altered_outputs if each.action is action)
        read = [(each, names) for each in altered if (names := _readers_of(each, reads))]
        if read:
            listing = "".join(f'The output "{o.name}" is read by {names}.\n' for o, names in read)
            summary = f"This plan {verb} an output that another root reads"
            detail = f"{listing}{outcome} To plan the roots together, use -all from above them."
            found.append(Diagnostic(Severity.WARNING, summary, detail, read[0][0].range))
    return found


def _readers_of(output: OutputChange, reads: Sequence[Read]) -> str:
    users = (read for read in reads if read.outputs == "all" or output.name in read.outputs)
    places = list({read.reader: f'"{read.reader}" ({read.range})' for read in users}.values())
    more = len(places) - _MOST_READERS
    return ", ".join(places[:_MOST_READERS]) + f" and {more} more" * (more > 0)


def _is_known_empty(repository: Repository, name: str) -> bool:
    """A remote state is not asked for, since that would take the reader's credentials."""
    identity = repository.roots[name].identity
    if identity is None or identity.file is None:
        return False
    with suppress(OSError, DiagnosticError):
        data = identity.file.read_bytes() if identity.file.exists() else b""
        return not data or decode_state(data, name).is_empty
    return False


def _neighbours_that_read(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for other in sorted(folder.parent.iterdir()):
            with suppress(OSError):
                files = (each for each in other.iterdir() if is_configuration_file(each.name))
                is_other = other != folder and not other.is_symlink()
                if is_other and any(
                    b"terraform_remote_state" in f.read_bytes() for f in files if f.is_file()
                ):
                    yield other
