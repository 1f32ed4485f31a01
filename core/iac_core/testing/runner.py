"""Plays the runs of each test file, in order."""

import posixpath

from iac_core.config.early import refuse_provider_function
from iac_core.diagnostics import Diagnostics, collecting
from iac_core.functions.library import Library
from iac_core.plans.model import Plan
from iac_core.state.model import State
from iac_core.testing.assertions import judge_all, witnessed
from iac_core.testing.blocks import RunBlock, SuiteFile
from iac_core.testing.expectations import before_apply, unexpected
from iac_core.testing.holdings import Holdings
from iac_core.testing.names import Variables
from iac_core.testing.results import (
    Evidence,
    FileResult,
    RunResult,
    RunStarted,
    SuiteFound,
    SuiteResult,
    Verdict,
)
from iac_core.testing.staging import stage
from iac_core.testing.stand_ins import StandIns
from iac_core.testing.suite import Suite
from iac_core.testing.trial import Bench, Trial
from iac_core.values.model import ObjectValue, Value


async def play_suite(suite: Suite, bench: Bench) -> SuiteResult:
    bench.tell(SuiteFound({file.name: [run.name for run in file.runs] for file in suite.files}))
    files = [await _FilePlayer(suite, file, bench).play() for file in suite.files]
    return SuiteResult(files, bench.run.stopping, bench.run.diagnostics)


class _FilePlayer:
    def __init__(self, suite: Suite, file: SuiteFile, bench: Bench) -> None:
        self._suite = suite
        self._file = file
        self._bench = bench
        self._holdings = Holdings(bench, file.name)
        self._outputs: dict[str, Value] = {}
        folder = bench.surroundings.folder
        self._library = Library(folder, pure=False, plan_time=None, outer=refuse_provider_function)

    def _stopping(self) -> bool:
        return self._bench.run.stopping

    async def play(self) -> FileResult:
        runs: list[RunResult] = []
        broken = False
        try:
            for block in self._file.runs:
                skipped = broken or self._stopping()
                runs.append(
                    RunResult(block.name, Verdict.SKIP) if skipped else await self._run(block)
                )
                broken = broken or runs[-1].verdict is Verdict.ERROR
                self._bench.tell(runs[-1])
            result = FileResult(self._file.name, runs)
            self._bench.tell(result)
        finally:
            await self._holdings.clean_up()
        return result

    async def _run(self, block: RunBlock) -> RunResult:
        self._bench.tell(RunStarted(self._file.name, block.name))
        diagnostics, verdict, evidence = Diagnostics(block.mistakes), Verdict.ERROR, None
        with collecting(diagnostics):
            variables, trial = self._prepare(block, diagnostics)
            subject = await self._carry_out(block, trial, diagnostics)
            diagnostics.raise_errors()
            if subject is None or trial.scope is None:
                verdict = Verdict.SKIP
            else:
                context = witnessed(subject, trial.scope, variables.context)
                verdict = judge_all(block.assertions, context, diagnostics)
                if self._bench.verbose:
                    schemas = self._bench.surroundings.host.schemas
                    evidence = Evidence(subject, trial.configuration, schemas)
                    evidence.collect_secrets(self._bench.run.secrets)
        masked = tuple(map(self._bench.run.secrets.mask_diagnostic, diagnostics))
        return RunResult(block.name, verdict, masked, evidence)

    def _prepare(self, block: RunBlock, diagnostics: Diagnostics) -> tuple[Variables, Trial]:
        bench, file, original = self._bench, self._file, self._suite.configuration(block)
        variables = Variables(
            original.root.module,
            {**file.variables, **block.variables},
            bench.surroundings.inputs,
            dict(self._outputs),
            self._library,
            bench.run.secrets,
        )
        given = variables.given()
        configuration, mocks = stage(original, file, block, variables, diagnostics)
        diagnostics.raise_errors()
        overridden = block.overrides.over(file.overrides).resources
        stand_ins = StandIns(bench.surroundings.host, mocks, overridden)
        return variables, Trial(bench, configuration, stand_ins, given)

    async def _carry_out(
        self, block: RunBlock, trial: Trial, diagnostics: Diagnostics
    ) -> Plan | State | None:
        """None if it was cut short."""
        source = posixpath.normpath(block.helper.source) if block.helper else ""
        plan = await trial.plan(self._holdings.state(source), block.options, self._stopping)
        if self._stopping():
            return None
        if not block.applies:
            diagnostics.extend(unexpected(plan.diagnostics, plan.checks, block.expected))
            return plan
        diagnostics.extend(before_apply(plan.diagnostics, plan.checks, block.expected))
        if plan.errored or plan.prior_state is None:
            return None
        state = plan.prior_state.copy()
        self._holdings.hand_over(source, block.name, trial, state)
        found = await trial.apply(plan, state, self._stopping)
        if self._stopping():
            diagnostics.extend(found)
            return None
        diagnostics.extend(unexpected(found, state.checks, block.expected))
        outputs = {name: output.value for name, output in state.outputs.items()}
        ephemeral = trial.scope.ephemeral_outputs if trial.scope else {}
        self._outputs[block.name] = ObjectValue(outputs | ephemeral)
        return state
