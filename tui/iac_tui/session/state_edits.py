"""Each edit of a state by hand is tried on a copy first, so that it can be shown."""

from __future__ import annotations

import asyncio

from msgspec import Struct

from iac_core import api
from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress, Target
from iac_core.state.model import State
from iac_tui.present.state_tree import StateTree
from iac_tui.present.text.lines import counted
from iac_tui.session.open_root import OpenRoot


class ProposedEdit(Struct, frozen=True):
    verb: str
    subject: str
    edit: api.StateEdit[object]
    effect: str
    names: tuple[str, ...]
    """The edit touches these addresses, which are not masked."""
    done: str


async def read_state(root: OpenRoot) -> StateTree:
    state = await root.follow(root.api.state.read())
    values = await root.api.state.values(state)
    name = await root.api.state.protected_name()
    return await asyncio.to_thread(StateTree, state, values, root.mask, root.workspace, name)


def forgetting(state: State, target: Target) -> ProposedEdit:
    edit = api.Remove((target,))
    forgotten = edit.apply_to(state.copy())
    names = tuple(map(str, forgotten))
    subject = counted(len(names), "object")
    is_managed = any(each.resource.mode is Mode.MANAGED for each in forgotten)
    then = "the next apply creates a new one" if is_managed else "the next plan reads it again"
    effect = f"Nothing is destroyed. If the configuration still declares it, {then}."
    return ProposedEdit("Forget", subject, edit, effect, names, f"Forgot {subject}")


def moving(state: State, source: Target, destination: Target) -> ProposedEdit:
    """Raises `DiagnosticError` for a move that cannot be made."""
    edit = api.Move(source, destination)
    moves = edit.apply_to(state.copy())
    return ProposedEdit(
        "Move",
        "this",
        edit,
        "Only the address changes. Unless the configuration has the new one, a plan destroys it.",
        tuple(f"{old} → {new}" for old, new in moves),
        f"Moved {source} to {destination}",
    )


def tainting(state: State, address: InstanceAddress) -> ProposedEdit:
    """Taints the object, or untaints it if it is tainted already."""
    taint = not state.objects[ObjectAddress(address)].tainted
    verb = "Taint" if taint else "Untaint"
    return ProposedEdit(
        verb,
        "1 object",
        api.SetTainted(address, taint),
        "The next apply replaces it."
        if taint
        else "It is no longer tainted, so the next apply keeps it.",
        (str(address),),
        f"{verb}ed {address}",
    )
