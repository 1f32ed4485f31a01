"""Keeps the states of one test file, and destroys their objects afterwards."""

from contextlib import AsyncExitStack

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import Diagnostic
from iac_core.moduletest.checkpoints import CheckpointFile, CheckpointStore
from iac_core.moduletest.results import CleanedUp, RunBlockStarted
from iac_core.moduletest.test_run import SuiteContext, SuiteRun
from iac_core.plans.model import PlanMode, PlanOptions
from iac_core.state.model import State


class _RunState:
    """Holds a state and the run that last changed it, whose configuration will destroy it."""

    def __init__(self, run: str, suite_run: SuiteRun, state: State, store: CheckpointStore) -> None:
        self.run = run
        self.suite_run = suite_run
        self.state = state
        self.store = store
        self.checkpoint = CheckpointFile(store, self._real)

    def _real(self) -> State:
        objects = self.state.objects.items()
        return State(objects={at: o for at, o in objects if self.suite_run.really_manages(at, o)})

    @property
    def managed(self) -> list[ObjectAddress]:
        found = (at for at in self.state.objects if at.instance.resource.mode is Mode.MANAGED)
        return sorted(found, key=ObjectAddress.order)


class FileStates:
    """Keeps one state for the root module, and one for each other state key."""

    def __init__(self, context: SuiteContext, file: str) -> None:
        self._context = context
        self._file = file
        self._current: dict[str, _RunState] = {}
        self._to_destroy: list[_RunState] = []

    def state(self, key: str) -> State:
        return self._current[key].state if key in self._current else State()

    def hand_over(
        self, key: str, run: str, suite_run: SuiteRun, state: State, store: CheckpointStore
    ) -> CheckpointFile:
        """Records that `suite_run` is about to change `state`, and returns the file that keeps it.

        A mock only pretends to destroy, so a real object that passes to one is also kept with the
        run that had it.
        """
        new = _RunState(run, suite_run, state, store)
        new.checkpoint.write()
        if old := self._current.get(key):
            hidden = {
                address: stored
                for address, stored in old.state.objects.items()
                if old.suite_run.really_manages(address, stored)
                and not suite_run.really_manages(address, stored)
            }
            old.state = State(objects=hidden)
            old.checkpoint.write()
        self._current[key] = new
        self._to_destroy.append(new)
        return new.checkpoint

    async def clean_up(self) -> None:
        """Destroys the states, the latest first. Even a bug in one leaves none of them unsaved."""
        async with AsyncExitStack() as stack:
            for run_state in self._to_destroy:
                if run_state.managed:
                    stack.push_async_callback(self._clean_up, run_state)
                else:
                    run_state.checkpoint.remove()

    async def _clean_up(self, run_state: _RunState) -> None:
        diagnostics: tuple[Diagnostic, ...] = ()
        try:
            diagnostics = await self._destroy(run_state)
        finally:
            left = run_state.managed
            saved_in = run_state.store.rescue(run_state.state) if left else ""
            if saved_in or not left:
                run_state.checkpoint.remove()
            self._context.tell(CleanedUp(self._file, run_state.run, diagnostics, left, saved_in))

    async def _destroy(self, run_state: _RunState) -> tuple[Diagnostic, ...]:
        suite_run, abandoned = run_state.suite_run, self._context.abandoned
        if abandoned():
            return ()
        self._context.tell(RunBlockStarted(self._file, run_state.run, cleaning=True))
        plan = await suite_run.plan(run_state.state, PlanOptions(PlanMode.DESTROY), abandoned)
        if plan.errored:
            # What failed the test may also fail a refresh, which destroying can do without.
            options = PlanOptions(PlanMode.DESTROY, refresh=False)
            plan = await suite_run.plan(run_state.state, options, abandoned)
        if plan.errored or plan.prior_state is None or abandoned():
            return plan.diagnostics
        run_state.state = plan.prior_state.copy()
        return await suite_run.apply(plan, run_state.state, run_state.checkpoint, abandoned)
