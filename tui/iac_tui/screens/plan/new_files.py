"""These flows offer a new file of imports, and write it if the user accepts it."""

from msgspec.structs import replace

from iac_core.api import write_new
from iac_core.diagnostics import DiagnosticError
from iac_tui.screens.dialogs.discovering import DiscoverDialog
from iac_tui.screens.dialogs.drafting import DraftDialog
from iac_tui.screens.dialogs.importing import ImportDialog
from iac_tui.screens.pane import Pane
from iac_tui.session.discovery import Discovery
from iac_tui.session.drafts import Draft, draft_generated
from iac_tui.session.names import free_name
from iac_tui.session.open_root import OpenRoot
from iac_tui.session.variables import GivenVariables


async def import_object(pane: Pane, root: OpenRoot) -> None:
    dialog = ImportDialog(root, pane.session.planner.choices[root.name])
    if draft := await pane.app.push_screen_wait(dialog):
        await _offer(pane, root, draft)
    _plan_again(pane, root)


async def discover_objects(pane: Pane, root: OpenRoot) -> None:
    """Discarding a draft goes back to the objects, with the same ones picked."""
    discovery = Discovery(root.api, pane.session.planner.choices[root.name])
    try:
        while drafted := await pane.app.push_screen_wait(DiscoverDialog(root, discovery)):
            if await _offer(pane, root, *drafted):
                break
    finally:
        discovery.stop()
    _plan_again(pane, root)


async def edit_generated(pane: Pane, root: OpenRoot) -> None:
    """Generated configuration has no file to open in an editor until it is accepted."""
    try:
        draft = await draft_generated(root.api, pane.session.planner.choices[root.name])
    except DiagnosticError:
        pane.say("There is no generated configuration to edit now.", warning=True)
    else:
        await _offer(pane, root, draft)
    _plan_again(pane, root)


async def _offer(pane: Pane, root: OpenRoot, offered: Draft, problem: str = "") -> bool:
    """Tells whether the draft was accepted. If its file cannot be written, it is offered again."""
    choices, variables = pane.session.planner.choices, GivenVariables(root)
    while draft := await pane.app.push_screen_wait(
        DraftDialog(root, choices[root.name], offered, problem)
    ):
        if not (problem := draft.text and _write(pane, root, draft.file, draft.text)):
            # Later plans need these secrets, and no file may hold them.
            variables.set_answers({**draft.answers, **variables.answers})
            choices[root.name] = choices[root.name].with_overlay(draft.overlay)
            return True
        offered = replace(draft, file=free_name(root.settings.folder, "imported", ".tf"))
    return False


def _write(pane: Pane, root: OpenRoot, file: str, text: str) -> str:
    """Says what went wrong, if anything did."""
    try:
        write_new(root.settings.folder, file, text)
    except DiagnosticError as error:
        return error.diagnostics[0].detail
    pane.say(f"Wrote {file}")
    return ""


def _plan_again(pane: Pane, root: OpenRoot) -> None:
    """Plans even after a discard, since the engine has last read files that were only tried."""
    pane.session.planner.plan(reuse_refresh=True, only=[root.name])
