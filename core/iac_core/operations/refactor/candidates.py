"""Lists what a refactoring could work on, for a user who chooses instead of typing."""

from collections.abc import Iterator
from pathlib import Path

from iac_core.addresses.resources import ModulePath
from iac_core.operations.refactor.model import Candidates
from iac_core.operations.refactor.scope import RefactorRuntime, opened
from iac_core.refactoring.subjects import Subject, declared_in


async def candidates(runtime: RefactorRuntime) -> Candidates:
    async with opened(runtime) as scope:
        editor = scope.editor()

        def below(path: ModulePath, folders: tuple[Path, ...]) -> Iterator[Subject]:
            yield from (Subject(path, names) for names in declared_in(editor, folders[-1]))
            for name, call in scope.calls[folders[-1]].items():
                if call.folder and call.folder in scope.calls and call.folder not in folders:
                    yield from below((*path, name), (*folders, call.folder))

        subjects = list(below((), (scope.folder,)))
        return Candidates(
            tuple(map(str, subjects)),
            tuple(str(each) for each in subjects if each.has_objects and not each.module),
            tuple(n for n, root in scope.repository.roots.items() if root.folder != scope.folder),
        )
