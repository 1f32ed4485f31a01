"""`refactor rename`: gives a declaration another name, everywhere that the repository uses it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ModuleAddress
from iac_core.config.inputs import variable_files
from iac_core.config.query_files import find_query_files
from iac_core.config.variable_flag import VariableFlag
from iac_core.diagnostics import did_you_mean, error
from iac_core.moduletest.discovery import find_test_files
from iac_core.operations.refactor.installed_modules import installed_for_now
from iac_core.operations.refactor.model import ModuleCopy, Refactoring, Renamed, RootProof
from iac_core.operations.refactor.proof import (
    Prover,
    Readdress,
    changes_of,
    mismatches,
    output_mismatches,
    refuse_mismatches,
)
from iac_core.operations.refactor.scope import (
    RefactorRuntime,
    RefactorScope,
    linked_files,
    opened,
)
from iac_core.plans.model import Plan
from iac_core.refactoring.renaming import Renaming
from iac_core.refactoring.renaming_in_tests import rename_in_test
from iac_core.refactoring.source.attribute_flow import Route
from iac_core.refactoring.source.editor import Editor, FileEdit, SourceFile, downloaded
from iac_core.refactoring.source.outline import entry_of
from iac_core.refactoring.source.uses import uses
from iac_core.refactoring.subjects import Subject, new_name, parse_subject
from iac_core.repository.model import Read
from iac_core.repository.reads import REMOTE_STATE
from iac_core.runtime.settings import Settings


async def rename(runtime: RefactorRuntime, old: str, new: str, only: Sequence[str]) -> Refactoring:
    subject = parse_subject(old)
    name = new_name(subject, new)
    async with opened(runtime) as scope:
        renaming = Renaming(scope.editor(), scope.calls, subject, name)
        _edit(scope, renaming)
        files, top = renaming.editor.edits(), scope.repository.top
        homes = tuple(sorted(os.path.relpath(home, top) for home in renaming.homes))
        title = f"Rename {subject} to {subject.named(name)}"
        renamed = Renamed(homes, subject.names, name)
        return await proved_rename(scope, title, renaming.editor, files, renamed, only)


def test_files(scope: RefactorScope, editor: Editor, folder: Path) -> list[SourceFile]:
    names = find_test_files(folder, scope.runtime.settings.test_directory or "tests")
    return [editor.file(folder / name) for name in names]


def _edit(scope: RefactorScope, renaming: Renaming) -> None:
    editor, subject = renaming.editor, renaming.subject
    waiting = [_home(scope, subject)]
    while waiting:
        renaming.in_module(waiting.pop())
        edited = {path for path, file in editor.files.items() if editor.is_edited(file)}
        others = (folder for folder in scope.calls if folder not in renaming.homes)
        waiting = [
            folder
            for folder in others
            if edited.intersection(linked_files(folder))
            or any(path.parent == folder for path in edited)
            if subject.declarations(editor, folder)
        ]
    reaching = set(renaming.homes)
    while found := {
        folder
        for folder, calls in scope.calls.items()
        if folder not in reaching and any(call.folder in reaching for call in calls.values())
    }:
        reaching |= found
    used = {root.folder for root in scope.repository.roots.values()}
    used.update(filter(None, (c.folder for calls in scope.calls.values() for c in calls.values())))
    for folder in sorted(reaching):
        renaming.in_caller(folder, is_used=folder in used)
    for folder in scope.calls:
        for file in test_files(scope, editor, folder):
            # Another module's test can only reach this one by naming a source.
            if folder in reaching or "source" in file.source.text:
                rename_in_test(renaming, folder, file.top)
    if subject.block_type in ("variable", "locals"):
        for path in (path for home in renaming.homes for path in find_query_files(home)):
            renaming.references(uses(editor.file(path).top))
    if subject.block_type == "variable":
        _in_variable_files(scope, renaming)
    elif subject.block_type == "output":
        _in_readers(scope, renaming)


def _home(scope: RefactorScope, subject: Subject) -> Path:
    folder = scope.folder
    for name in subject.module:
        calls = scope.calls.get(folder, {})
        if name not in calls:
            hint = did_you_mean(name, calls)
            raise error(
                "Not declared", f'There is no module "{name}" on the way to {subject}.{hint}'
            )
        called = calls[name].folder
        if called is None or called not in scope.calls:
            raise downloaded(str(subject))
        folder = called
    return folder


def _in_variable_files(scope: RefactorScope, renaming: Renaming) -> None:
    editor, old, new = renaming.editor, renaming.subject.name, renaming.new
    paths = {path.resolve() for home in renaming.homes for path in _files_below(scope, home)}
    others: dict[Path, str] = {}
    for name, root in scope.repository.roots.items():
        read = [(root.folder / each).resolve() for each in scope.variable_files(name)]
        if root.folder in renaming.homes:
            paths.update(read)
            environ = scope.settings(name).environ
            if f"TF_VAR_{old}" in environ and f"TF_VAR_{new}" not in environ:
                detail = f"The environment sets TF_VAR_{old}. Set TF_VAR_{new} too, and try again."
                editor.doubt(None, detail)
            scope.notes.append(
                f"A -var option or TF_VAR_{old} that is set elsewhere must change too."
            )
        elif old in root.variables:
            others |= dict.fromkeys(read, name)
    for path in sorted(paths):
        file = editor.file(path, holds_values=True)
        if old in file.top.arguments and path in others:
            detail = (
                f"{file.source.name} also sets {old} for {others[path]}, which keeps that name."
            )
            editor.doubt(None, detail)
        renaming.argument(file.top)


def _files_below(scope: RefactorScope, home: Path) -> Iterator[Path]:
    """Yields the variable files that no directory of configuration is nearer to."""
    for parent, folders, _ in os.walk(home):
        folders[:] = [n for n in folders if n[0] != "." and Path(parent, n) not in scope.calls]
        yield from (Path(parent, name) for name in variable_files(Path(parent)))


def _in_readers(scope: RefactorScope, renaming: Renaming) -> None:
    repository, editor, old = scope.repository, renaming.editor, renaming.subject.name
    roots = [name for name, root in repository.roots.items() if root.folder in renaming.homes]
    by_block: dict[tuple[Path, str], list[Read]] = {}
    for read in repository.reads if roots else ():
        if read.outputs == "all" or old in read.outputs:
            folder = (repository.top / read.range.source.name).parent
            name = read.address.rpartition(f"{REMOTE_STATE}.")[2].partition("[")[0]
            by_block.setdefault((folder, name), []).append(read)
    for (folder, name), reads in by_block.items():
        ours = [read for read in reads if read.root in roots]
        if unknown := next((read for read in reads if not read.identity), None):
            editor.doubt(
                unknown.range, f"This may read {old}, from a state that cannot be identified."
            )
        elif ours and (other := next((read for read in reads if read not in ours), None)):
            detail = f"This reads {old} from {other.description} too, which keeps that name."
            editor.doubt(other.range, detail)
        elif ours:
            _in_reader(renaming, folder, name)
            scope.notes += [
                f"Apply {each.root} before {each.reader}, or both with -all." for each in ours
            ]


def _in_reader(renaming: Renaming, folder: Path, name: str) -> None:
    blocks = renaming.editor.sections(folder, "data", REMOTE_STATE, name)
    is_repeated = any({"count", "for_each"} & block.arguments.keys() for block in blocks)
    route: Route = (None, "outputs") if is_repeated else ("outputs",)
    renaming.outputs(renaming.uses_in(folder), {}, {("data", REMOTE_STATE, name): route})
    for defaults in filter(None, (block.expression("defaults") for block in blocks)):
        if entry := entry_of(defaults, renaming.subject.name):
            renaming.editor.rename(entry[0].range, renaming.subject.name, renaming.new)


async def proved_rename(
    scope: RefactorScope,
    title: str,
    editor: Editor,
    files: tuple[FileEdit, ...],
    renamed: Renamed,
    only: Sequence[str] = (),
    remedy: str = "",
) -> Refactoring:
    """Raises unless every root plans what it planned before, but for the name."""
    prover, subject = Prover(scope, only), Subject((), renamed.names)
    await prover.include(scope.concerned(files))
    homes = {(scope.repository.top / home).resolve() for home in renamed.homes}
    keys = {name: _keys_of(scope, name, plan, homes) for name, plan in prover.before.items()}
    copies = tuple(
        ModuleCopy(folder, data, f"{prefix}{subject.name}", folder, data, f"{prefix}{renamed.new}")
        for name in (keys if subject.block_type == "module" else ())
        for folder, data in [(scope.repository.roots[name].folder, scope.data_dir(name))]
        for prefix in (f"{key}." if key else "" for key in keys[name])
    )

    def settings(name: str) -> Settings:
        is_given = subject.block_type == "variable" and "" in keys[name]
        own = scope.settings(name)
        return _with_variable(own, subject.name, renamed.new) if is_given else own

    with installed_for_now(copies):
        after = await prover.after(files, settings=settings)
    found = {}
    for name, before in prover.before.items():
        is_output = subject.block_type == "output" and "" in keys[name]
        moved = changes_of(before, _readdress(subject, renamed.new, keys[name]))
        found[name] = [
            *mismatches(moved, changes_of(after[name])),
            *output_mismatches(
                before, after[name], {subject.name: renamed.new} if is_output else {}
            ),
        ]
    refuse_mismatches(found, remedy)
    if not after:
        scope.notes.append(
            "No root that uses these files was found, so no plan has checked these edits."
        )
    proofs = [RootProof(name, prover.before[name], plan) for name, plan in after.items()]
    result = scope.refactoring(title, editor, files, proofs)
    return replace(result, renamed=renamed, module_copies=copies)


def _keys_of(scope: RefactorScope, root: str, plan: Plan, homes: set[Path]) -> set[str]:
    """Returns where the root calls the homes, as the names of the calls joined with dots."""
    folder, folders = (
        scope.repository.roots[root].folder,
        plan.snapshot.folders if plan.snapshot else {},
    )
    return {key for key, path in folders.items() if (folder / path).resolve() in homes}


def _readdress(subject: Subject, new: str, keys: set[str]) -> Readdress:
    def readdress(address: InstanceAddress) -> InstanceAddress:
        path, resource = address.module.path, address.resource
        if subject.block_type == "module":
            steps = tuple(
                (new if name == subject.name and ".".join(path[:depth]) in keys else name, key)
                for depth, (name, key) in enumerate(address.module.steps)
            )
            return replace(address, module=ModuleAddress(steps))
        if str(resource) == subject.local and ".".join(path) in keys:
            return replace(address, resource=replace(resource, name=new))
        return address

    return readdress


def settings_after(settings: Settings, refactoring: Refactoring) -> Settings:
    renamed, folder = refactoring.renamed, settings.folder.resolve()
    if not renamed or renamed.names[0] != "var":
        return settings
    is_own = any((refactoring.top / home).resolve() == folder for home in renamed.homes)
    return _with_variable(settings, renamed.names[1], renamed.new) if is_own else settings


def _with_variable(settings: Settings, old: str, new: str) -> Settings:
    flags = tuple(
        flag
        if flag.is_file or flag.name != old
        else VariableFlag(False, f"{new}={flag.text.partition('=')[2]}")
        for flag in settings.variables
    )
    answers = {new if name == old else name: text for name, text in settings.answers.items()}
    return replace(settings, variables=flags, answers=answers)
