"""A discovery lists objects into a tree, and turns those that are picked into a draft."""

from collections import deque
from collections.abc import Callable

from iac_core.addresses.resources import ConfigAddress
from iac_core.api import DiscoverRequest, ImportDraft, ListingNews, Root
from iac_core.diagnostics import Diagnostic, DiagnosticError
from iac_tui.present.found_tree import FoundTree
from iac_tui.session.choices import Choices
from iac_tui.session.drafts import Draft, planned
from iac_tui.session.names import free_name

_BATCH_SECONDS = 0.2


class Discovery:
    """Starts listing at once. Call `stop` when its objects are no longer wanted."""

    def __init__(self, root: Root, choices: Choices) -> None:
        self._root = root
        self._choices = choices
        self._news = deque[ListingNews]()
        self.was_cut_short = False
        self.mask = root.mask
        request = DiscoverRequest(overlay=choices.overlay, on_progress=self._news.append)
        self._run = root.find.discover(request)
        self._stop: Callable[[], object] = self._run.stop
        self.tree = FoundTree(root.mask)
        self.is_listing = True
        self.diagnostics: tuple[Diagnostic, ...] = ()

    async def follow(self, changed: Callable[[], object]) -> None:
        while self.is_listing:
            self.is_listing = not await self._run.wait_async(_BATCH_SECONDS)
            news = [self._news.popleft() for _ in range(len(self._news))]
            self.tree.take(news)
            if not self.is_listing:
                self.diagnostics = self._ending()
            if news or not self.is_listing:
                changed()

    def _ending(self) -> tuple[Diagnostic, ...]:
        try:
            return self._run.result().diagnostics
        except DiagnosticError as failure:
            return () if self.was_cut_short else failure.diagnostics

    def stop(self) -> None:
        self.was_cut_short |= not self._run.done
        self._stop()

    async def draft(self) -> tuple[Draft | None, ImportDraft]:
        """Ends the listing, and plans the code for what is picked. There may be no code."""
        self.stop()
        run = self._root.find.draft(list(self.tree.picked), self._choices.overlay)
        self._stop = run.stop
        code = await run
        if not code.adopted:
            return None, code
        draft = Draft(
            free_name(self._root.settings.folder, "imported", ".tf"),
            code.text,
            frozenset(ConfigAddress((), each.name) for each in code.adopted),
            answers=code.answers,
        )
        return await planned(self._root, self._choices, draft), code
