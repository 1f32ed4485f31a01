"""Thins out stored dependencies. They are transitive, so a long chain stores millions of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from iac_core.addresses.providers import ProviderAddress
from iac_core.addresses.resources import ModuleAddress, ModulePath
from iac_core.applying.steps import Step
from iac_core.events import Operation


class DirectDependencies:
    """Keeps only the dependencies that order two steps which no other dependency orders."""

    def __init__(self, stored: Iterable[tuple[Step, Sequence[str]]]) -> None:
        self._stored = dict(stored)
        deletes = [step for step in self._stored if step.operation is Operation.DELETE]
        self._operating = {step.node.label for step in self._stored}
        self._deleted = {step.node.label for step in deletes}
        self._peers = _peers(self._stored)
        self._beyond = {step.node.label: self._stored[step] for step in deletes}
        self._depths = {block: len(beyond) for block, beyond in self._beyond.items()}

    def of(self, step: Step) -> list[str]:
        """Returns the blocks that a step directly depends on, in the same order on every run."""
        deleting, block = step.operation is Operation.DELETE, step.node.label
        found = (self._operating if deleting else self._deleted).intersection(self._stored[step])
        found.discard(block)
        candidates = found & self._peers.get(block, set())
        while len(candidates) > 1:
            deepest = max(candidates, key=self._depths.__getitem__)
            candidates.remove(deepest)
            implied = candidates.intersection(self._beyond[deepest])
            if not implied:
                break
            candidates -= implied
            found -= implied
        return sorted(found)


def _peers(steps: Iterable[Step]) -> dict[str, set[str]]:
    """Maps each block to the blocks among which the order of deletes is transitive.

    They are only deleted, by one provider, and each is at work in one instance of its module.
    """
    modules: dict[ModulePath, set[ModuleAddress]] = defaultdict(set)
    providers: dict[str, set[ProviderAddress | None]] = defaultdict(set)
    paths: dict[str, ModulePath] = {}
    for step in steps:
        assert step.change is not None
        module, block = step.change.address.instance.module, step.node.label
        paths[block] = module.path
        modules[paths[block]].add(module)
        providers[block].add(step.change.provider if step.operation is Operation.DELETE else None)
    groups: dict[ProviderAddress, set[str]] = defaultdict(set)
    for block, (provider, *others) in providers.items():
        if provider and not others and len(modules[paths[block]]) == 1:
            groups[provider].add(block)
    return {block: group for group in groups.values() for block in group}
