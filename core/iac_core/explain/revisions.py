"""Holds the configuration as it was at some time, and finds the commit that made an edit."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from msgspec import Struct

from iac_core.evaluation.evaluator import Evaluator
from iac_core.explain.definitions import Definition, DefinitionIndex
from iac_core.explain.outlines import outline
from iac_core.explain.secrecy import secret_definitions
from iac_core.history.git import Commit
from iac_core.plans.value_keys import Keys


class Revision(Struct, frozen=True, eq=False, dict=True):
    """Holds one version of the configuration, evaluated over the stored objects."""

    definitions: DefinitionIndex
    evaluator: Evaluator
    commit: Commit | None = None

    @cached_property
    def by_label(self) -> dict[str, Definition]:
        return {definition.label: definition for definition in self.definitions}

    @cached_property
    def secret_labels(self) -> set[str]:
        return {definition.label for definition in secret_definitions(self.definitions)}

    def text(self, label: str, keys: Keys = ()) -> str | None:
        """Returns what is written for that part of a definition, or None if nothing is."""
        if label not in self.by_label:
            return None
        found = outline(self.by_label[label])
        for key in keys:
            if found.parts is None or key is None:
                break
            if key not in found.parts:
                return None
            found = found.parts[key]
        return found.text


def last_change(
    today: Revision, committed: Sequence[Revision], read: Callable[[Revision], Hashable]
) -> str:
    """Says where `read` came to give what it gives today. The commits are the newest first."""
    wanted, found = read(today), committed[0]
    if read(found) != wanted:
        return "not committed"
    by_id = {each.commit.id: each for each in committed if each.commit}
    while commit := found.commit:
        parents = [by_id[id] for id in commit.parents if id in by_id]
        if same := next((each for each in parents if read(each) == wanted), None):
            found = same
        else:
            return f"commit {commit.short_id}: {commit.subject}" if parents else ""
    return ""
