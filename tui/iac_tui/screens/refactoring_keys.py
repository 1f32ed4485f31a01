"""These keys start a refactoring, in the tabs that list a root's objects."""

from iac_core.addresses.resources import InstanceAddress
from iac_tui.screens.pane import Pane
from iac_tui.widgets.commands import bindings


class RefactoringKeys(Pane):
    BINDINGS = bindings("rename_any", "move_to_root", "keep_drift", "undo")

    def address(self) -> str:
        """Gives the block, module call or output under the cursor, without keys, or nothing."""
        return ""

    def drifted(self) -> InstanceAddress | None:
        """Gives the object under the cursor, if it has been changed outside."""
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        ready = self.workflow.may_plan and not self.workflow.busy
        match action:
            case "rename_any" | "undo":
                return ready
            case "move_to_root":
                return ready and self.session.launch.may_apply
            case "keep_drift":
                return ready and self.drifted() is not None
        return True

    def action_rename_any(self) -> None:
        from iac_tui.screens.refactoring import rename

        self.run_worker(rename(self, self.address()), group="refactoring", exclusive=True)

    def action_move_to_root(self) -> None:
        from iac_tui.screens.refactoring import move_to_root

        self.run_worker(move_to_root(self, self.address()), group="refactoring", exclusive=True)

    def action_keep_drift(self) -> None:
        from iac_tui.screens.refactoring import keep_drift

        if address := self.drifted():
            self.run_worker(keep_drift(self, address))

    def action_undo(self) -> None:
        from iac_tui.screens.refactoring import undo

        self.run_worker(undo(self))
