"""A plan for imports that have no resource blocks, in two passes.

The first has stand-ins for the blocks, and only imports their objects. The second plans the text
that was generated from those, and the providers' answers to the first serve it again.
"""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ObjectAddress, Target
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError
from iac_core.engine.generated_file import name_in_memory
from iac_core.engine.job import Job
from iac_core.engine.passes import plan_once, report_stop
from iac_core.evaluation.graph import Graph, OrphanNode, ResourceNode
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.walk import in_slots
from iac_core.events import Diagnosed, Event, ObjectChanged, Operation
from iac_core.genconfig.import_probe import adopt
from iac_core.genconfig.names import Namespace, Variables
from iac_core.genconfig.placeholders import Placeholders, unwritten_resources
from iac_core.genconfig.references import References
from iac_core.genconfig.resource_text import Adopted, Composer
from iac_core.planning.planner import Planner
from iac_core.plans.model import Change, Plan, PlanOptions
from iac_core.providers.connection import Connection
from iac_core.state.model import State
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE

_Texts: TypeAlias = Mapping[ConfigAddress, str]


class Generator:
    def __init__(self, job: Job, state: State, options: PlanOptions) -> None:
        self._job = job
        self._state = state
        self._options = options
        self._sink = job.run.sink
        self._mock_providers = Placeholders(unwritten_resources(job.site.root))
        self._first = job

    async def load(self) -> Configuration:
        """With the stand-ins, for a run whose messages are kept back."""
        job = self._job
        job.pool.remember()
        run = RunContext(
            self._without_messages, job.run.secrets, job.run.slots.size, job.stop.is_set
        )
        self._first = replace(job, site=job.site.with_files(self._mock_providers.files), run=run)
        with self._mock_providers.blaming_imports():
            job.configuration = await self._first.load(self._state)
            self._first.site.require_variables()
        return job.configuration

    async def plan(self, configuration: Configuration) -> Plan:
        """What was generated is kept, even if the plan then fails."""
        imported, planner = await self._first_pass(configuration)
        if counted := self._mock_providers.counted(self._first.run.diagnostics):
            self._mock_providers = counted
            self._job.pool.recall(reuse=True)
            imported, planner = await self._first_pass(await self.load())
        run, variables = self._first.run, Variables(configuration.root.module.variables)
        texts = await self._compose(imported, planner, variables)
        report_stop(run)
        plan = None
        if texts and not run.failed:
            try:
                plan = await self._second_pass(texts, variables)
            except DiagnosticError as failure:
                run.report(failure.diagnostics)
        if plan is None:
            self._job.run.report(self._mock_providers.relocated(run.diagnostics))
            plan = self._with_file(replace(imported, options=self._options), texts)
        secrets = {name: mark(value, SENSITIVE) for name, value in variables.values.items()}
        changes = {change.address: change for change in plan.changes}
        if self._job.run.failed:
            # An import whose block would not plan stays in view, beside the errors.
            found = {c.address: c for c in imported.changes if c.address.instance.config in texts}
            changes = found | changes
        return replace(
            plan, changes=_with_texts(changes, texts), variables={**secrets, **plan.variables}
        )

    async def _first_pass(self, configuration: Configuration) -> tuple[Plan, Planner]:
        blocks = self._mock_providers.resources
        options = _with_whole_blocks(self._options, blocks)
        with self._mock_providers.blaming_imports():
            return await plan_once(self._first, configuration, self._state, options, (), blocks)

    async def _compose(self, plan: Plan, planner: Planner, variables: Variables) -> _Texts:
        """A resource is written only if all its objects were found."""
        run, changes = self._first.run, {change.address: change for change in plan.changes}
        failed = {each.address.partition("[")[0] for each in run.diagnostics if each.is_error}
        found = {b: each for b, each in planner.unwritten.items() if each and str(b) not in failed}
        adopted: dict[ObjectAddress, Adopted] = {}

        async def work(connection: Connection) -> bool:
            adopted[connection.subject] = await adopt(connection, changes[connection.subject])
            return True

        await in_slots(run, [each for block in found.values() for each in block], work)
        if run.stopping:
            return {}
        changes |= {address: each.change for address, each in adopted.items()}
        references = References(changes.values(), _needs(planner.graph))
        locals = Namespace(self._job.site.root.locals)
        composer, texts = Composer(references, variables, locals, run.secrets), {}
        for block, instances in found.items():
            addresses = sorted((each.subject for each in instances), key=ObjectAddress.order)
            resource = self._mock_providers.resources[block]
            texts[block] = composer.text(resource, [adopted[each] for each in addresses])
        return texts

    async def _second_pass(self, texts: _Texts, variables: Variables) -> Plan:
        """A resource that the plan leaves out keeps its stand-in."""
        job = self._job
        left = Placeholders(
            [r for b, r in self._mock_providers.resources.items() if b not in texts]
        )
        job.site = job.site.with_files(self._files(texts) | left.files, variables.values)
        job.site.require_variables()
        configuration = await job.load(self._state)
        job.pool.recall(reuse=True)
        job.run.sink = self._without_repeats
        plan, _ = await plan_once(
            job, configuration, self._state, self._options, (), left.resources
        )
        return plan

    def _files(self, texts: _Texts) -> dict[str, str]:
        return {name_in_memory(self._options.generate_into): "\n".join(texts.values())}

    def _with_file(self, plan: Plan, texts: _Texts) -> Plan:
        if not texts or plan.snapshot is None:
            return plan
        files = {**plan.snapshot.files, **self._files(texts)}
        return replace(plan, snapshot=replace(plan.snapshot, files=files))

    def _without_messages(self, event: Event) -> None:
        if not isinstance(event, Diagnosed):
            self._sink(event)

    def _without_repeats(self, event: Event) -> None:
        if not isinstance(event, ObjectChanged) or event.operation is Operation.PLAN:
            self._sink(event)


def _with_whole_blocks(options: PlanOptions, blocks: Iterable[ConfigAddress]) -> PlanOptions:
    """A `for_each` is written for all its instances, even if the plan is for some of them."""
    names = {block.resource for block in blocks}

    def is_instance(target: Target) -> bool:
        return target.key is not None and not target.module.steps and target.resource in names

    return replace(
        options,
        targets=tuple(replace(t, key=None) if is_instance(t) else t for t in options.targets),
        excludes=tuple(target for target in options.excludes if not is_instance(target)),
    )


def _needs(graph: Graph) -> dict[ConfigAddress, set[ConfigAddress]]:
    return {
        address: {
            n.address for n in graph.upstream[node] if isinstance(n, ResourceNode | OrphanNode)
        }
        for address, node in graph.resources.items()
    }


def _with_texts(changes: Mapping[ObjectAddress, Change], texts: _Texts) -> tuple[Change, ...]:
    """Each text goes with its resource's first change."""
    ordered, unshown = [], dict(texts)
    for address in sorted(changes, key=ObjectAddress.order):
        text = unshown.pop(address.instance.config, "")
        ordered.append(replace(changes[address], generated=text) if text else changes[address])
    return tuple(ordered)
