"""Owns operations on several roots. Each runs the single root's operation, in their order."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iac_core.operations.roots import (
        apply as apply,
        each as each,
        explain as explain,
        files as files,
        plan as plan,
        schedule as schedule,
    )
else:

    def __getattr__(name: str) -> object:
        return import_module(f"{__name__}.{name}")
