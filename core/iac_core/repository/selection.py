"""Chooses roots: by name, and by the edits that reach them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from iac_core.config.files import is_configuration_file
from iac_core.diagnostics import did_you_mean, error
from iac_core.graphs import reachable
from iac_core.repository.find_roots import NEVER_ENTERED
from iac_core.repository.git_changes import changed_paths
from iac_core.repository.globs import matches
from iac_core.repository.model import Repository
from iac_core.repository.top import MANIFEST

_WRITTEN_BY_RUNS = re.compile(r".*\.tfstate(\.(\d+\.)?backup|\.journal|\.lock\.info)?")
_ONLY_IF_NAMED = (".md", ".tfvars", ".tfvars.json", ".tfbackend", ".gitignore")
_AUTOMATIC = re.compile(r"(terraform|.*\.auto)\.tfvars(\.json)?")


def select_roots(
    repository: Repository,
    environ: Mapping[str, str],
    *,
    patterns: Sequence[str] = (),
    changed_since: str | None = None,
    within: Path | None = None,
) -> tuple[str, ...]:
    """Returns the roots that pass every given test, in order. Raises `DiagnosticError`."""
    chosen = set(repository.roots)
    if patterns:
        chosen = {name for pattern in patterns for name in _matching(repository, pattern)}
    if changed_since is not None:
        paths = changed_paths(repository.top, changed_since, environ)
        chosen.intersection_update(reached_roots(repository, paths))
    if within is not None and (within := within.resolve()) != repository.top:
        chosen = {name for name in chosen if repository.roots[name].folder.is_relative_to(within)}
    return tuple(name for name in repository.roots if name in chosen)


def reached_roots(
    repository: Repository, paths: Iterable[Path], *, with_readers: bool = True
) -> tuple[str, ...]:
    """Returns, in order, the roots whose plans may change with these paths, existing or not."""
    index = _Index(repository)
    reached: set[str] = set()
    for path in paths:
        full = repository.top / path
        as_entry = Path(os.path.realpath(full.parent), full.name)
        for spelling in {as_entry, Path(os.path.realpath(full))}:
            reached.update(index.users(spelling))
    if with_readers:
        reached = reachable(reached, repository.readers)
    return tuple(name for name in repository.roots if name in reached)


def _matching(repository: Repository, pattern: str) -> list[str]:
    if pattern in repository.roots:
        return [pattern]
    if found := [name for name in repository.roots if pattern and matches(pattern, name)]:
        return found
    hint = did_you_mean(pattern, repository.roots) or ' "iac-tui roots" lists them.'
    raise error("No root matches", f'-root="{pattern}" matches no root.{hint}')


class _Index:
    """Indexes the roots by the paths that they use, so that a path costs only its depth."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._by_folder: dict[Path, set[str]] = defaultdict(set)
        self._by_path: dict[Path, set[str]] = defaultdict(set)
        self._by_pattern: dict[Path, list[tuple[str, str]]] = defaultdict(list)
        self._below: dict[Path, set[str]] = defaultdict(set)
        self._open_ended = [n for n, root in repository.roots.items() if not root.files.is_complete]
        self._foreign_states: dict[Path, set[str]] = defaultdict(set)
        for name, root in repository.roots.items():
            for folder in (root.folder, *root.modules):
                self._by_folder[folder].add(name)
            for path in root.files.paths:
                self._by_path[path].add(name)
            for folder, pattern in root.files.patterns:
                self._by_pattern[folder].append((pattern, name))
        for read in repository.reads:
            if read.root is None and read.identity and read.identity.file:
                self._foreign_states[read.identity.file].add(read.reader)
        searched = {path: {name for _, name in found} for path, found in self._by_pattern.items()}
        for users in (self._by_folder, self._by_path, searched):
            for path, names in users.items():
                for above in (path, *path.parents):
                    self._below[above] |= names

    def users(self, path: Path) -> Iterator[str]:
        top = self._repository.top
        if path == top / MANIFEST:
            yield from self._repository.roots
        yield from self._foreign_states.get(path, ())
        # Git names a link or a submodule as one path, whatever it holds.
        yield from self._below.get(path, ())
        inside = path.relative_to(top) if path.is_relative_to(top) else path
        if _WRITTEN_BY_RUNS.fullmatch(path.name) or not NEVER_ENTERED.isdisjoint(inside.parts):
            return
        yield from self._open_ended
        for folder in path.parents:
            yield from self._by_path.get(folder, ())
            for pattern, name in self._by_pattern.get(folder, ()):
                if matches(pattern, path.relative_to(folder).as_posix()):
                    yield name
        yield from self._by_location(path)

    def _by_location(self, path: Path) -> Iterable[str]:
        """Returns the nearest module's users, since a provider may read any file near a module."""
        if is_configuration_file(path.name) or _AUTOMATIC.fullmatch(path.name):
            return self._by_folder.get(path.parent, ())
        if path.name.endswith(_ONLY_IF_NAMED):
            return ()
        for folder in path.parents:
            if folder in self._by_folder or folder in self._repository.configuration_folders:
                return self._by_folder.get(folder, ())
        return ()
