"""Plain output: what the engine says as it works, and what it comes to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from iac_core.addresses.resources import ObjectAddress
from iac_core.api import NO_SECRETS, Mask, data_dir
from iac_core.diagnostics import Code, Diagnostic
from iac_core.values.rebuild import without_marks
from iac_tui.cli.invocation import Invocation
from iac_tui.present.show_sensitive import bare_diagnostic, bare_outputs, bare_plan
from iac_tui.present.text.lines import Line, Role, Span, joined, text_lines

if TYPE_CHECKING:
    from iac_core.events import Event
    from iac_core.plans.model import Plan
    from iac_core.plans.results import ApplyResult
    from iac_core.state.model import State, StoredOutput
    from iac_core.values.model import Value
    from iac_tui.present.progress import Progress


def stopping_text(*, hard: bool) -> str:
    if hard:
        return "Stopping at once: the providers are asked to give up. Interrupt again to kill them."
    return (
        "Stopping: nothing new starts, and what is running may finish. Interrupt again to end it."
    )


class Printer:
    def __init__(self, invocation: Invocation, secrets: Mask) -> None:
        self._invocation = invocation
        self._reveals = invocation.arguments.on("show-sensitive")
        self._arguments = invocation.arguments
        self._terminal = invocation.terminal
        self._secrets = secrets
        self._hushed = False

    @cached_property
    def _progress(self) -> Progress:
        from iac_tui.present.progress import Progress

        return Progress(self._secrets, concise=self._arguments.on("concise"))

    def hush(self) -> None:
        """Says nothing more of the engine's work."""
        self._hushed = True

    def lines(self, lines: Iterable[Line]) -> None:
        self._terminal.write(joined(lines, colour=self._terminal.is_coloured()))

    def error_lines(self, lines: Iterable[Line]) -> None:
        self._terminal.write_error(joined(lines, colour=self._terminal.is_coloured(errors=True)))

    def say(self, text: str, role: Role = Role.PLAIN) -> None:
        self.lines(text_lines(self._secrets.mask_message(text), role))

    def events(self, events: Sequence[Event]) -> None:
        if not self._hushed:
            self.lines(self._progress.lines(events))

    def stopping(self, *, hard: bool) -> None:
        self.say(stopping_text(hard=hard), Role.WARNING)

    def wanted(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Masked, and less the warnings that `-deprecation` turns off."""
        masked = (self._secrets.mask_diagnostic(d) for d in diagnostics if not self._is_muted(d))
        return tuple(map(bare_diagnostic, masked) if self._reveals else masked)

    def _is_muted(self, diagnostic: Diagnostic) -> bool:
        level = self._arguments.text("deprecation")
        if diagnostic.code is not Code.DEPRECATED or level in ("", "module:all"):
            return False
        if level == "module:none" or diagnostic.range is None:
            return level == "module:none"
        folder = Path(self._invocation.folder)
        installed = folder / data_dir(folder, self._invocation.environ)
        return (folder / diagnostic.range.source.name).is_relative_to(installed)

    def diagnostics(self, diagnostics: Sequence[Diagnostic], *, aside: bool = False) -> None:
        """Errors go to standard error, and so do warnings `aside` from output for programs."""
        wanted = self.wanted(diagnostics)
        if warnings := [diagnostic for diagnostic in wanted if not diagnostic.is_error]:
            (self.error_lines if aside else self.lines)([(), *self._warning_lines(warnings)])
        if errors := [diagnostic for diagnostic in wanted if diagnostic.is_error]:
            self.error_lines([(), *self._diagnostic_lines(errors, "consolidate-errors")])

    def _warning_lines(self, warnings: Sequence[Diagnostic]) -> list[Line]:
        if self._arguments.on("compact-warnings"):
            places = {f"{w.summary} ({w.range})" if w.range else w.summary: w for w in warnings}
            return [(Span("Warning: ", Role.WARNING), Span(text)) for text in places]
        return self._diagnostic_lines(warnings, "consolidate-warnings")

    def _diagnostic_lines(self, diagnostics: Sequence[Diagnostic], grouping: str) -> list[Line]:
        from iac_tui.present.diagnostics import diagnostics_lines

        if self._arguments.is_off(grouping):
            return [line for each in diagnostics for line in (*diagnostics_lines([each]), ())]
        return diagnostics_lines(diagnostics)

    def plan(self, plan: Plan) -> None:
        from iac_tui.present.plan.plain import plan_lines
        from iac_tui.present.plan.review import Review

        if not plan.errored or not plan.is_empty:
            review = Review(bare_plan(plan)) if self._reveals else Review(plan, self._secrets)
            self.lines([(), *plan_lines(review)])
        self.diagnostics(plan.diagnostics)

    def state(self, state: State, values: Mapping[ObjectAddress, Value]) -> None:
        if state.is_empty:
            self.say("The state is empty.")
        self.objects(state, values, sorted(state.objects, key=ObjectAddress.order))
        if state.outputs:
            self.lines([(Span("Outputs:"),), ()])
            self.outputs(state.outputs)

    def outputs(self, outputs: Mapping[str, StoredOutput]) -> None:
        from iac_tui.present.console import outputs_text

        if self._reveals:
            self._terminal.write(f"{outputs_text(bare_outputs(outputs))}\n")
        else:
            self._terminal.write(f"{outputs_text(outputs, self._secrets)}\n")

    def objects(
        self, state: State, values: Mapping[ObjectAddress, Value], shown: Iterable[ObjectAddress]
    ) -> None:
        from iac_tui.present.diff.view import WHOLE
        from iac_tui.present.objects import object_lines

        secrets = NO_SECRETS if self._reveals else self._secrets
        for at in shown:
            value = without_marks(values[at]) if self._reveals else values[at]
            title, *rest = object_lines(at, state.objects[at], value, secrets, WHOLE)
            name, *remarks = title.line
            heading = (Span(f"# {name.text}:", name.role), *remarks)
            self.lines([heading, *(each.line for each in rest), ()])

    def result(self, plan: Plan, result: ApplyResult) -> None:
        from iac_tui.present.results import result_lines

        self.diagnostics(result.diagnostics)
        self.lines([(), *result_lines(result, self._secrets)])
        if result.outputs and not result.failed:
            self.lines([(), (Span("Outputs:"),), ()])
            self.outputs(result.outputs)
