"""Notices a refactoring that a killed run has left unfinished. It is light to import."""

import os

from iac_core.operations.context import OperationContext

PENDING = ".iac-tui-refactoring.json"


async def finish_refactoring(context: OperationContext) -> None:
    """Comes before anything reads the root's files or its state in order to plan or apply."""
    if os.path.exists(context.settings.folder / PENDING):
        from iac_core.operations.refactor.writing import finish

        await finish(context)
