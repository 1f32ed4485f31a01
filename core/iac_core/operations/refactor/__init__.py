"""Owns the `refactor` commands: each proposes edits and proves them, and `writing` makes them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iac_core.operations.refactor import (
        candidates as candidates,
        keep_drift as keep_drift,
        move as move,
        moved as moved,
        rename as rename,
        scope as scope,
        undo as undo,
        writing as writing,
    )
else:

    def __getattr__(name: str) -> object:
        return import_module(f"{__name__}.{name}")
