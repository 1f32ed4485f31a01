"""A `RunPrinter` adds what the engine produces to plain output: progress, plans and results."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import NO_SECRETS, Mask
from iac_core.events import Event
from iac_core.plans.model import Plan, PlanMode
from iac_core.plans.policy import BLOCKED
from iac_core.plans.results import ApplyResult
from iac_core.state.model import State
from iac_core.values.model import Value
from iac_core.values.rebuild import without_marks
from iac_tui.cli.invocation import Invocation
from iac_tui.cli.output.printer import Printer
from iac_tui.present.plan.summary import ChangeCounts
from iac_tui.present.progress import ProgressLog
from iac_tui.present.results import result_lines, result_title
from iac_tui.present.show_sensitive import bare_plan
from iac_tui.present.text.lines import Role, Span
from iac_tui.signals import next_step

if TYPE_CHECKING:
    from iac_tui.present.plan.review import Review


def _stopping_text(*, hard: bool, is_timed: bool) -> str:
    if hard:
        said, step = "Stopping at once: the providers are asked to give up.", "kill them"
    else:
        said, step = "Stopping: nothing new starts, and what is running may finish.", "end it"
    return f"{said} {next_step(step, is_timed=is_timed)}"


class RunPrinter(Printer):
    def __init__(self, invocation: Invocation, mask: Mask) -> None:
        super().__init__(invocation, mask)
        self._progress = ProgressLog(mask, concise=self._arguments.on("concise"))
        self._hides_progress = False

    def hide_progress(self) -> None:
        self._hides_progress = True

    def is_progress_hidden(self) -> bool:
        return self._hides_progress

    def events(self, events: Sequence[Event]) -> None:
        if not self._hides_progress:
            self.lines(self._progress.lines(events))

    def stopping(self, *, hard: bool, is_timed: bool) -> None:
        self.say(_stopping_text(hard=hard, is_timed=is_timed), Role.WARNING)

    def plan(self, plan: Plan) -> None:
        # Commands that show no diff, such as `init` and `validate`, start sooner without these.
        from iac_tui.present.plan.plain import plan_lines

        if not plan.errored or not plan.is_empty:
            self.lines([(), *plan_lines(self.review(plan))])
        self.plan_diagnostics(plan)

    def plan_diagnostics(self, plan: Plan) -> None:
        self.diagnostics([*plan.diagnostics, *[BLOCKED] * plan.is_blocked])

    def where(self, plans: Iterable[Plan]) -> None:
        """Says where the changes of these plans go."""
        from iac_tui.present.plan.destination import where_section

        if lines := where_section([plan for plan in plans if not plan.is_empty]):
            self.lines([(), *lines])

    def review(self, plan: Plan) -> "Review":
        from iac_tui.present.plan.review import Review

        return Review(bare_plan(plan)) if self._shows_sensitive else Review(plan, self._mask)

    def state(self, state: State, values: Mapping[ObjectAddress, Value]) -> None:
        if state.is_empty:
            self.say("The state is empty.")
        self.objects(state, values, sorted(state.objects, key=ObjectAddress.order))
        if state.outputs:
            self.lines([(Span("Outputs:"),), ()])
            self.outputs(state.outputs)

    def objects(
        self, state: State, values: Mapping[ObjectAddress, Value], shown: Iterable[ObjectAddress]
    ) -> None:
        from iac_tui.present.diff.view import WHOLE
        from iac_tui.present.objects import object_lines

        mask = NO_SECRETS if self._shows_sensitive else self._mask
        for at in shown:
            value = without_marks(values[at]) if self._shows_sensitive else values[at]
            title, *rest = object_lines(at, state.objects[at], value, mask, WHOLE)
            name, *remarks = title.line
            heading = (Span(f"# {name.text}:", name.role), *remarks)
            self.lines([heading, *(each.line for each in rest), ()])

    def _operation(self, plan: Plan) -> str:
        """Names the command for its summary. `apply -destroy` is an apply; `refresh` has none."""
        if not self._arguments.takes("auto-approve"):
            return ""
        is_apply = self._arguments.takes("destroy") or plan.options.mode is not PlanMode.DESTROY
        return "apply" if is_apply else "destroy"

    def result(self, plan: Plan, result: ApplyResult) -> None:
        self.diagnostics(result.diagnostics)
        if result.failed:
            self.lines([(), *result_lines(result, self._mask)])
        elif operation := self._operation(plan):
            summary = ChangeCounts.of(plan.work).text(operation)
            _, *fuller = result_title(result)
            self.lines(
                [(), (Span(summary, Role.SUCCESS),), (Span("In detail,", Role.MUTED), *fuller)]
            )
        if result.outputs and not result.failed:
            self.lines([(), (Span("Outputs:"),), ()])
            self.outputs(result.outputs)
