"""Changes that share a cause share a title, in whichever roots they are."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

if TYPE_CHECKING:
    from iac_core.api import Cause, Repository


def cause_titles(causes: Iterable[Cause], repository: Repository | None) -> dict[Cause, str]:
    """A cause that lies in only one of several roots names it."""
    titles = {cause: str(_from_the_top(cause, repository)) for cause in set(causes)}
    roots: dict[str, set[str]] = {}
    for cause, title in titles.items():
        roots.setdefault(title, set()).add(cause.root)
    return {
        cause: f"{cause.root}: {title}" if cause.root and len(roots[title]) == 1 else title
        for cause, title in titles.items()
    }


def _from_the_top(cause: Cause, repository: Repository | None) -> Cause:
    """Roots at different depths have different paths to the module that they share."""
    name, found, folder = cause.subject.partition(" in ../")
    if not found or repository is None or cause.root not in repository.roots:
        return cause
    module = repository.roots[cause.root].folder / ".." / folder
    return replace(cause, subject=f"{name} in {os.path.relpath(module, repository.top)}")
