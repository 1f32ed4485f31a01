"""Why an object is created, destroyed, moved or imported, whatever its attributes."""

from collections.abc import Callable, Iterator

from iac_core.addresses.resources import ModuleAddress, path_prefix
from iac_core.config.blocks import Repetition
from iac_core.diagnostics import Range
from iac_core.explain.model import Cause, CauseKind, Trail
from iac_core.explain.tracing import Origin
from iac_core.explain.worlds import Worlds
from iac_core.lifecycle.removals import removal_for
from iac_core.plans.model import Action, Change, Plan, PlanMode, Reason
from iac_core.values.model import Null

_SAID_OF_REASON = {
    Reason.TAINTED: (CauseKind.EARLIER_RUN, "is tainted: it failed part-way, or was marked so"),
    Reason.REQUESTED: (CauseKind.REQUEST, "was marked for replacement"),
    Reason.IN_CHECK: (CauseKind.EDIT, "is in a check, which reads it again at apply"),
}


class Existence:
    def __init__(self, plan: Plan, worlds: Worlds, trace: Callable[[Origin], Trail | None]) -> None:
        self._plan = plan
        self._worlds = worlds
        self._trace = trace
        self._graph = worlds.now.graph
        self._gone = {drift.address for drift in plan.drift if drift.action is Action.DELETE}
        existing = [c.address.instance for c in plan.changes if not isinstance(c.before, Null)]
        self._old_blocks = {(address.module, address.resource) for address in existing}
        self._old_modules = {
            ModuleAddress(address.module.steps[:depth])
            for address in existing
            for depth in range(len(address.module.steps) + 1)
        }

    def trails(self, change: Change) -> Iterator[Trail]:
        address = change.address
        if change.reason in _SAID_OF_REASON:
            yield _end(change, *_SAID_OF_REASON[change.reason])
        if change.action is Action.CREATE:
            yield self._created(change)
        elif change.action in (Action.DELETE, Action.FORGET):
            yield self._removed(change)
        if change.importing:
            yield _end(change, CauseKind.EDIT, "has an import block", str(address.instance.config))
        if change.moved_from:
            moved = f"was moved from {change.moved_from.config}"
            if change.moved_from.config == address.instance.config:
                moved = "has new instance keys"
            yield _end(change, CauseKind.EDIT, moved, str(address.instance.config))

    def _created(self, change: Change) -> Trail:
        instance = change.address.instance
        if change.address in self._gone:
            return _end(change, CauseKind.DRIFT, "was deleted outside")
        if not self._old_modules:
            return _end(change, CauseKind.EDIT, "has not been applied yet", "The configuration")
        for depth in range(1, len(instance.module.steps) + 1):
            module = ModuleAddress(instance.module.steps[:depth])
            if module not in self._old_modules:
                if any(old.path == module.path for old in self._old_modules):
                    return self._module_instance(change, module, "is new")
                return _end(change, CauseKind.EDIT, "is new", path_prefix(module.path)[:-1])
        repetition = self._graph.resources[instance.config].block.repetition
        if repetition and (instance.module, instance.resource) in self._old_blocks:
            return self._repeated(
                change, str(instance.config), repetition, instance.module, "is new"
            )
        return _end(change, CauseKind.EDIT, "is new", str(instance.config))

    def _removed(self, change: Change) -> Trail:
        instance, configuration = change.address.instance, self._graph.configuration
        if self._plan.options.mode is PlanMode.DESTROY:
            return _end(change, CauseKind.REQUEST, "was asked for", "A destroy")
        if change.address.deposed:
            return _end(change, CauseKind.EARLIER_RUN, "is left over from a replacement")
        if removal := removal_for(configuration, instance):
            block, path = removal
            subject = f"{path_prefix(path)}{block.target}"
            return _end(change, CauseKind.EDIT, "has a removed block", subject, block.range)
        for depth in range(1, len(instance.module.steps) + 1):
            module = ModuleAddress(instance.module.steps[:depth])
            if module.path not in configuration.modules:
                return _end(change, CauseKind.EDIT, "was taken out", path_prefix(module.path)[:-1])
            if module not in self._worlds.now.scope_at:
                return self._module_instance(change, module, "is no longer wanted")
        node, name = self._graph.resources.get(instance.config), str(instance.config)
        if node and node.block.repetition and change.reason is not Reason.WRONG_REPETITION:
            repetition = node.block.repetition
            return self._repeated(change, name, repetition, instance.module, "is no longer wanted")
        return _end(change, CauseKind.EDIT, "has other keys now" if node else "was taken out", name)

    def _module_instance(self, change: Change, module: ModuleAddress, note: str) -> Trail:
        call, name = self._graph.configuration.modules[module.path].call, path_prefix(module.path)
        if call is None or call.repetition is None:
            return _end(change, CauseKind.EDIT, "has other keys now", name[:-1])
        return self._repeated(change, name[:-1], call.repetition, module.parent, note)

    def _repeated(
        self, change: Change, block: str, repetition: Repetition, module: ModuleAddress, note: str
    ) -> Trail:
        label, range = f"{repetition.kind} of {block}", repetition.expression.range
        spot = self._worlds.module(module)
        found = spot and self._trace(Origin(repetition.expression, spot))
        edit = Trail(label, range, Cause(CauseKind.EDIT, f"The {label}", "was edited"))
        trail = found.after(label, range) if found else edit
        return trail.after(str(change.address), change.range, note, change.address)


def _end(
    change: Change, kind: CauseKind, happening: str, subject: str = "", range: Range | None = None
) -> Trail:
    cause = Cause(kind, subject or str(change.address), happening)
    return Trail(str(change.address), range or change.range, cause, through=change.address)
