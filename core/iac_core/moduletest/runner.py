"""Runs the `run` blocks of each test file, in order."""

import posixpath

from iac_core.config.static_evaluation import refuse_provider_function
from iac_core.diagnostics import Diagnostic, Diagnostics, collecting
from iac_core.functions.library import Library
from iac_core.moduletest.assertions import assertion_context, check_assertions
from iac_core.moduletest.blocks import RunBlock, SuiteFile
from iac_core.moduletest.expect_failures import before_apply, unexpected
from iac_core.moduletest.mock_provider import MockProviders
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
from iac_core.state.model import State
from iac_core.values.model import ObjectValue, Value


async def run_suite(suite: Suite, suite_context: SuiteContext) -> SuiteResult:
    suite_context.tell(
        SuiteFound({file.name: [run.name for run in file.runs] for file in suite.files})
    )
    files = [await _FileRunner(suite, file, suite_context).run() for file in suite.files]
    return SuiteResult(files, suite_context.run.stopping, suite_context.run.diagnostics)


class _FileRunner:
    def __init__(self, suite: Suite, file: SuiteFile, suite_context: SuiteContext) -> None:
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
        runs: list[RunResult] = []
        broken = False
        try:
            for block in self._file.runs:
                skipped = broken or self._stopping()
                runs.append(
                    RunResult(block.name, Verdict.SKIP) if skipped else await self._run(block)
                )
                broken = broken or runs[-1].verdict is Verdict.ERROR
                self._context.tell(runs[-1])
            result = FileResult(self._file.name, runs)
            self._context.tell(result)
        finally:
            await self._states.clean_up()
        return result

    async def _run(self, block: RunBlock) -> RunResult:
        self._context.tell(RunBlockStarted(self._file.name, block.name))
        diagnostics, verdict, evidence = Diagnostics(block.mistakes), Verdict.ERROR, None
        with collecting(diagnostics):
            variables, suite_run = self._prepare(block, diagnostics)
            subject = await self._carry_out(block, suite_run, diagnostics)
            diagnostics.raise_errors()
            if subject is None or suite_run.scope is None:
                verdict = Verdict.SKIP
            else:
                context = assertion_context(subject, suite_run.scope, variables.context)
                verdict = check_assertions(block.assertions, context, diagnostics)
                if self._context.verbose:
                    schemas = self._context.environment.host.schemas
                    evidence = Evidence(subject, suite_run.configuration, schemas)
                    evidence.collect_secrets(self._context.run.secrets)
        masked = tuple(map(self._context.run.secrets.mask_diagnostic, diagnostics))
        return RunResult(block.name, verdict, masked, evidence)

    def _prepare(self, block: RunBlock, diagnostics: Diagnostics) -> tuple[RunVariables, SuiteRun]:
        suite_context, file, original = self._context, self._file, self._suite.configuration(block)
        variables = RunVariables(
            original.root.module,
            {**file.variables, **block.variables},
            suite_context.environment.inputs,
            dict(self._outputs),
            self._library,
            suite_context.run.secrets,
        )
        given = variables.given()
        configuration, mocks = stage(original, file, block, variables, diagnostics)
        diagnostics.raise_errors()
        overridden = block.overrides.over(file.overrides).resources
        mock_providers = MockProviders(suite_context.environment.host, mocks, overridden)
        return variables, SuiteRun(suite_context, configuration, mock_providers, given)

    async def _carry_out(
        self, block: RunBlock, suite_run: SuiteRun, diagnostics: Diagnostics
    ) -> Plan | State | None:
        """Plans, and applies if the block says so. Returns None if the run was cut short."""
        source = posixpath.normpath(block.helper.source) if block.helper else ""
        options, found = block.options, list[Diagnostic]()
        while True:
            plan = await suite_run.plan(self._states.state(source), options, self._stopping)
            if self._stopping():
                return None
            if not block.applies:
                diagnostics.extend(unexpected(plan.diagnostics, plan.checks, block.expected))
                return plan
            diagnostics.extend(before_apply(plan.diagnostics, plan.checks, block.expected))
            if plan.errored or plan.prior_state is None:
                return None
            state = plan.prior_state.copy()
            self._states.hand_over(source, block.name, suite_run, state)
            found += await suite_run.apply(plan, state, self._stopping)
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
