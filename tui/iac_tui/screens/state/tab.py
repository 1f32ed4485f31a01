"""The State tab, with the commands that change the state."""

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError
from iac_core.state.model import State
from iac_tui.present.state_tree import StateTree
from iac_tui.runs.state_edits import StateEdit, carry_out, forgetting, tainting
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.dialogs.state_edits import Destination, edit_question
from iac_tui.screens.state.browser import StateBrowser
from iac_tui.widgets.commands import bindings


class StateTab(StateBrowser):
    BINDINGS = bindings("move", "forget", "taint")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in ("move", "forget", "taint"):
            return super().check_action(action, parameters)
        session, entry = self.session, self.entries.row
        if not (session.launch.may_apply and session.may_plan and entry and entry.target):
            return False
        managed = entry.address is not None and entry.address.instance.resource.mode is Mode.MANAGED
        return managed or action != "taint"

    def action_move(self) -> None:
        tree, entry = self.entries.state, self.entries.row
        if tree and entry and entry.target:
            dialog = Destination(tree, entry.target)
            self.app.push_screen(dialog, lambda edit: self._confirm(tree, edit) if edit else None)

    def action_forget(self) -> None:
        tree, entry = self.entries.state, self.entries.row
        if tree and entry and entry.target:
            self._confirm(tree, forgetting(tree.state, entry.target))

    def action_taint(self) -> None:
        tree, entry = self.entries.state, self.entries.row
        if tree and entry and entry.address:
            self._confirm(tree, tainting(tree.state, entry.address.instance))

    def _confirm(self, tree: StateTree, edit: StateEdit) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self.run_worker(self._carry_out(tree.state, edit))

        self.app.push_screen(edit_question(edit, tree), answered)

    async def _carry_out(self, shown: State, edit: StateEdit) -> None:
        try:
            await self.session.engine.run(lambda project: carry_out(project, shown, edit))
        except DiagnosticError as error:
            self.app.push_screen(Refusal(f"{edit.verb} FAILED", error.diagnostics))
            self.read_again()
        else:
            self.say(f"{edit.done}. The state before is backed up.")
            self.read_again()
            self.session.plan(reuse_refresh=True)
