"""Proves edits by planning each root without them and with them, against one refresh."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.diagnostics import Diagnostic, DiagnosticError, Severity
from iac_core.operations.errors import MissingVariables
from iac_core.operations.refactor.scope import RefactorScope
from iac_core.operations.requests import PlanRequest
from iac_core.operations.roots.plan import plan_roots
from iac_core.operations.roots_request import RootsPlanRequest
from iac_core.planning.upstream import is_remote_state
from iac_core.plans.model import Action, Change, Plan, PlanOptions
from iac_core.plans.roots import RepositoryPlan, RootEnding
from iac_core.refactoring.source.editor import FileEdit, readable
from iac_core.repository.globs import matches
from iac_core.runtime.settings import Settings
from iac_core.stamps import utc_now
from iac_core.state.model import State
from iac_core.values.model import Value, same

_MOST_LISTED = 10
_GENERATED = "(generated).tf"
"""An import that has no block yet gets one in memory, as it does in the app."""

Readdress = Callable[[InstanceAddress], InstanceAddress]


class Prover:
    """If `only` has patterns, the other roots that match none of them are left unproved."""

    def __init__(self, scope: RefactorScope, only: Sequence[str] = ()) -> None:
        self._scope = scope
        self._only = only
        options = PlanOptions(allow_deferral=True)
        self._request = PlanRequest(options, _GENERATED, reuse_refresh=True, timestamp=utc_now())
        self._considered: set[str] = set()
        self.before: dict[str, Plan] = {}

    async def include(self, names: Collection[str], *, required: bool = False) -> None:
        """Plans these roots as they are. Raises unless each can be planned, or has no objects."""
        scope, new = self._scope, [name for name in names if name not in self._considered]
        self._considered.update(new)
        needed = {*(new if required else ()), *([scope.own.name] if scope.own else ())}
        if self._only:
            chosen = [n for n in new if n in needed or any(matches(p, n) for p in self._only)]
            self._note_unproved("as -root asks", [n for n in new if n not in chosen])
            new = chosen
        while new:
            planned = await self._plan(dict.fromkeys((*self.before, *new), self._request))
            own = planned.roots.get(scope.own.name) if scope.own else None
            if own and isinstance(own.failure, MissingVariables):
                raise own.failure
            failed = [n for n, root in planned.roots.items() if root.ending is RootEnding.FAILED]
            empty = [name for name in failed if name not in needed and self._has_no_state(name)]
            if not empty:
                self.before = _plans(planned, "as it is now", may_skip=not required)
                return
            self._note_unproved("with no state, and no plan that succeeds", empty)
            new = [name for name in new if name not in empty]

    def _note_unproved(self, why: str, names: Sequence[str]) -> None:
        if names:
            self._scope.notes.append(f"Not checked, {why}: {', '.join(names)}.")

    def _has_no_state(self, name: str) -> bool:
        root = self._scope.repository.roots[name]
        file = root.identity.file if root.identity else None
        others = (root.folder / "terraform.tfstate.d").exists()
        return (
            name not in self.before and bool(file) and not Path(file or "").exists() and not others
        )

    async def after(
        self,
        files: Sequence[FileEdit],
        states: Mapping[str, State] = {},
        settings: Callable[[str], Settings] | None = None,
        only: str | None = None,
    ) -> dict[str, Plan]:
        requests = {
            name: replace(self._request, overlay=self._overlay(name, files), state=states.get(name))
            for name in self.before
            if only in (None, name)
        }
        return _plans(await self._plan(requests, settings), "with the edits", may_skip=False)

    async def _plan(
        self, requests: Mapping[str, PlanRequest], settings: Callable[[str], Settings] | None = None
    ) -> RepositoryPlan:
        ordered = {
            name: requests[name] for name in self._scope.repository.roots if name in requests
        }
        return await plan_roots(
            self._scope.context(settings), RootsPlanRequest(ordered), for_review=False
        )

    def _overlay(self, name: str, files: Sequence[FileEdit]) -> dict[str, str]:
        """Gives each file under every name by which this root could read it."""
        root, snapshot = self._scope.repository.roots[name], self.before[name].snapshot
        assert snapshot is not None
        texts = {edit.path: _as_read(edit) for edit in files}
        names = [*snapshot.files, *self._scope.variable_files(name)]
        new = [edit.path.name for edit in files if edit.before is None]
        names += [posixpath.join(at, each) for at in set(snapshot.folders.values()) for each in new]
        real = {posixpath.normpath(each): (root.folder / each).resolve() for each in names}
        return {each: texts[path] for each, path in real.items() if path in texts}


def _as_read(edit: FileEdit) -> str:
    if edit.after is None:
        return "{}" if edit.path.suffix == ".json" else ""
    return readable(edit.after)


def _plans(planned: RepositoryPlan, how: str, *, may_skip: bool) -> dict[str, Plan]:
    failed = [n for n, root in planned.roots.items() if root.ending is RootEnding.FAILED]
    failed = failed or [name for name in planned.roots if name not in planned.plans]
    if not failed:
        return planned.plans
    detail = f"{', '.join(failed)} cannot be planned {how}, so nothing was written."
    if may_skip and len(planned.roots) > 1:
        detail += " To check only some of the other roots, name those with -root."
    causes = (each for name in failed for each in planned.diagnostics(name) if each.is_error)
    raise DiagnosticError(*causes, Diagnostic(Severity.ERROR, "Cannot check the edits", detail))


def changes_of(plan: Plan, readdress: Readdress = lambda at: at) -> dict[ObjectAddress, Change]:
    """Includes what waits for a later round. How another state is read makes no difference."""
    changes = (*(each for block in plan.deferred for each in block.changes), *plan.changes)
    return {
        ObjectAddress(readdress(each.address.instance), each.address.deposed): each
        for each in changes
        if not is_remote_state(each.address.instance)
    }


def is_alike(before: Change | None, after: Change | None) -> bool:
    if before is None or after is None:
        return before is after
    return (
        (before.action, before.importing) == (after.action, after.importing)
        and same(before.before, after.before)
        and same(before.after, after.after)
    )


def mismatches(
    before: Mapping[ObjectAddress, Change], after: Mapping[ObjectAddress, Change]
) -> Iterator[str]:
    for address in {**before, **after}:
        old, new = before.get(address), after.get(address)
        if not is_alike(old, new):
            was, now = (each.action.value if each else "nothing" for each in (old, new))
            how = f"{now} with other values" if was == now else f"{now}, in place of {was}"
            yield f"{address}: {how.replace('no-op', 'no change')}"


def output_mismatches(before: Plan, after: Plan, renamed: Mapping[str, str] = {}) -> Iterator[str]:
    def values(plan: Plan, names: Mapping[str, str]) -> dict[str, Value]:
        kept = (each for each in plan.outputs if each.action is not Action.DELETE)
        return {names.get(each.name, each.name): each.after for each in kept}

    old, new = values(before, renamed), values(after, {})
    for name in {**old, **new}:
        if name not in old or name not in new or not same(old[name], new[name]):
            yield f"output.{name}: another value"


def managed(changes: Mapping[ObjectAddress, Change]) -> dict[ObjectAddress, Change]:
    return {at: each for at, each in changes.items() if at.instance.resource.mode is Mode.MANAGED}


def refuse_mismatches(found: Mapping[str, Sequence[str]], remedy: str = "") -> None:
    lines = [f"{root}: {each}" for root, all_found in found.items() for each in all_found]
    if lines:
        more = [f"and {len(lines) - _MOST_LISTED} more"] * (len(lines) > _MOST_LISTED)
        listing = "".join(f"\n  {line}" for line in (*lines[:_MOST_LISTED], *more))
        detail = f"The edits would change what is planned, so nothing was written.{remedy}{listing}"
        raise DiagnosticError(Diagnostic(Severity.ERROR, "The plan would differ", detail))
