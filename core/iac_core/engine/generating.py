"""A plan for imports that have no resource blocks, in two passes.

The first has stand-ins for the blocks, and only imports their objects. The second plans the text
that was generated from those, and the providers' answers to the first serve it again.
"""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from iac_core.addresses.resources import ConfigAddress, ObjectAddress, Target
from iac_core.config.tree import Configuration
from iac_core.diagnostics import error
from iac_core.engine.errors import MissingVariables
from iac_core.engine.generated_file import name_in_memory
from iac_core.engine.job import Job
from iac_core.engine.judging import ProviderJudge
from iac_core.engine.passes import plan_once
from iac_core.evaluation.graph import Graph, OrphanNode, ResourceNode
from iac_core.evaluation.run import Run
from iac_core.evaluation.walk import in_slots
from iac_core.events import Diagnosed, Event, ObjectChanged, Operation
from iac_core.generation.composing import Adopted, Composer
from iac_core.generation.parts import as_written
from iac_core.generation.references import References
from iac_core.generation.repairing import repair
from iac_core.generation.spelling import Variables
from iac_core.generation.unwritten import StandIns, unwritten_resources
from iac_core.lifecycle.objects import plain
from iac_core.plans.model import Action, Change, Plan, PlanOptions
from iac_core.providers.connection import Connection
from iac_core.providers.protocol import RemoteObject
from iac_core.state.model import State
from iac_core.values.marks import mark
from iac_core.values.model import SENSITIVE


class Generator:
    def __init__(self, job: Job, state: State, options: PlanOptions) -> None:
        self._job = job
        self._state = state
        self._options = options
        self._sink = job.run.sink
        self._file = name_in_memory(options.generate_into)
        self._stand_ins = StandIns(unwritten_resources(job.site.root))
        run = Run(self._without_messages, job.run.secrets, job.run.slots.size, job.stop.is_set)
        self._first = replace(job, site=job.site.with_files(self._stand_ins.files), run=run)

    async def load(self) -> Configuration:
        self._job.pool.remember()
        with self._stand_ins.blaming_imports():
            self._job.configuration = await self._first.load(self._state)
            self._first.site.require_variables()
        return self._job.configuration

    async def plan(self, configuration: Configuration) -> Plan:
        first, blocks = self._first, self._stand_ins.resources
        options = _with_whole_blocks(self._options, blocks)
        with self._stand_ins.blaming_imports():
            plan, planner = await plan_once(first, configuration, self._state, options, (), blocks)
        variables = Variables(configuration.root.module.variables)
        texts = await self._compose(plan, planner.unwritten, planner.graph, variables)
        text = "\n".join(texts.values())
        secrets = {name: mark(value, SENSITIVE) for name, value in variables.values.items()}
        if first.run.stopping and not first.run.failed:
            raise error("Planning was stopped", "The plan is not complete.")
        if text and not first.run.failed:
            try:
                final = await self._second_pass(texts, text, variables)
                return _showing(
                    texts, replace(final, variables={**secrets, **final.variables}), plan
                )
            except MissingVariables as missing:
                first.run.report(missing.diagnostics)
        self._job.run.report(self._stand_ins.relocated(first.run.diagnostics))
        if text and plan.snapshot:
            files = {**plan.snapshot.files, self._file: text}
            plan = replace(plan, snapshot=replace(plan.snapshot, files=files))
        plan = replace(plan, options=self._options, variables={**secrets, **plan.variables})
        return _showing(texts, plan, plan)

    async def _compose(
        self,
        plan: Plan,
        connections: Mapping[ConfigAddress, list[Connection]],
        graph: Graph,
        variables: Variables,
    ) -> dict[ConfigAddress, str]:
        """A resource is written only if all its objects were found."""
        run, changes = self._first.run, {change.address: change for change in plan.changes}
        failed = {each.address.partition("[")[0] for each in run.diagnostics if each.is_error}
        found = {b: each for b, each in connections.items() if each and str(b) not in failed}
        adopted: dict[ObjectAddress, Adopted] = {}

        async def adopt(connection: Connection) -> bool:
            adopted[connection.subject] = await _adopt(connection, changes[connection.subject])
            return True

        await in_slots(run, [each for block in found.values() for each in block], adopt)
        if run.stopping:
            return {}
        changes |= {address: each.change for address, each in adopted.items()}
        composer = Composer(References(changes.values(), _needs(graph)), variables, run.secrets)
        texts = {}
        for block, instances in found.items():
            addresses = sorted((each.subject for each in instances), key=ObjectAddress.order)
            resource = self._stand_ins.resources[block]
            texts[block] = composer.text(resource, [adopted[each] for each in addresses])
        return texts

    async def _second_pass(
        self, texts: Mapping[ConfigAddress, str], text: str, variables: Variables
    ) -> Plan:
        """A resource that the plan leaves out keeps its stand-in."""
        job = self._job
        left = StandIns([r for b, r in self._stand_ins.resources.items() if b not in texts])
        job.site = job.site.with_files({self._file: text, **left.files}, variables.values)
        job.site.require_variables()
        configuration = await job.load(self._state)
        job.pool.recall(reuse=True)
        job.run.sink = self._without_repeats
        plan, _ = await plan_once(
            job, configuration, self._state, self._options, (), left.resources
        )
        return replace(plan, diagnostics=job.run.diagnostics)

    def _without_messages(self, event: Event) -> None:
        if not isinstance(event, Diagnosed):
            self._sink(event)

    def _without_repeats(self, event: Event) -> None:
        if not isinstance(event, ObjectChanged) or event.operation is Operation.PLAN:
            self._sink(event)


async def _adopt(connection: Connection, change: Change) -> Adopted:
    schema, found = as_written(connection.schema.block), plain(change.before)
    judge = ProviderJudge(connection, RemoteObject(found, change.private, change.identity))
    draft = await repair(schema, found, judge)
    if draft.verdict.replaces:
        change = replace(change, action=Action.DELETE_THEN_CREATE)
    elif draft.verdict.changes:
        change = replace(change, action=Action.UPDATE, after=draft.verdict.planned)
    return Adopted(change, schema, draft.config)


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


def _showing(texts: Mapping[ConfigAddress, str], plan: Plan, imported: Plan) -> Plan:
    """Each text goes with its resource's first change. An import that failed to plan stays in."""
    changes, unshown = {change.address: change for change in plan.changes}, dict(texts)
    if plan.errored:
        changes = {
            c.address: c for c in imported.changes if c.address.instance.config in texts
        } | changes
    ordered = []
    for address in sorted(changes, key=ObjectAddress.order):
        text = unshown.pop(address.instance.config, "")
        ordered.append(replace(changes[address], generated=text) if text else changes[address])
    return replace(plan, changes=tuple(ordered))
