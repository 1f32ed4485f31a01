"""`why -all`: follows each root's explanations through the outputs that other roots read."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from iac_core import operations
from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import did_you_mean, error
from iac_core.explain.across_roots import TrailJoiner
from iac_core.explain.explainer import Explainer, with_shared_doubts
from iac_core.explain.model import Cause, CauseKind, Explanation, Subject, Trail
from iac_core.operations.context import OperationContext
from iac_core.operations.roots.schedule import RootsContext
from iac_core.operations.sources import Sources
from iac_core.plans.roots import RepositoryPlan
from iac_core.values.paths import Path

_T = TypeVar("_T")


async def why(
    context: RootsContext, plan: RepositoryPlan, name: str, subject: Subject, path: Path
) -> Explanation:
    across = _AcrossRoots(context, plan)
    own = await across.ask(name, lambda explainer: explainer.why(subject, path))
    trails = await across.followed(name, own.trails)
    changing = [subject] * bool(own.trails)
    return replace(
        own,
        root=name,
        trails=trails,
        leads_to_readers=await across.consequences(name, [*changing, *own.leads_to]),
        on_record=own.on_record and across.on_record,
    )


async def causes(
    context: RootsContext, plan: RepositoryPlan
) -> dict[str, dict[ObjectAddress, Cause]]:
    across, found = _AcrossRoots(context, plan), {}
    for name, root in plan.roots.items():
        if root.value and not root.value.errored and not root.value.is_empty:
            for address, trail in (await across.ask(name, Explainer.main_trails)).items():
                found[name, address] = (await across.followed(name, [trail]))[0].cause
    by_root: dict[str, dict[ObjectAddress, Cause]] = {name: {} for name in plan.roots}
    for (name, address), cause in with_shared_doubts(found).items():
        by_root[name][address] = cause
    return by_root


class _AcrossRoots:
    def __init__(self, context: RootsContext, plan: RepositoryPlan) -> None:
        self._context = context
        self._plans = {name: root.value for name, root in plan.roots.items() if root.value}
        self._joiners = {name: TrailJoiner(name) for name in self._plans}
        self._outputs: dict[tuple[str, str], tuple[Trail, ...]] = {}
        self.on_record = True

    async def ask(self, name: str, question: Callable[[Explainer], _T]) -> _T:
        if name not in self._plans:
            hint = did_you_mean(name, self._plans)
            raise error("Not in the plan", f'This round has no plan for the root "{name}".{hint}')
        plan = self._plans[name]

        async def answer(root: OperationContext) -> _T:
            return question(await operations.explain.explainer_of(root, plan))

        sources = Sources(self._context.settings(name), plan=plan)
        return await self._context.perform(name, answer, sources)

    async def followed(self, name: str, trails: Iterable[Trail]) -> tuple[Trail, ...]:
        found = []
        for trail in trails:
            found += self._joiners[name].joined(trail, await self._onward(trail.cause))
        return tuple(found)

    async def _onward(self, cause: Cause) -> tuple[Trail, ...]:
        if cause.kind is not CauseKind.OTHER_ROOT or cause.root not in self._plans:
            return ()
        key = cause.root, cause.subject
        if key not in self._outputs:
            output = await self.ask(cause.root, lambda explainer: explainer.why(cause.subject))
            self.on_record &= output.on_record
            self._outputs[key] = await self.followed(cause.root, output.trails)
        return self._outputs[key]

    async def consequences(
        self, name: str, subjects: list[Subject]
    ) -> tuple[tuple[str, Subject], ...]:
        """One pass is enough, since each root comes after all that it reads."""
        outputs = {name: _output_names(subjects)}
        found: list[tuple[str, Subject]] = []
        for reader, plan in self._plans.items():
            reads = {
                c.address: outputs[c.awaits_root]
                for c in plan.changes
                if outputs.get(c.awaits_root)
            }
            if reads and not plan.errored:
                reached = await self.ask(reader, partial(Explainer.reached_by, reads=reads))
                outputs[reader] = _output_names(reached)
                found += [(reader, each) for each in reached]
        return tuple(found)


def _output_names(subjects: Iterable[Subject]) -> list[str]:
    labels = (each for each in subjects if isinstance(each, str) and each.startswith("output."))
    return [label.removeprefix("output.") for label in labels]
