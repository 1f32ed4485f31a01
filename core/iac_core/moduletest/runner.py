"""Runs the `run` blocks of each test file, in order."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from time import monotonic

from msgspec.structs import replace

from iac_core.config.module import Module
from iac_core.config.static_evaluation import refuse_provider_function
from iac_core.diagnostics import Diagnostic, Diagnostics, collecting
from iac_core.functions.library import Library
from iac_core.hcl.nodes import Expression
from iac_core.moduletest.assertions import assertion_context, check_assertions
from iac_core.moduletest.blocks import RunBlock, SuiteFile
from iac_core.moduletest.checkpoints import CheckpointStore
from iac_core.moduletest.expect_failures import before_apply, unexpected
from iac_core.moduletest.mock_provider import MockProviders
from iac_core.moduletest.ordering import awaited_runs
from iac_core.moduletest.results import (
    Evidence,
    FileResult,
    RunBlockStarted,
    RunResult,
    SuiteFound,
    SuiteResult,
    Verdict,
)
from iac_core.moduletest.run_configuration import stage
from iac_core.moduletest.states import FileStates
from iac_core.moduletest.suite import Suite
from iac_core.moduletest.test_run import SuiteContext, SuiteRun
from iac_core.moduletest.variables import RunVariables
from iac_core.plans.model import Plan
from iac_core.plans.rounds import next_round
from iac_core.stamps import utc_now
from iac_core.state.model import State
from iac_core.values.model import ObjectValue, Value


async def run_suite(suite: Suite, suite_context: SuiteContext) -> SuiteResult:
    suite_context.tell(
        SuiteFound({file.name: [run.name for run in file.runs] for file in suite.files})
    )
    lanes = _Lanes(suite_context)
    files = [await _FileRunner(suite, file, suite_context, lanes).run() for file in suite.files]
    return SuiteResult(files, suite_context.run.stopping, suite_context.run.diagnostics)


class _Lanes:
    """Lends each run a set of providers, since runs that overlap may configure them differently."""

    def __init__(self, first: SuiteContext) -> None:
        self._first = first
        self._idle = [first]
        self._slots = asyncio.Semaphore(first.run_parallelism)

    @asynccontextmanager
    async def borrowed(self) -> AsyncIterator[SuiteContext]:
        async with self._slots:
            lane = self._idle.pop() if self._idle else await self._new()
            try:
                yield lane
            finally:
                self._idle.append(lane)

    async def _new(self) -> SuiteContext:
        host, revive = await self._first.more_providers()
        environment = replace(self._first.environment, host=host)
        return replace(self._first, environment=environment, revive=revive)


class _FileRunner:
    def __init__(
        self, suite: Suite, file: SuiteFile, suite_context: SuiteContext, lanes: _Lanes
    ) -> None:
        self._lanes = lanes
        self._broken = False
        self._root_variables: Mapping[str, Value] | None = None
        self._suite = suite
        self._file = file
        self._context = suite_context
        self._states = FileStates(suite_context, file.name)
        self._outputs: dict[str, Value] = {}
        folder = suite_context.environment.folder
        self._library = Library(folder, pure=False, plan_time=None, outer=refuse_provider_function)

    def _stopping(self) -> bool:
        return self._context.run.stopping

    async def run(self) -> FileResult:
        tasks: list[asyncio.Task[RunResult]] = []
        for position, block in enumerate(self._file.runs):
            earlier = [tasks[each] for each in awaited_runs(self._file, position)]
            tasks.append(asyncio.create_task(self._in_turn(block, earlier)))
        try:
            for task in tasks:
                self._context.tell(await asyncio.shield(task))
            result = FileResult(self._file.name, [task.result() for task in tasks])
            self._context.tell(result)
        finally:
            # Even after a bug, nothing is destroyed while a run may still be creating.
            self._broken = True
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._states.clean_up()
        return result

    async def _in_turn(
        self, block: RunBlock, earlier: Sequence[asyncio.Task[RunResult]]
    ) -> RunResult:
        for task in earlier:
            await task
        async with self._lanes.borrowed() as lane:
            if self._broken or self._stopping():
                return RunResult(block.name, Verdict.SKIP)
            started_at, began = utc_now(), monotonic()
            result = await self._run(block, lane)
            self._broken |= result.verdict is Verdict.ERROR
        return replace(result, started_at=started_at, seconds=monotonic() - began)

    async def _run(self, block: RunBlock, lane: SuiteContext) -> RunResult:
        self._context.tell(RunBlockStarted(self._file.name, block.name))
        diagnostics, verdict, evidence = Diagnostics(block.mistakes), Verdict.ERROR, None
        with collecting(diagnostics):
            variables, suite_run = self._prepare(block, lane, diagnostics)
            subject = await self._carry_out(block, suite_run, diagnostics)
            diagnostics.raise_errors()
            if subject is None or suite_run.scope is None:
                verdict = Verdict.SKIP
            else:
                context = assertion_context(subject, suite_run.scope, variables.context)
                if not block.applies:
                    self._outputs[block.name] = ObjectValue(dict(context.outputs))
                verdict = check_assertions(block.assertions, context, diagnostics)
                if self._context.verbose:
                    schemas = lane.environment.host.schemas
                    evidence = Evidence(subject, suite_run.configuration, schemas)
                    evidence.collect_secrets(self._context.run.secrets)
        masked = tuple(map(self._context.run.secrets.mask_diagnostic, diagnostics))
        return RunResult(block.name, verdict, masked, evidence, len(block.assertions))

    def _variables(self, module: Module, own: Mapping[str, Expression]) -> RunVariables:
        context, outputs = self._context, dict(self._outputs)
        outside, secrets = context.environment.inputs, context.run.secrets
        return RunVariables(module, self._file, own, outside, outputs, self._library, secrets)

    def _prepare(
        self, block: RunBlock, lane: SuiteContext, diagnostics: Diagnostics
    ) -> tuple[RunVariables, SuiteRun]:
        file, original = self._file, self._suite.configuration(block)
        variables = self._variables(original.root.module, block.variables)
        given = variables.given()
        configuration, mocks, overridden = stage(original, file, block, variables, diagnostics)
        diagnostics.raise_errors()
        providers = MockProviders(lane.environment.host, mocks, overridden, file.is_terraforms)
        return variables, SuiteRun(lane, configuration, providers, given)

    def _store(self, block: RunBlock, suite_run: SuiteRun) -> CheckpointStore:
        """Returns the store for a run's state. The encryption block names the root's variables."""
        if block.helper is None:
            self._root_variables = suite_run.variables
        variables = self._root_variables
        if variables is None:
            # No run has given them yet, so they are taken from those that will.
            runs = [block, *reversed([run for run in self._file.runs if run.helper is None])]
            written = {name: each for run in runs for name, each in run.variables.items()}
            root = self._suite.root.root.module
            variables = self._variables(root, {}).available()
            variables = self._variables(root, written).available() | variables
        return self._context.journal.with_variables(variables)

    async def _carry_out(
        self, block: RunBlock, suite_run: SuiteRun, diagnostics: Diagnostics
    ) -> Plan | State | None:
        """Plans, and applies if the block says so. Returns None if the run was cut short."""
        options, found = block.options, list[Diagnostic]()
        while True:
            plan = await suite_run.plan(
                self._states.state(block.state_key), options, self._stopping
            )
            if self._stopping():
                return None
            if not block.applies:
                diagnostics.extend(unexpected(plan.diagnostics, plan.checks, block.expected))
                return plan
            diagnostics.extend(before_apply(plan.diagnostics, plan.checks, block.expected))
            if plan.errored or plan.prior_state is None:
                return None
            state = plan.prior_state.copy()
            store = self._store(block, suite_run)
            file = self._states.hand_over(block.state_key, block.name, suite_run, state, store)
            found += await suite_run.apply(plan, state, file, self._stopping)
            if self._stopping():
                diagnostics.extend(found)
                return None
            if not plan.deferred or any(each.is_error for each in found):
                break
            options = next_round(plan)
        diagnostics.extend(unexpected(found, state.checks, block.expected))
        outputs = {name: output.value for name, output in state.outputs.items()}
        ephemeral = suite_run.scope.ephemeral_outputs if suite_run.scope else {}
        self._outputs[block.name] = ObjectValue(outputs | ephemeral)
        return state
