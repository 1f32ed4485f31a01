"""Applies a plan."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import monotonic

from iac_core.addresses.resources import InstanceAddress, Key, ModuleAddress
from iac_core.applying.apply_graph import build_steps
from iac_core.applying.attempt import Attempt
from iac_core.applying.cleanup import empty_resources_after, latest_checks, spent_data
from iac_core.applying.critical_path import describe, longest_chains
from iac_core.applying.invocations import Invocations, lost_invocations
from iac_core.applying.lost_triggers import lost_triggers
from iac_core.applying.operations import ObjectOperations
from iac_core.applying.outcomes import outcomes
from iac_core.applying.provisioning import Provisioning, check_provisioners
from iac_core.applying.recorder import Recorder
from iac_core.applying.steps import Step, Task
from iac_core.config.tree import Configuration
from iac_core.diagnostics import DiagnosticError, Diagnostics, error
from iac_core.evaluation.desired_instance import DesiredInstance
from iac_core.evaluation.destroy_inputs import root_variables
from iac_core.evaluation.evaluator import EvalEnvironment, Evaluator, Purpose
from iac_core.evaluation.expansion import Instances
from iac_core.evaluation.graph import Node, OrphanNode, OutputNode, ResourceNode
from iac_core.evaluation.graph_builder import build_graph
from iac_core.evaluation.run_context import RunContext
from iac_core.evaluation.scheduler import Scheduler, Work
from iac_core.evaluation.scope import instance_scope
from iac_core.evaluation.targeting import Selection
from iac_core.evaluation.walk import in_slots, resource_work
from iac_core.events import NodeChanged, Operation, Phase, Status
from iac_core.lifecycle.ephemeral import EphemeralResources
from iac_core.lifecycle.outputs import store_output
from iac_core.plans.model import Action, Change, Plan, PlanMode
from iac_core.plans.results import Outcome
from iac_core.provisioners.runner import ProvisionerRunner
from iac_core.state.values import StoredValues
from iac_core.values.model import Value, is_wholly_known


class Applier:
    """Raises, having changed nothing, if the plan cannot be ordered or a provisioner cannot run."""

    def __init__(
        self,
        configuration: Configuration,
        plan: Plan,
        run: RunContext,
        environment: EvalEnvironment,
        recorder: Recorder,
        provisioners: ProvisionerRunner,
    ) -> None:
        self._plan = plan
        self._run = run
        self._recorder = recorder
        self._changes = {change.address: change for change in plan.changes}
        self._deferred_destroys = plan.deferred_destroys
        self._stored = StoredValues(recorder.state)
        removed = defaultdict(set)
        for change in plan.changes:
            removed[change.address.instance.config].add(change.provider)
        diagnostics = Diagnostics()
        graph = build_graph(
            configuration,
            environment.host.schemas,
            diagnostics,
            stored=removed,
            imports=False,
            applying=True,
        )
        diagnostics.raise_errors()
        self._schedule = build_steps(
            graph, plan, recorder.state, everything=environment.on_root_scope is not None
        )
        self._steps = self._schedule.steps
        check_provisioners(self._steps)
        purpose = Purpose.CHANGE if plan.options.mode is PlanMode.NORMAL else Purpose.INSPECT
        self._evaluator = Evaluator(graph, run, environment, purpose, self._existing, applying=True)
        self._evaluator.planned_outputs = plan.module_outputs
        self._operations = ObjectOperations(
            self._evaluator, recorder, Provisioning(self._evaluator, provisioners)
        )
        self._invocations = Invocations(plan.invocations, recorder)
        self._ephemerals = EphemeralResources(run.report)
        self._instances: dict[tuple[Node, ModuleAddress], Instances] = {}
        self._attempts: dict[int, Attempt] = {}
        self._unknown_outputs = {o.name for o in plan.outputs if not is_wholly_known(o.after)}
        self._urgency: list[float] = []
        self._starting: asyncio.Task[None] | None = None
        self.left_undone = False

    def variables(self) -> set[str]:
        """The root variables that this apply evaluates."""
        return root_variables(step.node for step in self._steps if step.task is Task.EVALUATE)

    async def apply(
        self,
        estimate: Callable[[str, str], float | None],
        starting: asyncio.Task[None] | None = None,
    ) -> tuple[Outcome, ...]:
        """`estimate` gives the seconds that an operation on a type of resource has taken before.

        Providers are configured while the recorder is `starting`. If that fails, no change begins,
        and its error is raised.
        """
        self._starting = starting
        nodes = [describe(step, estimate) for step in self._steps]
        self._urgency = longest_chains(nodes)
        ordering = {position for position, step in enumerate(self._steps) if step.orders_only}
        scheduler = Scheduler(self._run, nodes, self._start, self._urgency, ordering)
        for output in self._plan.outputs:
            if output.action is Action.DELETE:
                self._recorder.state.outputs.pop(output.name, None)
        try:
            await scheduler.walk(Phase.APPLY)
        finally:
            await self._ephemerals.close()
        if starting:
            await starting
        await self._invocations.finish()
        self.left_undone = Status.SKIPPED in scheduler.statuses
        self._tidy(scheduler)
        ended = tuple(
            outcomes(self._plan.work, self._steps, scheduler, self._attempts, self._recorder.state)
        )
        if prior := self._plan.prior_state:
            self._run.report(lost_triggers(ended, prior, self._recorder.state))
            if self._plan.invocations:
                self._run.report(lost_invocations(ended, prior, self._recorder.state))
        return ended

    def _tidy(self, scheduler: Scheduler) -> None:
        options, state, evaluator = self._plan.options, self._recorder.state, self._evaluator
        if options.mode is PlanMode.DESTROY:
            selection = Selection(evaluator.graph, options)
            self._recorder.note(dict.fromkeys(spent_data(state, selection)))
        state.checks = latest_checks(self._plan.checks, evaluator.check_results())
        if self._run.failed:
            state.empty_resources = empty_resources_after(
                state, self._schedule, scheduler, self._attempts, evaluator
            )
        else:
            state.empty_resources = {}

    def _existing(self, node: ResourceNode, module: ModuleAddress) -> dict[Key, Value]:
        """What awaits deletion is hidden, except in a destroy, where providers may need it."""
        values = {}
        for address in self._stored.addresses(module, node.address.resource):
            change = self._changes.get(address)
            if address in self._deferred_destroys and not (change and change.action.replaces):
                continue
            if change is None:
                values[address.instance.key] = self._stored.value(address, node.schema)
            elif self._plan.options.mode is PlanMode.DESTROY:
                values[address.instance.key] = change.before
            elif change.action not in (Action.DELETE, Action.FORGET):
                values[address.instance.key] = change.after
        return values

    def _start(self, position: int) -> Work:
        step = self._steps[position]
        if step.task is Task.JOIN:
            return Status.DONE
        if step.change:
            return self._operate(position, step, step.change)
        if isinstance(step.node, ResourceNode):
            return resource_work(self._evaluator, self._open, position, step.node)
        work = self._evaluator.visit(step.node)
        if isinstance(step.node, OutputNode) and not step.node.module.path and work is Status.DONE:
            self._store_output(step.node)
        return work

    def _store_output(self, node: OutputNode) -> None:
        """One that the plan knew is in the state already, as it was approved."""
        name = node.block.name
        if name in self._unknown_outputs:
            store_output(self._recorder.state, node.block, self._evaluator.root.outputs[name])

    async def _open(
        self,
        position: int,
        node: ResourceNode | OrphanNode,
        desired: Sequence[DesiredInstance] | None,
    ) -> Status:
        async def attempt(each: DesiredInstance) -> bool:
            try:
                each.check_before()
                value = await self._ephemerals.open(each.connect(), each.config())
                each.publish(value)
                each.check_after(value)
            except DiagnosticError as failure:
                self._run.report(failure.diagnostics, each.address)
                return False
            return True

        return await in_slots(self._run, desired or (), attempt)

    async def _operate(self, position: int, step: Step, change: Change) -> Status:
        run, address = self._run, step.address or change.address
        if self._starting:
            try:
                await self._starting
            except DiagnosticError:
                run.halt()
                return Status.SKIPPED
        if run.slots.is_full:
            run.sink(NodeChanged(position, Status.QUEUED, monotonic()))
        await run.slots.acquire(self._urgency[position])
        began = monotonic()
        attempt = self._attempts[position] = Attempt(position, step, change, run.slots)
        try:
            if run.stopping or self._recorder.broken:
                return Status.SKIPPED
            run.sink(NodeChanged(position, Status.RUNNING, began))
            if step.operation:
                subject = None if step.operation is Operation.CREATE else change.before
                run.announce(position, address, step.operation, Status.RUNNING, subject)
            value = await self._carry_out(attempt)
            if step.operation:
                run.announce(position, address, step.operation, Status.DONE, value)
        except DiagnosticError as failure:
            run.report(failure.diagnostics, address)
            if step.operation:
                run.announce(position, address, step.operation, Status.FAILED)
            return Status.FAILED
        finally:
            attempt.seconds = monotonic() - began
            if self._recorder.broken:
                run.halt()
            attempt.release()
        return Status.DONE

    async def _carry_out(self, attempt: Attempt) -> Value | None:
        operations, step, change = self._operations, attempt.step, attempt.change
        instance = change.address.instance
        if step.operation is Operation.FORGET:
            await operations.forget(attempt)
        elif step.operation is Operation.DELETE:
            await operations.delete(attempt)
        elif step.operation is Operation.INVOKE:
            by = change.address.trigger
            resource = self._desired(by.resource) if by else None
            await self._invocations.invoke(attempt, self._desired(instance), resource)
        elif step.operation is Operation.READ:
            return await operations.read(self._desired(instance), change)
        elif step.operation:
            await self._invocations.before_change(instance)
            return await operations.build(attempt, self._desired(instance))
        else:
            desired = self._desired(instance)
            desired.check_before()
            desired.check_after(change.after)
        return None

    def _desired(self, address: InstanceAddress) -> DesiredInstance:
        node = self._evaluator.graph.resources[address.config]
        scope = self._evaluator.scope_at.get(address.module)
        if scope and (node, address.module) not in self._instances:
            found = self._evaluator.instances(node.block.repetition, scope)
            self._instances[node, address.module] = found or {}
        if scope is None or address.key not in self._instances[node, address.module]:
            raise error(
                "The approved plan is no longer valid",
                f"The configuration no longer has {address}: a file or some other input that its "
                "instances come from changed after planning. Plan again.",
                node.range,
            )
        each = self._instances[node, address.module][address.key]
        return self._evaluator.desired(node, instance_scope(scope, address.key, each), address.key)
