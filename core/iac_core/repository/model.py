"""Defines a repository's roots and the states that they read. It is light to import."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from iac_core.config.variable_flag import VariableFlag
from iac_core.graphs import reachable

if TYPE_CHECKING:
    from iac_core.backends.identity import StateIdentity
    from iac_core.diagnostics import Diagnostic, Range


class FilesRead(Struct, frozen=True):
    """What a root reads beside its configuration files. Paths are absolute."""

    paths: frozenset[Path] = frozenset()
    """`paths` holds files, and folders of which everything counts."""
    patterns: frozenset[tuple[Path, str]] = frozenset()
    """`patterns` holds the folder and the pattern of each `fileset`."""
    is_complete: bool = True
    """`is_complete` is False if some path cannot be worked out before planning."""


class RootSpec(Struct, frozen=True):
    """Describes one root of a repository, as far as its files tell before planning."""

    name: str
    """The name is the root's path from the top, or the one that `iac-tui.toml` gives."""
    folder: Path
    var_files: tuple[str, ...] = ()
    """These files are read like `-var-file` in the root's directory, before the command's own."""
    workspace: str = "default"
    backend_config: tuple[str, ...] = ()
    """These settings are read like `init -backend-config` in the root's directory."""
    environment: dict[str, str] = {}
    """These variables override the command's, and include `TF_WORKSPACE` and `TF_DATA_DIR`."""
    after: tuple[str, ...] = ()
    identity: StateIdentity | None = None
    """The identity is None if a mistake or a partial backend leaves the state's place open."""
    description: str = ""
    """The description tells people where the root's state is."""
    modules: tuple[Path, ...] = ()
    """`modules` holds the directories of the modules that the root calls, however indirectly."""
    files: FilesRead = FilesRead()
    variables: frozenset[str] = frozenset()
    """The root module declares these variables."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """A root with errors in its files may read more states than were found."""

    @property
    def var_file_flags(self) -> tuple[VariableFlag, ...]:
        """The root's own variable files, as `-var-file` options."""
        return tuple(VariableFlag(True, name) for name in self.var_files)


class Read(Struct, frozen=True):
    """One instance of a `terraform_remote_state`."""

    reader: str
    address: str
    """The address lacks the keys that are not known before planning."""
    range: Range
    outputs: frozenset[str] | Literal["all"]
    identity: StateIdentity | None = None
    """The identity is None if the state's place is not known before planning."""
    description: str = ""
    """The description tells people where the state is, and shows nothing sensitive."""
    root: str | None = None
    """`root` is None if the state belongs to no root here, or is not known."""
    resembles: tuple[str, ...] = ()
    """With no `root`, these roots keep a state of the same name on a server of another name."""


class Repository(Struct, frozen=True, dict=True):
    """Holds the roots under one directory, and the states that each of them reads."""

    top: Path
    roots: dict[str, RootSpec]
    """Each root comes after all that it needs."""
    reads: tuple[Read, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    configuration_folders: frozenset[Path] = frozenset()
    """These directories hold roots and modules, whether or not anything uses them."""

    def needs(self, name: str) -> tuple[str, ...]:
        """Returns the other roots that this one reads directly, or is set to come `after`."""
        return self._needs[name]

    def readers(self, name: str) -> tuple[str, ...]:
        """Returns the roots that need this one directly."""
        return tuple(self._readers[name])

    def related(self, name: str) -> set[str]:
        """Returns the root, its readers however distant, and all that any of these need."""
        return set(reachable(reachable([name], self.readers), self.needs))

    def reads_of(self, name: str) -> tuple[Read, ...]:
        return tuple(self._reads[name])

    def root_of(self, identity: StateIdentity) -> RootSpec | None:
        return self._by_identity.get(identity)

    def needs_among(self, chosen: Collection[str]) -> dict[str, tuple[str, ...]]:
        """Returns what each chosen root needs of the others, even by way of roots left out."""
        nearest: dict[str, set[str]] = {}
        for name in self.roots:
            through = ({need} if need in chosen else nearest[need] for need in self.needs(name))
            nearest[name] = set().union(*through)
        return {name: tuple(sorted(nearest[name])) for name in self.roots if name in chosen}

    def groups(self, only: frozenset[str] | None = None) -> tuple[tuple[str, ...], ...]:
        """Roots that can run together, once all earlier groups are done.

        Roots outside `only` are left out, but the order that passes through them is kept.
        """
        groups: dict[int, list[str]] = {}
        done_after: dict[str, int] = {}
        for name in self.roots:
            start = max((done_after[other] for other in self.needs(name)), default=0)
            is_chosen = only is None or name in only
            done_after[name] = start + is_chosen
            if is_chosen:
                groups.setdefault(start, []).append(name)
        return tuple(tuple(sorted(groups[start])) for start in sorted(groups))

    @cached_property
    def _reads(self) -> dict[str, list[Read]]:
        found: dict[str, list[Read]] = {name: [] for name in self.roots}
        for read in self.reads:
            found[read.reader].append(read)
        return found

    @cached_property
    def _needs(self) -> dict[str, tuple[str, ...]]:
        found = {}
        for name, root in self.roots.items():
            read = {each.root for each in self._reads[name] if each.root not in (None, name)}
            found[name] = tuple(sorted({*filter(None, read), *root.after}))
        return found

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {name: [] for name in self.roots}
        for name in self.roots:
            for other in self.needs(name):
                found[other].append(name)
        return found

    @cached_property
    def _by_identity(self) -> dict[StateIdentity, RootSpec]:
        return {root.identity: root for root in self.roots.values() if root.identity}
