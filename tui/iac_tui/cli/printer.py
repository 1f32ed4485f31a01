"""Plain output: what the engine says as it works, and what it comes to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Diagnostic
from iac_core.events import Event
from iac_core.masking.secrets import Secrets
from iac_tui.cli.invocation import Invocation
from iac_tui.present.lines import Line, Role, Span, joined, text_lines
from iac_tui.present.progress import Progress

if TYPE_CHECKING:
    from iac_core.plans.model import Plan
    from iac_core.plans.results import ApplyResult
    from iac_core.state.model import State
    from iac_core.values.model import Value


def stopping_text(*, hard: bool) -> str:
    if hard:
        return "Stopping at once: the providers have been asked to give up what is running."
    return (
        "Stopping: nothing new starts, and what is running may finish. Interrupt again to end it."
    )


class Printer:
    def __init__(self, invocation: Invocation, secrets: Secrets) -> None:
        self._arguments = invocation.arguments
        self._terminal = invocation.terminal
        self._secrets = secrets
        self._hushed = False
        self._progress = Progress(secrets, concise=invocation.arguments.on("concise"))

    def hush(self) -> None:
        """Says nothing more of the engine's work."""
        self._hushed = True

    def lines(self, lines: Iterable[Line]) -> None:
        self._terminal.write(joined(lines, colour=self._terminal.is_coloured()))

    def say(self, text: str, role: Role = Role.PLAIN) -> None:
        self.lines(text_lines(self._secrets.mask(text), role))

    def events(self, events: Sequence[Event]) -> None:
        if not self._hushed:
            self.lines(self._progress.lines(events))

    def stopping(self, *, hard: bool) -> None:
        self.say(stopping_text(hard=hard), Role.WARNING)

    def diagnostics(self, diagnostics: Sequence[Diagnostic], *, aside: bool = False) -> None:
        """Errors go to standard error, and so do warnings `aside` from output for programs."""
        if not diagnostics:
            return

        from iac_tui.present.diagnostics import diagnostics_lines

        masked = [self._secrets.mask_diagnostic(diagnostic) for diagnostic in diagnostics]
        errors = [diagnostic for diagnostic in masked if diagnostic.is_error or aside]
        if warnings := [diagnostic for diagnostic in masked if not (diagnostic.is_error or aside)]:
            self.lines([(), *self._warning_lines(warnings)])
        if errors:
            colour = self._terminal.is_coloured(errors=True)
            self._terminal.write_error(joined([(), *diagnostics_lines(errors)], colour=colour))

    def _warning_lines(self, warnings: Sequence[Diagnostic]) -> list[Line]:
        from iac_tui.present.diagnostics import diagnostics_lines

        if self._arguments.on("compact-warnings"):
            places = {f"{w.summary} ({w.range})" if w.range else w.summary: w for w in warnings}
            return [(Span("Warning: ", Role.WARNING), Span(text)) for text in places]
        if self._arguments.text("consolidate-warnings") and not self._arguments.on(
            "consolidate-warnings"
        ):
            return [line for each in warnings for line in (*diagnostics_lines([each]), ())]
        return diagnostics_lines(warnings)

    def plan(self, plan: Plan) -> None:
        from iac_tui.present.plan_text import plan_lines
        from iac_tui.present.review import Review

        if not plan.errored or not plan.is_empty:
            self.lines([(), *plan_lines(Review(plan, self._secrets))])
        self.diagnostics(plan.diagnostics)

    def state(self, state: State, values: Mapping[ObjectAddress, Value]) -> None:
        from iac_tui.present.console import outputs_text

        if state.is_empty:
            self.say("The state is empty.")
        self.objects(state, values, sorted(state.objects, key=ObjectAddress.order))
        if state.outputs:
            self._terminal.write(f"Outputs:\n\n{outputs_text(state.outputs, self._secrets)}\n")

    def objects(
        self, state: State, values: Mapping[ObjectAddress, Value], shown: Iterable[ObjectAddress]
    ) -> None:
        from iac_tui.present.objects import object_lines
        from iac_tui.present.view import View

        for at in shown:
            lines = object_lines(at, state.objects[at], values[at], self._secrets, View(whole=True))
            heading = (Span(f"# {self._secrets.mask(str(at))}:", Role.HEADING),)
            self.lines([heading, *(each.line for each in lines), ()])

    def result(self, plan: Plan, result: ApplyResult) -> None:
        from iac_tui.present.console import outputs_text
        from iac_tui.present.results import result_lines

        self.diagnostics(result.diagnostics)
        self.lines([(), *result_lines(result, self._secrets)])
        if result.outputs and not result.failed:
            self._terminal.write(f"\nOutputs:\n\n{outputs_text(result.outputs, self._secrets)}\n")
