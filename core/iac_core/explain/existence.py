"""Explains why an object is created, destroyed, moved or imported, whatever its attributes."""

from iac_core.addresses.resources import ConfigAddress, Key, Mode, ModuleAddress, path_prefix
from iac_core.diagnostics import Range
from iac_core.explain.arguments import ArgumentCauses
from iac_core.explain.baseline import Baseline
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex, subject_in
from iac_core.explain.findings import NOTHING, FoundLeads, ending
from iac_core.explain.likeliest_cause import words_of
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.routes import ObjectPart, ValuePart
from iac_core.explain.search import Steps
from iac_core.plans.model import Action, Change, Plan, PlanMode, Reason
from iac_core.plans.value_keys import MEMBERSHIP
from iac_core.refactoring.removed_blocks import removal_for

_SAID_OF_REASON = {
    Reason.TAINTED: (CauseKind.EARLIER_RUN, "is tainted: it failed part-way, or was marked so"),
    Reason.REQUESTED: (CauseKind.REQUEST, "was marked for replacement"),
    Reason.IN_CHECK: (CauseKind.EDIT, "is in a check, which reads it again at apply"),
}
_NEW, _UNWANTED = "is a new instance", "is no longer in the configuration"


class Existence:
    def __init__(
        self,
        plan: Plan,
        before_after: BeforeAfter,
        definitions: DefinitionIndex,
        baseline: Baseline,
        arguments: ArgumentCauses,
    ) -> None:
        self._plan = plan
        self._before_after = before_after
        self._definitions = definitions
        self._baseline = baseline
        self._arguments = arguments
        self._configuration = before_after.now.graph.configuration
        self._imports = {
            ConfigAddress(tuple(name for name, _ in each.modules), each.resource): each.range
            for each in self._configuration.root.module.imports
        }
        self._gone = {drift.address for drift in plan.drift if drift.action is Action.DELETE}
        stored = plan.prior_state.objects if plan.prior_state else ()
        imported = {change.address for change in plan.changes if change.importing}
        existing = [
            address.instance
            for address in (*stored, *self._gone)
            if address.instance.resource.mode is Mode.MANAGED and address not in imported
        ]
        self._old_blocks = {(address.module, address.resource) for address in existing}
        self._old_modules = {module for address in existing for module in _lineage(address.module)}
        self._old_paths = {module.path for module in self._old_modules}

    def reason(self, change: Change) -> Steps:
        if change.reason in _SAID_OF_REASON:
            return _end(change, *_SAID_OF_REASON[change.reason])
        if change.action is Action.CREATE:
            return (yield from self._created(change))
        if change.action in (Action.DELETE, Action.FORGET):
            return (yield from self._removed(change))
        return NOTHING

    def arrival(self, change: Change) -> FoundLeads:
        """Explains how an object that exists has come to this address."""
        block, source = change.address.instance.config, change.moved_from
        if change.importing:
            place = self._imports.get(block)
            return _end(change, CauseKind.EDIT, "has an import block", str(block), place)
        if source is None:
            return NOTHING
        moved = "has new keys" if source.config == block else f"was moved from {source.config}"
        return _end(change, CauseKind.EDIT, moved, str(block))

    def _created(self, change: Change) -> Steps:
        instance, known = change.address.instance, self._baseline.knows
        if change.address in self._gone:
            return _end(change, CauseKind.DRIFT, "was deleted outside")
        if not self._old_blocks and not self._baseline.exists:
            return _end(change, CauseKind.UNAPPLIED, "is empty", "the state")
        for module in _lineage(instance.module)[1:]:
            if module in self._old_modules:
                continue
            (name, key), parent = module.steps[-1], module.parent
            if not known(path_prefix(module.path)) and module.path not in self._old_paths:
                return self._new(change, parent, f"module.{name}")
            if (found := (yield from self._repeated(change, parent, f"module.{name}", key))).leads:
                return found
        if self._baseline.exists and not known(str(instance.config)):
            return self._new(change, instance.module, str(instance.resource))
        found = yield from self._repeated(
            change, instance.module, str(instance.resource), instance.key
        )
        was_there = (
            self._baseline.exists or (instance.module, instance.resource) in self._old_blocks
        )
        if found.leads and was_there:
            return found
        return self._new(change, instance.module, str(instance.resource))

    def _new(self, change: Change, module: ModuleAddress, block: str) -> FoundLeads:
        """Explains a new instance. With no record, its block may be old but empty or forgotten."""
        subject = subject_in(self._configuration.modules[module.path], block)
        label = path_prefix(module.path) + block
        is_new = not (self._baseline.knows(label) or self._baseline.knows(f"{label}."))
        if self._baseline.exists and is_new:
            return _end(change, CauseKind.EDIT, "is new", subject)
        return _end(change, CauseKind.UNAPPLIED, "is missing from the state", subject)

    def _removed(self, change: Change) -> Steps:
        instance, configuration = change.address.instance, self._configuration
        if self._plan.options.mode is PlanMode.DESTROY:
            return _end(change, CauseKind.REQUEST, "was asked for", "a destroy")
        if change.address.deposed:
            return _end(change, CauseKind.EARLIER_RUN, "is left over from a replacement")
        if removal := removal_for(configuration, instance):
            block, path = removal
            subject = f"{path_prefix(path)}{block.target}"
            return _end(change, CauseKind.EDIT, "has a removed block", subject, block.range)
        module, name, key = instance.module, str(instance.resource), instance.key
        for outer in _lineage(module)[1:]:
            if outer not in self._before_after.now.scope_at:
                module, name, key = outer.parent, f"module.{outer.steps[-1][0]}", outer.steps[-1][1]
                declared = outer.path in configuration.modules
                break
        else:
            declared = configuration.resource(instance.config) is not None
        subject = subject_in(configuration.modules[module.path], name)
        if not declared:
            return _end(change, CauseKind.EDIT, "was removed", subject)
        found = yield from self._repeated(change, module, name, key)
        if found.leads and change.reason is not Reason.WRONG_REPETITION:
            return found
        return _end(change, CauseKind.EDIT, "no longer has such an instance", subject)

    def _repeated(self, change: Change, module: ModuleAddress, block: str, key: Key) -> Steps:
        """Finds what changed in the `count` or `for_each` that gives, or gave, an instance."""
        definition = self._definitions.repetition(module.path, block)
        spot = self._before_after.module(module)
        if definition is None or spot is None:
            return NOTHING
        source = ValuePart(definition, spot, (key, MEMBERSHIP[-1]) if isinstance(key, str) else ())
        words = words_of(key if isinstance(key, str) else None)
        label = module.prefix + definition.name
        found = yield from self._arguments.causes(source, label, "", words, False)
        note = _NEW if change.action is Action.CREATE else _UNWANTED
        return found.after(str(change.address), change.range, note)


def _lineage(module: ModuleAddress) -> list[ModuleAddress]:
    """Returns the modules from the root down to this one."""
    return [ModuleAddress(module.steps[:depth]) for depth in range(len(module.steps) + 1)]


def _end(
    change: Change, kind: CauseKind, happening: str, subject: str = "", range: Range | None = None
) -> FoundLeads:
    cause = Cause(kind, subject or str(change.address), happening)
    about = ObjectPart(change.address, ())
    return ending(cause, str(change.address), range or change.range, about=about)
