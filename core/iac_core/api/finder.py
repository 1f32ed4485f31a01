"""The objects that exist, whether or not a root manages them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from iac_core import operations
from iac_core.api.launcher import Launcher
from iac_core.runtime.run import Run

if TYPE_CHECKING:
    from iac_core.listing.model import (
        Discovered,
        DiscoverRequest,
        Found,
        ImportDraft,
        Queried,
        TypeGuide,
    )


class Finder:
    """Lists objects through a root's providers. It takes no lock, and writes no file."""

    def __init__(self, launcher: Launcher) -> None:
        self._start = launcher.start

    def query(self, generate_config_out: str = "") -> Run[Queried]:
        """Runs the query files. Given a file's name, it also drafts that file."""
        return self._start(
            lambda context: operations.query.run_query(context, generate_config_out), providers=True
        )

    def discover(self, request: DiscoverRequest) -> Run[Discovered]:
        """Lists what no root of the repository manages. A type that fails fails no other."""
        return self._start(
            lambda context: operations.discover.discover(context, request),
            providers=True,
            overlay=request.overlay,
        )

    def draft(self, objects: Sequence[Found], overlay: Mapping[str, str] = {}) -> Run[ImportDraft]:
        """Writes the `import` and `resource` blocks for objects that were found."""
        return self._start(
            lambda context: operations.discover.draft_imports(context, objects),
            providers=True,
            overlay=overlay,
        )

    def guide(self, type: str) -> Run[TypeGuide | None]:
        """Says whether a resource type can be listed, and what identifies its objects."""
        return self._start(
            lambda context: operations.discover.type_guide(context, type), providers=True
        )
