"""A notice shows a stage that has only something to read, and says what to do next."""

from textual.app import ComposeResult

from iac_core.events import Progressed
from iac_core.plans.model import PlanMode
from iac_tui.present.diagnostics import diagnostics_lines
from iac_tui.present.text.fitting import clip
from iac_tui.present.text.lines import Line, Role, Span, counted, text_lines
from iac_tui.present.text.meters import age_of, progress_bar
from iac_tui.screens.editor import first_place
from iac_tui.screens.pane import Pane
from iac_tui.session import stages
from iac_tui.session.ending import rest_lines, round_lines
from iac_tui.session.session import Session
from iac_tui.widgets.keys import Keys
from iac_tui.widgets.page import Page

_NO_CHANGES = {
    PlanMode.NORMAL: "The infrastructure matches the configuration.",
    PlanMode.DESTROY: "There is nothing to destroy.",
    PlanMode.REFRESH_ONLY: "The state matches the infrastructure.",
}


class Notice(Pane):
    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._page = Page(classes="pane first")
        self._shown: stages.Stage | None = None

    def compose(self) -> ComposeResult:
        yield self._page

    def sync(self) -> None:
        stage = self.workflow.stage
        if stage is self._shown and not isinstance(stage, stages.Initialising):
            return
        self._shown = stage
        title, lines = self._text(stage)
        finished = self.session.applier.previous_round
        if finished and isinstance(stage, stages.Failed | stages.Locked | stages.Rejected):
            lines = [*round_lines(finished), (), *lines, *rest_lines(finished)]
        elif finished and isinstance(stage, stages.Reviewing):
            lines = [*round_lines(finished), (), *lines]
        self._page.set_class(title.role is Role.ERROR, "failed")
        self._page.label((title,))
        steps = [
            (Span(f"{self.keys.first(command):>3}  ", Role.ACCENT), Span(text))
            for command, text in self._next_steps(stage)
        ]
        self._page.write([*lines, (), *steps])
        if isinstance(stage, stages.Initialising):
            self._page.move_by(self._page.count)

    def status(self) -> Line:
        stage = self.workflow.stage
        since = age_of(stage.since) if isinstance(stage, stages.Locked) else ""
        return (Span(f"locked {since}", Role.WARNING),) if since else ()

    def _text(self, stage: stages.Stage) -> tuple[Span, list[Line]]:
        match stage:
            case stages.Initialising():
                tasks = self.workflow.progress.tasks.values()
                return Span("Initialising", Role.ACCENT), [self._task_line(task) for task in tasks]
            case stages.Empty():
                text = (
                    "This directory has no .tf or .tofu files.\n\nSave one here and it is planned "
                    "at "
                    "once. To look around first, quit and run: iac-tui demo"
                )
                if not self.session.launch.may_look_below:
                    text += "\n\nTo work on the root modules below this directory, add -all."
                return Span("Nothing to plan", Role.HEADING), text_lines(text)
            case stages.Uninitialised():
                return Span("Not initialised", Role.WARNING), diagnostics_lines(stage.diagnostics)
            case stages.Asking():
                needed = counted(len(stage.missing), "variable")
                names = [(Span(f"  var.{name}", Role.HEADING),) for name in stage.missing]
                text = "Type them in, save them in terraform.tfvars, or set TF_VAR_name first."
                lines = [(Span(f"No value for {needed}:"),), *names, (), (Span(text),)]
                return Span("Values needed", Role.WARNING), lines
            case stages.Locked():
                return Span("Locked", Role.WARNING), diagnostics_lines(stage.diagnostics)
            case stages.Failed():
                return Span(f"{stage.run} FAILED", Role.ERROR), diagnostics_lines(stage.diagnostics)
            case stages.Reviewing() if not stage.review.plan.roots:
                text = "No root is chosen. `iac-tui roots` lists the roots."
                return Span("Nothing to plan", Role.HEADING), text_lines(text)
            case stages.Reviewing():
                text = _NO_CHANGES[stage.mode]
                if not stage.review.lone:
                    text += f" Checked {counted(len(stage.review.roots), 'root')}."
                return Span("No changes", Role.SUCCESS), [(Span("✓ ", Role.SUCCESS), Span(text))]
        more = " more" if self.session.applier.previous_round else ""
        text = f"Nothing{more} was changed, and no lock is held."
        return Span("Rejected", Role.WARNING), text_lines(text)

    def _next_steps(self, stage: stages.Stage) -> list[tuple[str, str]]:
        if isinstance(stage, stages.Initialising):
            return []
        steps = []
        if isinstance(stage, stages.Uninitialised):
            steps.append(("initialise", "Install what is missing, then plan"))
        if isinstance(stage, stages.Asking | stages.Failed) and self.session.variables.asked:
            steps.append(("answer", "Type in the values of variables"))
        if isinstance(stage, stages.Asking) and self.workflow.may_plan:
            steps.append(("variable_files", "Choose a variable file"))
        if self.workflow.blocking_lock:
            steps.append(("unlock", "Release the lock, if that run has crashed"))
        if isinstance(stage, stages.Failed) and (place := first_place(stage.diagnostics)):
            steps.append(("edit", f"Edit {place}; saving plans again"))
        if self.workflow.may_plan:
            steps.append(
                ("plan", "Try again" if isinstance(stage, stages.Locked) else "Plan again")
            )
        if self.workflow.may_plan and isinstance(stage, stages.Reviewing):
            steps += [("import", "Import an object"), ("discover", "Discover unmanaged objects")]
            steps += [("replace_other", "Replace a resource"), ("mode", "Switch mode")]
        return [*steps, ("leave", "Quit")]

    def _task_line(self, task: Progressed) -> Line:
        if not task.total:
            return (Span(task.task),)
        size = Span(f" {task.done / 1e6:.1f}/{task.total / 1e6:.1f} MB  ", Role.MUTED)
        line = *progress_bar(task.done, task.total, 20), size, Span(task.task)
        return clip(line, self._page.text_width)
