"""`refactor undo`: puts the files back as they were, once a plan has shown that to be safe."""

from collections.abc import Sequence

from msgspec.structs import replace

from iac_core.diagnostics import error
from iac_core.operations.refactor import undo_log
from iac_core.operations.refactor.model import Refactoring, Renamed, RootProof
from iac_core.operations.refactor.move import proved_move
from iac_core.operations.refactor.proof import Prover
from iac_core.operations.refactor.rename import proved_rename
from iac_core.operations.refactor.scope import RefactorRuntime, digest, opened, with_root
from iac_core.refactoring.source.editor import Splice, file_edit


async def undo(runtime: RefactorRuntime, only: Sequence[str]) -> Refactoring:
    entries = undo_log.entries(runtime.settings)
    if not entries:
        raise error("Nothing to undo", "No refactoring that was started here is left to undo.")
    entry = entries[-1]
    async with opened(runtime, lambda folder: (folder / entry.top).resolve()) as scope:
        editor, top = scope.editor(), scope.repository.top
        read = [editor.file(top / f.path, holds_values=f.holds_values) for f in entry.files]
        for file, kept in zip(read, entry.files, strict=True):
            if digest(file.exact) != kept.after:
                detail = f'{file.source.name} has changed since "{entry.title}", which stays.'
                raise error("Cannot undo", detail)
        texts = [file.exact or "" for file in read]
        edits = []
        for file, kept in zip(read, entry.files, strict=True):
            splices = [
                Splice(a, b, undo_log.text_of(pieces, texts)) for a, b, pieces in kept.splices
            ]
            edit = file_edit(file, splices)
            edits.append(edit if kept.before else replace(edit, after=None))
            if digest(edits[-1].after) != kept.before:
                raise error("Cannot undo", f"The record of {file.source.name} is damaged.")
        files, title = tuple(edits), f"Undo: {entry.title}"
        if renamed := entry.renamed:
            *start, old = renamed.names
            back = Renamed(renamed.homes, (*start, renamed.new), old)
            remedy = " If the rename has been applied, rename it back instead."
            result = await proved_rename(scope, title, editor, files, back, only, remedy)
        elif transfer := entry.transfer:
            ours, theirs = transfer.source, transfer.destination
            if theirs.root not in scope.repository.roots:
                folder = (top / theirs.folder).resolve()
                scope.repository, _ = with_root(scope.repository, folder, theirs.workspace)
            prover = Prover(scope, only)
            result = await proved_move(
                scope, prover, title, editor, files, transfer.address, theirs.root, ours.root
            )
        else:
            prover = Prover(scope, only)
            await prover.include(scope.concerned(files))
            after = await prover.after(files)
            proofs = [RootProof(name, prover.before[name], plan) for name, plan in after.items()]
            result = scope.refactoring(title, editor, files, proofs)
        return replace(result, is_undo=True)
