"""These flows ask what to refactor, offer the proved edits, and plan again."""

from collections.abc import Callable, Sequence
from functools import partial

from iac_core.addresses.resources import InstanceAddress
from iac_core.api import Candidates, Refactoring
from iac_core.diagnostics import DiagnosticError
from iac_tui.present.plan.repository_review import LONE
from iac_tui.present.text.lines import Span, counted
from iac_tui.screens.dialogs.picker import Picker
from iac_tui.screens.dialogs.refactoring import NameDialog, Propose, RefactoringDialog
from iac_tui.screens.dialogs.refusal import Refusal
from iac_tui.screens.pane import Pane
from iac_tui.session.open_root import OpenRoot

_ELSEWHERE = "Another directory…"


async def rename(pane: Pane, at: str) -> None:
    root = pane.session.root
    found = await _candidates(pane, root)
    old = found and await _choose(pane, f"{root.titled('Rename what')}?", found.renamable, at)
    dialog = NameDialog(f"Rename {old} to", "A new name")
    if old and (new := await pane.app.push_screen_wait(dialog)):
        await _offer(pane, root, "Rename", partial(root.api.refactor.rename, old, new))


async def move_to_root(pane: Pane, at: str) -> None:
    root = pane.session.root
    found = await _candidates(pane, root)
    address = found and await _choose(
        pane, f"{root.titled('Move what')} to another root?", found.movable, at
    )
    if not found or not address:
        return
    title, to = f"Move {address} to", _ELSEWHERE
    if found.roots:
        to = await _choose(pane, title, [*found.roots, _ELSEWHERE])
    if to == _ELSEWHERE:
        dialog = NameDialog(title, "A root's directory, such as ../network")
        typed = await pane.app.push_screen_wait(dialog)
        to = typed or ""
    if to:
        await _offer(pane, root, "Move", partial(root.api.refactor.move, address, to))


async def write_moved(pane: Pane, root: OpenRoot) -> None:
    await _offer(pane, root, "Moved blocks", root.api.refactor.moved)


async def keep_drift(pane: Pane, address: InstanceAddress) -> None:
    root = pane.session.root
    keep = partial(root.api.refactor.keep_drift, str(address))
    await _offer(pane, root, "Keep drift", keep, ignoring=partial(keep, ignore=True))


async def undo(pane: Pane) -> None:
    """Asks first only about an earlier session's refactoring, or one that changes states."""
    done = pane.session.refactored
    root = pane.session.roots[done[-1]] if done else pane.session.root
    await _offer(
        pane,
        root,
        "Undo",
        root.api.refactor.undo,
        is_agreed=lambda undoing: bool(done) and not undoing.transfer,
    )


async def _candidates(pane: Pane, root: OpenRoot) -> Candidates | None:
    try:
        return await root.api.refactor.candidates()
    except DiagnosticError as error:
        pane.app.push_screen(Refusal("Cannot refactor", error.diagnostics))
        return None


async def _choose(pane: Pane, title: str, names: Sequence[str], at: str = "") -> str:
    """Starts on the name that is `at`, or else on the innermost module call that holds it."""
    if not names:
        pane.say("This root has no block that this applies to.", warning=True)
        return ""
    holding = (n for n, name in enumerate(names) if f"{at}.".startswith(f"{name}."))
    current = max(holding, key=lambda n: len(names[n]), default=0)
    options = [((Span(name),), name) for name in names]
    return await pane.app.push_screen_wait(Picker(title, options, current)) or ""


async def _offer(
    pane: Pane,
    root: OpenRoot,
    title: str,
    propose: Propose,
    *,
    ignoring: Propose | None = None,
    is_agreed: Callable[[Refactoring], bool] = lambda _: False,
) -> None:
    dialog = RefactoringDialog(
        root.titled(title),
        root,
        propose,
        may_change_states=pane.session.launch.may_apply,
        ignoring=ignoring,
        is_agreed=is_agreed,
    )
    if written := await pane.app.push_screen_wait(dialog):
        _follow(pane, root, written)
    # Even after a discard, the engine has last read files that were only tried.
    pane.session.planner.plan(reuse_refresh=True, only=None if written else [root.name])


def _follow(pane: Pane, root: OpenRoot, written: Refactoring) -> None:
    session = pane.session
    after = root.api.refactor.settings_after(written)
    root.api = root.api.with_variables(flags=after.variables, answers=after.answers)
    _drop_choices(pane, written)
    if written.is_undo:
        del session.refactored[-1:]
        pane.say(written.title)
    else:
        session.refactored.append(root.name)
        pane.say(
            f"Wrote {counted(len(written.files), 'file')}. {pane.keys.first('undo')} undoes it."
        )


def _drop_choices(pane: Pane, written: Refactoring) -> None:
    """A hold or a mark on an address that is gone would fail the next plan, or do nothing."""
    choices, dropped = pane.session.planner.choices, 0
    for proof in written.proofs:
        name = proof.root if pane.session.roots.are_many else LONE
        gone = {c.address for c in proof.before.changes} - {c.address for c in proof.after.changes}
        held = [change for at, change in choices[name].holds.items() if at in gone]
        marked = {at.instance for at in gone}.intersection(choices[name].options.replace)
        if held or marked:
            choices[name] = choices[name].releasing(held).toggling_replacement(marked)
            dropped += len(held) + len(marked)
    if dropped:
        said = "no longer held back or marked, since the address has changed"
        pane.say(f"{counted(dropped, 'object')} {said}.", warning=True)
