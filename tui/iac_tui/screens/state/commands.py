"""These commands act on the entry under the State tab's cursor."""

from collections.abc import Callable

from textual.widget import Widget

from iac_core.addresses.resources import Mode
from iac_core.diagnostics import DiagnosticError
from iac_core.state.model import State
from iac_tui.present.state_tree import StateTree
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.dialogs.state_edits import MoveDestination, edit_question
from iac_tui.screens.pane import Pane
from iac_tui.screens.state.entries import EntryList
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.session import Session
from iac_tui.session.state_edits import ProposedEdit, forgetting, tainting
from iac_tui.widgets.commands import bindings
from iac_tui.widgets.keys import Keys


class StateCommands(Pane):
    """Offers its commands wherever the focus is within the widget that it surrounds."""

    BINDINGS = bindings("copy_address", "move", "forget", "taint")

    def __init__(
        self,
        session: Session,
        keys: Keys,
        inside: Widget,
        entries: EntryList,
        read_again: Callable[[], None],
    ) -> None:
        super().__init__(session, keys, inside)
        self._entries = entries
        self._read_again = read_again

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry = self._entries.row
        if action == "copy_address":
            return entry is not None
        if not (
            self.session.launch.may_apply and self.workflow.may_plan and entry and entry.target
        ):
            return False
        managed = entry.address is not None and entry.address.instance.resource.mode is Mode.MANAGED
        return managed or action != "taint"

    def action_copy_address(self) -> None:
        if entry := self._entries.row:
            self.app.copy_to_clipboard(entry.name)
            self.say(f"Copied {entry.name}")

    def action_move(self) -> None:
        tree, entry = self._entries.state, self._entries.row
        if tree and entry and entry.target:
            dialog = MoveDestination(tree, entry.target)
            self.app.push_screen(dialog, lambda edit: self._confirm(tree, edit) if edit else None)

    def action_forget(self) -> None:
        tree, entry = self._entries.state, self._entries.row
        if tree and entry and entry.target:
            self._confirm(tree, forgetting(tree.state, entry.target))

    def action_taint(self) -> None:
        tree, entry = self._entries.state, self._entries.row
        if tree and entry and entry.address:
            self._confirm(tree, tainting(tree.state, entry.address.instance))

    def _confirm(self, tree: StateTree, edit: ProposedEdit) -> None:
        root = self.session.root

        def answered(yes: bool | None) -> None:
            if yes:
                self.run_worker(self._carry_out(root, tree.state, edit))

        self.app.push_screen(edit_question(edit, tree), answered)

    async def _carry_out(self, root: OpenRoot, shown: State, edit: ProposedEdit) -> None:
        try:
            await root.api.state.edit(edit.edit, expected=shown)
        except DiagnosticError as error:
            self.app.push_screen(Refusal(f"{edit.verb} FAILED", error.diagnostics))
            self._read_again()
        else:
            self.say(f"{edit.done}. The previous state is backed up.")
            self._read_again()
            self.session.planner.plan(reuse_refresh=True, only=[root.name])
