"""The Plan tab shows the view for the current stage, and takes decisions about the whole plan."""

import time
from collections.abc import Mapping

from textual import events
from textual.app import ComposeResult
from textual.widgets import Input

from iac_core import api
from iac_core.addresses.resources import InstanceAddress
from iac_core.plans.model import Action, Change, OutputChange, PlanMode
from iac_tui.present.plan.repository_review import LONE, RepositoryReview
from iac_tui.present.plan.review import Drift, Item
from iac_tui.present.text.lines import Line, Role, Span, separated
from iac_tui.present.text.meters import age
from iac_tui.screens.dialogs.confirmation import Approval
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.dialogs.variables import VariablesDialog
from iac_tui.screens.editor import edit, first_place
from iac_tui.screens.pane import Pane
from iac_tui.screens.plan.change_commands import is_replaceable
from iac_tui.screens.plan.monitor import Monitor
from iac_tui.screens.plan.notice import Notice
from iac_tui.screens.plan.review import ReviewPane
from iac_tui.screens.plan.unlocking import unlock
from iac_tui.screens.refactoring_keys import RefactoringKeys
from iac_tui.session import stages
from iac_tui.session.open_roots import NOT_REFRESHED
from iac_tui.session.session import Session
from iac_tui.session.variables import GivenVariables
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys

_MODES = {
    PlanMode.NORMAL: "Make the infrastructure match the configuration",
    PlanMode.REFRESH_ONLY: "Only bring the state up to date",
    PlanMode.DESTROY: "Destroy everything in the state",
}
_NEED_A_PLAN = {
    "approve": "Approve",
    "reject": "Reject",
    "export": "Export",
    "copy_diff": "Copy the diff",
    "rename": "Move",
    "rename_any": "Rename",
    "move_to_root": "Move",
    "keep_drift": "Keep drift",
}


class PlanTab(RefactoringKeys):
    BINDINGS = bindings(
        "approve",
        "reject",
        "plan",
        "mode",
        "replace_other",
        "import",
        "discover",
        "initialise",
        "answer",
        "unlock",
        "edit",
    )

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session, keys)
        self._monitor = Monitor(session, keys)
        self._notice = Notice(session, keys)
        self._review = ReviewPane(session, keys)
        self.view: Pane = self._monitor
        self._missing: tuple[str, ...] = ()
        self._asking: VariablesDialog | None = None

    def compose(self) -> ComposeResult:
        self._notice.display = self._review.display = False
        yield from (self._monitor, self._notice, self._review)

    def sync(self) -> None:
        stage = self.workflow.stage
        view = self._view_for(stage)
        if view is not self.view:
            self.view.display = False
            self.view, view.display = view, True
        view.sync()
        dialog = self.app.screen
        if isinstance(dialog, Approval) and dialog.review is not self.workflow.approvable:
            dialog.finish(None)
            self.say("The files changed. Read the new plan first.", warning=True)
        self._follow_missing_values(stage)

    def take_focus(self) -> None:
        self.view.take_focus()

    def status(self) -> Line:
        stage = self.workflow.stage
        if not isinstance(stage, stages.Reviewing):
            return self.view.status()
        plans, parts = [review.plan for review in stage.review.going.values()], []
        if stage.mode is not PlanMode.NORMAL:
            role = Role.ERROR if stage.mode is PlanMode.DESTROY else Role.WARNING
            parts.append(Span(f"{stage.mode.value} mode", role))
        if not self.session.launch.may_apply:
            parts.append(Span("read-only", Role.MUTED))
        if isinstance(stage, stages.Refreshing):
            parts.append(Span(f"refreshing {self._refreshed()}", Role.ACCENT))
        elif self.workflow.busy:
            walk = self.workflow.progress.walk
            count = f" {walk.finished:,}/{walk.counts.total():,}" if walk else ""
            parts.append(Span(f"planning again{count}", Role.ACCENT))
        elif not all(plan.options.refresh for plan in plans):
            parts.append(Span("not refreshed", Role.WARNING))
        elif oldest := min(filter(None, (plan.refreshed_at for plan in plans)), default=0):
            parts.append(Span(f"refreshed {age(time.time() - oldest)}", Role.MUTED))
        return separated(parts, " · ")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        stage = self.workflow.stage
        idle, reviewing = not self.workflow.busy, isinstance(stage, stages.Reviewing)
        match action:
            case "approve" | "reject":
                return self.workflow.approvable is not None
            case "plan" | "mode":
                return self.workflow.may_plan and (idle or reviewing)
            case "replace_other":
                normal = self.session.planner.choices.mode is PlanMode.NORMAL
                return self.workflow.may_plan and reviewing and normal
            case "import" | "discover":
                normal = self.session.planner.choices.mode is PlanMode.NORMAL
                ready = reviewing or isinstance(stage, stages.Applied | stages.Rejected)
                return self.workflow.may_plan and ready and normal
            case "initialise":
                return idle and bool(self.session.planner.uninitialised)
            case "answer":
                return self._unanswered(stage) is not None
            case "unlock":
                return idle and self.workflow.blocking_lock is not None
            case "edit":
                return isinstance(stage, stages.Failed) and bool(first_place(stage.diagnostics))
        return super().check_action(action, parameters)

    def address(self) -> str:
        item = self._item()
        if isinstance(item, Change):
            return str(item.address.instance.config)
        return f"output.{item.name}" if isinstance(item, OutputChange) else ""

    def drifted(self) -> InstanceAddress | None:
        item = self._item()
        if not isinstance(item, Change):
            return None
        review = self._review.changes.stage.review.roots.get(self.session.root.name)
        edited = (d.change for d in (review.drift if review else ()))
        is_drifted = any(c.action is Action.UPDATE and c.address == item.address for c in edited)
        return item.address.instance if is_drifted else None

    def _item(self) -> Item | None:
        row = self._review.changes.row if self.view is self._review else None
        item = row.item if row else None
        return item.change if isinstance(item, Drift) else item

    def on_key(self, event: events.Key) -> None:
        """An approval is never kept for a plan that has not been read, but it is answered."""
        planning = self.workflow.busy and self.workflow.may_plan and self.session.launch.may_apply
        if isinstance(self.workflow.stage, stages.Refreshing):
            for command, verb in _NEED_A_PLAN.items():
                if self.keys.means(event.key, command):
                    self.say(f"{NOT_REFRESHED}. {verb} once the refresh is done.", warning=True)
        elif planning and self.keys.means(event.key, "approve"):
            self.say("Still planning. Approve once the plan is on the screen.", warning=True)

    def action_approve(self) -> None:
        text = "A new refresh changed the plan. Read it again."
        self.session.planner.refresh_then(self._confirm, lambda: self.say(text, warning=True))

    def action_reject(self) -> None:
        self.session.applier.reject()

    def action_plan(self) -> None:
        self.session.planner.plan()

    def action_import(self) -> None:
        from iac_tui.screens.plan.new_files import import_object

        self.run_worker(import_object(self, self.session.root))

    def action_discover(self) -> None:
        from iac_tui.screens.plan.new_files import discover_objects

        self.run_worker(discover_objects(self, self.session.root))

    def action_initialise(self) -> None:
        self.session.planner.initialise()

    def action_unlock(self) -> None:
        if holder := self.workflow.blocking_lock:
            self.run_worker(unlock(self, holder))

    def action_edit(self) -> None:
        stage = self.workflow.stage
        if isinstance(stage, stages.Failed) and (place := first_place(stage.diagnostics)):
            edit(self, place, LONE)

    def action_answer(self) -> None:
        if (root := self._unanswered(self.workflow.stage)) is None:
            return
        variables = GivenVariables(self.session.roots[root])

        def answered(given: Mapping[str, str] | None) -> None:
            if given:
                variables.set_answers({**variables.answers, **given})
                self.session.planner.plan(only=[root])

        self._asking = VariablesDialog(list(variables.asked.values()), variables.answers, root)
        self.app.push_screen(self._asking, answered)

    def action_mode(self) -> None:
        def chosen(mode: PlanMode | None) -> None:
            if mode is not None:
                self.session.planner.switch_mode(mode)

        options = [
            ((Span(f"{mode.value:<14}"), Span(text, Role.MUTED)), mode)
            for mode, text in _MODES.items()
        ]
        current = list(_MODES).index(self.session.planner.choices.mode)
        self.app.push_screen(Picker("Plan in another mode", options, current), chosen)

    def action_replace_other(self) -> None:
        def chosen(address: InstanceAddress | None) -> None:
            if address is not None:
                planner.choose({root: planner.choices[root].toggling_replacement([address])})

        stage, planner, root = self.workflow.stage, self.session.planner, self.session.root.name
        if not isinstance(stage, stages.Reviewing) or root not in stage.review.roots:
            return
        review, marked = stage.review.roots[root], set(planner.choices[root].options.replace)
        options: list[tuple[Line, InstanceAddress]] = []
        for change in filter(is_replaceable, review.plan.changes):
            address = change.address.instance
            mark = Span("± " if address in marked else "  ", Role.REPLACE)
            options.append(((mark, Span(review.name(change.address))), address))
        if options:
            self.app.push_screen(
                Picker(f"Mark for replacement{' in ' * bool(root)}{root}", options), chosen
            )
        else:
            self.say("Nothing exists yet that could be replaced.")

    def _refreshed(self) -> str:
        """Counts a lone root's objects, or else the roots."""
        workflow, roots = self.workflow, self.session.roots
        if roots.are_many:
            names = [n for n in roots.needs if n not in self.session.planner.choices.finished]
            ended = sum(workflow.progress_of(name).result is not None for name in names)
            return f"{ended:,}/{len(names):,} roots"
        walk = workflow.progress.walk
        return f"{walk.finished:,}/{walk.counts.total():,}" if walk else ""

    def _unanswered(self, stage: stages.Stage) -> str | None:
        """Names the root to ask for: one that lacks values, or that failed with those given."""
        if isinstance(stage, stages.Reviewing):
            failed = [name for name, own in stage.review.going.items() if own.plan.errored]
            names = [*stage.failures(api.MissingVariables), self.session.root.name, *failed]
            return next((n for n in names if n in failed and self.session.roots[n].asked), None)
        is_stuck = isinstance(stage, stages.Asking | stages.Failed)
        return LONE if is_stuck and self.session.roots.here.asked else None

    def _follow_missing_values(self, stage: stages.Stage) -> None:
        """A save may give values while they are asked for. The same question is not put twice."""
        if isinstance(stage, stages.Refreshing):
            return
        if isinstance(stage, stages.Asking):
            missing = stage.missing
        elif isinstance(stage, stages.Reviewing):
            lacking = list(stage.failures(api.MissingVariables).items())[:1]
            missing = tuple(f"{root}:{v.name}" for root, each in lacking for v in each.variables)
        else:
            return
        if missing == self._missing:
            return
        self._missing = missing
        if self._asking is not None:
            self._asking.finish(None)
        if missing:
            self.action_answer()

    def _confirm(self, review: RepositoryReview) -> None:
        # During a refresh the user may have moved on, and their next key is not an answer.
        if not self.display or not self.screen.is_active or isinstance(self.screen.focused, Input):
            return
        dialog = Approval(review)
        self.app.push_screen(
            dialog, lambda yes: self.session.applier.apply(review) if yes else None
        )

    def _view_for(self, stage: stages.Stage) -> Pane:
        if isinstance(stage, stages.Planning | stages.Applying | stages.Applied):
            return self._monitor
        if isinstance(stage, stages.Initialising) and self.session.roots.are_many:
            return self._monitor
        if isinstance(stage, stages.Reviewing) and not stage.is_blank:
            return self._review
        return self._notice
