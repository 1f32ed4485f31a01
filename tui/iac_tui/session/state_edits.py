"""Changes to a state by hand. Each is tried on a copy first, so that it can be shown."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from iac_core.addresses.resources import InstanceAddress, ObjectAddress, Target
from iac_core.diagnostics import error
from iac_core.state import editing
from iac_core.state.model import State
from iac_tui.present.state_tree import StateTree
from iac_tui.present.text.lines import counted

if TYPE_CHECKING:
    from iac_core.engine.project import Project


class StateEdit(Struct, frozen=True):
    verb: str
    subject: str
    change: Callable[[State], object]
    effect: str
    names: tuple[str, ...]
    """What it touches. Not masked."""
    done: str


async def read_state(project: Project) -> StateTree:
    state = await project.state()
    return StateTree(state, await project.state_values(state), project.secrets, project.workspace)


async def carry_out(project: Project, shown: State, edit: StateEdit) -> None:
    def change(state: State) -> None:
        if state.lineage != shown.lineage or state.objects != shown.objects:
            detail = "It is no longer the one on the screen, so nothing was done. Look again."
            raise error("The state has changed", detail)
        edit.change(state)

    await project.edit_state(f"state-{edit.verb.lower()}", change)


def forgetting(state: State, target: Target) -> StateEdit:
    names = tuple(map(str, editing.remove(state.copy(), [target])))
    subject = counted(len(names), "object")
    effect = "Nothing is destroyed. What the configuration still has, the next apply creates anew."
    return StateEdit(
        "Forget", subject, lambda s: editing.remove(s, [target]), effect, names, f"Forgot {subject}"
    )


def moving(state: State, source: Target, destination: Target) -> StateEdit:
    """Raises `DiagnosticError` for a move that cannot be made."""
    moves = editing.move(state.copy(), source, destination)
    return StateEdit(
        "Move",
        "this",
        lambda s: editing.move(s, source, destination),
        "Only the address changes. Unless the configuration has the new one, a plan destroys it.",
        tuple(f"{old} → {new}" for old, new in moves),
        f"Moved {source} to {destination}",
    )


def tainting(state: State, address: InstanceAddress) -> StateEdit:
    """Takes the mark off, if it is there."""
    taint = not state.objects[ObjectAddress(address)].tainted
    verb = "Taint" if taint else "Untaint"
    return StateEdit(
        verb,
        "1 object",
        lambda s: editing.set_tainted(s, address, taint),
        "The next apply replaces it." if taint else "It is no longer replaced for being tainted.",
        (str(address),),
        f"{verb}ed {address}",
    )
