"""Under `-all`, each root has a printer that names it, and one more printer gives the totals."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Self

from msgspec.structs import replace

from iac_core.api import RootSpec
from iac_core.diagnostics import Diagnostic, Range, Source
from iac_core.events import Event
from iac_core.plans.model import Change, Plan
from iac_core.plans.results import ApplyResult
from iac_core.plans.roots import RepositoryPlan, RootResult
from iac_tui.cli.output.json_printer import JsonPrinter
from iac_tui.cli.output.masked_json import masked_json
from iac_tui.cli.output.run_printer import RunPrinter
from iac_tui.present.plan.summary import ChangeCounts
from iac_tui.present.results import missing_lines, undone_lines
from iac_tui.present.root_endings import ending_lines, root_heading
from iac_tui.present.text.lines import Line, Role, Span, plain


class RootPrinter(RunPrinter):
    """Prints one root's progress, plan and result. Only the total is in the peers' words."""

    _name = ""
    _path = "."
    _state = ""
    _prefix: Line = ()

    def for_root(self, name: str, root: RootSpec | None) -> Self:
        """A saved plan may be shown where its root is not."""
        self._name = self._path = name
        if root:
            invocation = self._invocation
            self._path, self._state = (
                os.path.relpath(root.folder, invocation.folder),
                root.description,
            )
            environ = {**invocation.environ, **root.environment}
            self._invocation = invocation._replace(folder=str(root.folder), environ=environ)
        return self

    def events(self, events: Sequence[Event]) -> None:
        self._prefix = (Span(f"[{self._name}] ", Role.MUTED),)
        super().events(events)
        self._prefix = ()

    def lines(self, lines: Iterable[Line]) -> None:
        super().lines((*self._prefix, *line) if line else line for line in lines)

    def reportable(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Names each file from where the command started, so that an editor can open it."""

        @cache
        def source(own: Source) -> Source:
            is_file = not own.name.startswith("<")
            name = os.path.normpath(os.path.join(self._path, own.name))
            return Source(name, own.text) if is_file else own

        def moved(range: Range) -> Range:
            return replace(range, source=source(range.source))

        return tuple(
            replace(
                each,
                range=each.range and moved(each.range),
                related=tuple((moved(range), text) for range, text in each.related),
            )
            for each in super().reportable(diagnostics)
        )

    def _diagnostic_lines(self, diagnostics: Sequence[Diagnostic], grouping: str) -> list[Line]:
        named = [
            replace(
                d, address=f"{self._name}:{d.address}" if d.address else f'the root "{self._name}"'
            )
            for d in diagnostics
        ]
        return super()._diagnostic_lines(named, grouping)

    def plan(self, plan: Plan) -> None:
        from iac_tui.present.plan.plain import body_lines

        lines = list(body_lines(self.review(plan)))
        if lines and (not plan.is_empty or not plan.errored):
            heading = root_heading(self._name, self._mask.mask(self._state))
            self.lines([(), heading, (), *(lines if lines[-1] else lines[:-1])])
        self.plan_diagnostics(plan)

    def result(self, plan: Plan, result: ApplyResult) -> None:
        self.diagnostics(result.diagnostics)
        if left := [*undone_lines(result, self._mask), *missing_lines(result, self._mask)]:
            self.lines([(), root_heading(self._name, ""), *left])
        if result.outputs and not result.failed:
            self.lines([(), (Span(f"Outputs of {self._name}:"),), ()])
            self.outputs(result.outputs)


class RootJson(JsonPrinter, RootPrinter):
    """Adds `root` to each of the usual messages."""

    def _emit(self, type: str, message: str, level: str = "info", **fields: object) -> None:
        if type == "outputs":
            # An output that is made of another root's secret has no mark of its own.
            fields["outputs"] = masked_json(fields["outputs"], self._mask)
        super()._emit(type, f"[{self._name}] {message}", level, root=self._name, **fields)


class TotalPrinter(RunPrinter):
    def endings(self, roots: Mapping[str, RootResult[object]], texts: Mapping[str, Line]) -> None:
        """Says how each root ended. `texts` has the words for those that have their own."""
        self.lines([(), *ending_lines(roots, texts)])

    def planned(self, plan: RepositoryPlan) -> None:
        from iac_tui.present.plan.many_roots import total_lines

        if not plan.errored:
            self.where(plan.plans.values())
        self.lines([(), *total_lines(plan)])

    def applied(self, plan: Plan) -> None:
        """`plan` holds the changes of all roots and rounds."""
        self._conclude(self._operation(plan), plan.work)

    def _conclude(self, operation: str, changes: Iterable[Change]) -> None:
        self.lines([(), (Span(ChangeCounts.of(changes).text(operation), Role.SUCCESS),)])


class TotalJson(JsonPrinter, TotalPrinter):
    def endings(self, roots: Mapping[str, RootResult[object]], texts: Mapping[str, Line]) -> None:
        for root, line in zip(roots.values(), ending_lines(roots, texts), strict=True):
            more = {"status": root.ending.value, "blocked_by": root.blocked_by or None}
            self._emit(
                "root_summary", " ".join(plain(line).split()), "info", root=root.name, **more
            )

    def planned(self, plan: RepositoryPlan) -> None:
        if not plan.errored and not self._arguments.operands:
            self._summary("plan", (c for each in plan.plans.values() for c in each.work))

    def _conclude(self, operation: str, changes: Iterable[Change]) -> None:
        self._summary(operation, changes)
