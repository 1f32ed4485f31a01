"""Reads a root's earlier files from git. It changes nothing, and fetches nothing."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from iac_core.children.git import git_output
from iac_core.config.files import Files, is_configuration_file
from iac_core.diagnostics import Source
from iac_core.hcl.syntax.files import decode_source

_LINK = "120000"


class Commit(Struct, frozen=True):
    id: str
    parents: tuple[str, ...]
    """These are the nearest ancestors that touch the same paths."""
    short_id: str
    subject: str


class GitLog:
    """Paths are from the root's directory. Without git or a repository, there are no commits."""

    def __init__(self, folder: Path, environ: Mapping[str, str]) -> None:
        self.folder = folder
        self._git = cache(partial(git_output, folder, {**environ, "GIT_NO_LAZY_FETCH": "1"}))

    def commits(self, folders: Iterable[str], files: Iterable[str], most: int) -> list[Commit]:
        """Lists the commits that touch those modules or files, each before its parents."""
        patterns = [
            f":(glob){_escaped(folder)}/*.{suffix}*"
            for folder in folders
            if self._is_inside(folder)
            for suffix in ("tf", "tofu")
        ]
        patterns += [f":(literal){name}" for name in files]
        how = "--topo-order", "--parents", "--no-show-signature", "--no-follow", "-z", f"-n{most}"
        listed = patterns and self._git("log", *how, "--format=%H%n%P%n%h%n%s", "--", *patterns)
        records = (listed or b"").decode(errors="replace").split("\0")
        rows = (record.split("\n", 3) for record in records if record)
        return [Commit(id, (*parents.split(),), short, said) for id, parents, short, said in rows]

    def tracks(self, path: str) -> bool:
        return bool(self._git("ls-files", "--", f":(literal){path}"))

    def ignores(self, path: str) -> bool:
        return bool(self._git("check-ignore", "--", path))

    def entries(self, commit: Commit, folder: str) -> dict[str, str | None]:
        """Gives the blob of each file in a folder, or None for a symbolic link."""
        listed = self._git("--literal-pathspecs", "ls-tree", "-z", commit.id, "--", f"{folder}/")
        found = {}
        for entry in filter(None, os.fsdecode(listed or b"").split("\0")):
            about, _, path = entry.partition("\t")
            mode, kind, blob = about.split()
            if kind == "blob":
                found[posixpath.basename(path)] = None if mode == _LINK else blob
        return found

    def source(self, blob: str, name: str) -> Source:
        return decode_source(self._git("cat-file", "blob", blob) or b"", name)

    def _is_inside(self, folder: str) -> bool:
        top = os.fsdecode(self._git("rev-parse", "--show-toplevel") or b"").removesuffix("\n")
        return bool(top) and (self.folder / folder).resolve().is_relative_to(Path(top).resolve())


def _escaped(path: str) -> str:
    return re.sub(r"[*?\[\\]", r"\\\g<0>", path)


class CommittedFiles(Files):
    """Gives the files as a commit has them. What git does not keep is read as it is today."""

    def __init__(self, log: GitLog, commit: Commit) -> None:
        super().__init__(log.folder, {})
        self._log = log
        self._commit = commit

    def _on_disk(self, folder: str) -> set[str]:
        committed = set(filter(is_configuration_file, self._log.entries(self._commit, folder)))
        if not committed and folder != ".":
            return super()._on_disk(folder)
        today = super()._on_disk(folder) if (self._log.folder / folder).is_dir() else set()
        others = filter(is_configuration_file, today - committed)
        return committed | {name for name in others if self._log.ignores(f"{folder}/{name}")}

    def read(self, path: str) -> Source:
        return self.committed(path) or super().read(path)

    def committed(self, path: str) -> Source | None:
        folder, name = posixpath.split(path)
        blob = self._log.entries(self._commit, folder or ".").get(name)
        return self._log.source(blob, path) if blob else None
