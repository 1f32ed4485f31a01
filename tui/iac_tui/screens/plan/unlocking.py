"""The user can release a lock that a dead run left behind."""

from iac_core.api import LockInfo
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.text.lines import Line, Role, Span, text_lines
from iac_tui.screens.dialogs.confirmation import Confirmation
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.pane import Pane

_ADVICE = "Make sure that it is no longer running: two runs at once may damage the state."


async def unlock(pane: Pane, holder: LockInfo) -> None:
    """Only the lock that was shown is released, never one that has been taken since."""
    root = pane.session.roots[pane.workflow.locked_root]
    title = f"Release the lock{' of ' * bool(root.name)}{root.name}?"
    dialog = Confirmation(title, _lines(holder), "unlock", "This cannot be undone.")
    if not await pane.app.push_screen_wait(dialog):
        return
    try:
        await root.api.state.force_unlock(holder.id)
    except DiagnosticError as error:
        pane.app.push_screen(Refusal("The state was not unlocked", error.diagnostics))
    else:
        pane.say("The state is unlocked.")
    pane.session.planner.plan()


def _lines(holder: LockInfo) -> list[Line]:
    facts = {"Who": holder.who, "Operation": holder.operation, "Since": holder.created}
    return [
        *((Span(f"{name:<11}", Role.MUTED), Span(fact)) for name, fact in facts.items()),
        (),
        *text_lines(_ADVICE),
    ]
