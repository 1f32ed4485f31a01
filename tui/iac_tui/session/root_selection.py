"""A selection says which roots of a repository a command is for, in plain output and in the app."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from iac_core import api
from iac_core.plans.model import PlanOptions


class RootsChoice(Struct, frozen=True):
    """Holds what a selection has chosen, as the files stood then."""

    repository: api.Repository
    names: tuple[str, ...]
    settings: api.Settings
    """These settings go to every root."""


class RootSelection(Struct, frozen=True):
    """Holds `-root` and `-changed`. Without either, every root below the directory is chosen."""

    patterns: tuple[str, ...] = ()
    changed_since: str | None = None
    options: Mapping[str, PlanOptions] = {}
    """An address such as that of `-replace` gives its root options of its own."""
    limits: Mapping[str, Any] = {}
    """These are arguments for `Runtime`."""

    def choose(self, settings: api.Settings) -> RootsChoice:
        """Loads the repository. A `-var-file` is named from where the command began."""
        folder = settings.folder.absolute()
        flags = [
            api.VariableFlag(True, str(folder / f.text)) if f.is_file else f
            for f in settings.variables
        ]
        typed = [api.VariableFlag(False, f"{n}={text}") for n, text in settings.answers.items()]
        top = api.top_for_command(folder)
        repository = api.load_repository(top, settings.environ, typed + flags)
        names = api.select_roots(
            repository,
            settings.environ,
            patterns=self.patterns,
            changed_since=self.changed_since,
            within=folder,
        )
        if targeted := {n for n, own in self.options.items() if own.targets or own.invoke}:
            names = tuple(name for name in names if name in targeted)
        return RootsChoice(repository, names, replace(settings, variables=tuple(flags)))


def choice_below(settings: api.Settings) -> RootsChoice | None:
    """Chooses the roots below a directory that has no configuration, if it stands for them."""
    if settings.state_path or settings.state_out or settings.backup:
        return None
    choice = RootSelection().choose(settings)
    folders = {choice.repository.roots[name].folder for name in choice.names}
    return choice if folders and settings.folder.resolve() not in folders else None
