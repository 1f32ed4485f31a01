"""Works out what git would ignore, without running git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from iac_core.repository.top import git_top


class _Rule(Struct, frozen=True):
    prefix: str
    """The prefix is the directory that the pattern starts from, with its last slash."""
    pattern: re.Pattern[str]
    ignores: bool
    folders_only: bool


class IgnoreRules(Struct, frozen=True):
    """Holds the rules in force in one folder, the strongest first."""

    rules: tuple[_Rule, ...] = ()

    @staticmethod
    def above(folder: Path) -> "IgnoreRules":
        """Returns the rules that a directory inherits from the enclosing git repository."""
        rules = IgnoreRules()
        if top := git_top(folder):
            rules = rules._with_file(top, ".git/info/exclude")
            for parent in reversed(folder.parents):
                if parent.is_relative_to(top):
                    rules = rules.entering(parent)
            if rules.ignores(str(folder), is_folder=True):
                # The folder was asked for by name, so rules that would hide all of it are moot.
                return IgnoreRules()
        return rules

    def entering(self, folder: Path) -> "IgnoreRules":
        return self._with_file(folder, ".gitignore")

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """Takes an absolute path whose parent is not ignored."""
        for rule in self.rules:
            if is_folder or not rule.folders_only:
                match = rule.pattern.search(path.removeprefix(rule.prefix))
                # A named group marks a match of a parent, for which git has already decided.
                if match and not match.lastgroup:
                    return rule.ignores
        return False

    def _with_file(self, folder: Path, name: str) -> "IgnoreRules":
        try:
            text = (folder / name).read_text("utf-8-sig", "surrogateescape")
        except OSError:
            return self
        rules = []
        for line in reversed(text.split("\n")):
            folders_only = line.rstrip(" ").endswith("/")
            # Git passes over a malformed pattern.
            with suppress(ValueError, re.error):
                pattern = GitIgnoreSpecPattern(line.rstrip(" ")[:-1] if folders_only else line)
                if pattern.regex and pattern.include is not None:
                    prefix = os.path.join(folder, "")
                    rules.append(_Rule(prefix, pattern.regex, pattern.include, folders_only))
        return IgnoreRules((*rules, *self.rules))
