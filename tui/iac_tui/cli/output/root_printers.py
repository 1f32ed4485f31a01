"""Under `-all`, each root has a printer that names it, and one more printer gives the totals."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from shlex import quote
from typing import Self

from msgspec.structs import replace

from iac_core.api import RootSpec, data_dir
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
    _program = "iac-tui"
    """A command for this root alone starts with these words."""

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
            self._program = _program_for(self._path, root)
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
                detail=self._with_remedies(each.detail),
                range=each.range and moved(each.range),
                related=tuple((moved(range), text) for range, text in each.related),
            )
            for each in super().reportable(diagnostics)
        )

    def _with_remedies(self, detail: str) -> str:
        """The engine's advice is for a root's own directory, and this command ran above it."""
        detail = detail.replace('Run "iac-tui init".', 'Run "iac-tui init -all".')
        return detail.replace('"iac-tui force-unlock ', f'"{self._program} force-unlock ')

    def _named(self, diagnostic: Diagnostic) -> Diagnostic:
        return replace(diagnostic, address=":".join(filter(None, (self._name, diagnostic.address))))

    def _diagnostic_lines(self, diagnostics: Sequence[Diagnostic], grouping: str) -> list[Line]:
        return super()._diagnostic_lines(list(map(self._named, diagnostics)), grouping)

    def gather(self, diagnostics: Sequence[Diagnostic], gathered: "Gathered") -> None:
        """Leaves the diagnostics to be printed with those of the other roots."""
        folder = Path(self._invocation.folder)
        own = os.path.relpath(data_dir(folder, self._invocation.environ), folder)
        downloads = os.path.normpath(os.path.join(self._path, own))
        may_merge = not self._arguments.is_off("consolidate-warnings")
        for each in map(self._named, self.reportable(diagnostics)):
            is_copy = each.range and Path(each.range.source.name).is_relative_to(downloads)
            gathered.add(each, is_downloaded=bool(is_copy) and may_merge and not each.is_error)

    def plan(self, plan: Plan) -> None:
        from iac_tui.present.plan.plain import body_lines

        lines = list(body_lines(self.review(plan)))
        if lines and (not plan.is_empty or not plan.errored):
            heading = root_heading(self._name, self._mask.mask(self._state))
            self.lines([(), heading, (), *(lines if lines[-1] else lines[:-1])])

    def result(self, plan: Plan, result: ApplyResult) -> None:
        self.diagnostics(result.diagnostics)
        if left := [*undone_lines(result, self._mask), *missing_lines(result, self._mask)]:
            self.lines([(), root_heading(self._name, ""), *left])
        if result.outputs and not result.failed:
            self.lines([(), (Span(f"Outputs of {self._name}:"),), ()])
            self.outputs(result.outputs)


def _program_for(path: str, root: RootSpec) -> str:
    """Only the names of the root's other variables are given, since they may hold secrets."""
    settings = [
        f"{name}={quote(value) if name in ('TF_DATA_DIR', 'TF_WORKSPACE') else '...'}"
        for name, value in root.environment.items()
    ]
    return " ".join([*settings, "iac-tui", *[f"-chdir={quote(path)}"] * (path != ".")])


class Gathered:
    """Holds the diagnostics of several roots, so that one which they share is printed once."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._first_copies: dict[tuple[str, str], Source] = {}

    def add(self, diagnostic: Diagnostic, *, is_downloaded: bool) -> None:
        """Each root has its own copy of a downloaded module. The first stands for them all."""
        if is_downloaded and (range := diagnostic.range):
            key = os.path.basename(range.source.name), range.source.text
            first = self._first_copies.setdefault(key, range.source)
            diagnostic = replace(diagnostic, range=replace(range, source=first))
        self.diagnostics.append(diagnostic)


class RootJson(JsonPrinter, RootPrinter):
    """Adds `root` to each of the usual messages."""

    def gather(self, diagnostics: Sequence[Diagnostic], gathered: Gathered) -> None:
        self.diagnostics(diagnostics)

    def plan_diagnostics(self, plan: Plan) -> None:
        """These are gathered, as in plain output."""

    def _emit(self, type: str, message: str, level: str = "info", **fields: object) -> None:
        if type == "outputs":
            # An output that is made of another root's secret has no mark of its own.
            fields["outputs"] = masked_json(fields["outputs"], self._mask)
        super()._emit(type, f"[{self._name}] {message}", level, root=self._name, **fields)


class TotalPrinter(RunPrinter):
    def gathered(self, gathered: Gathered) -> None:
        self.diagnostics(gathered.diagnostics)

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
    def gathered(self, gathered: Gathered) -> None:
        """Each root has reported its own."""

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
