"""Owns planning: it compares each desired instance with the state, and collects the changes.

It leaves expressions to `evaluation`, provider calls to `lifecycle`, and the model to `plans`.

The modules for actions, destroys, deferrals and partial plans are imported when a plan needs them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iac_core.planning import (
        actions as actions,
        deferred_blocks as deferred_blocks,
        destroy_mode as destroy_mode,
        destroys_in_use as destroys_in_use,
    )
else:

    def __getattr__(name: str) -> object:
        return import_module(f"{__name__}.{name}")
