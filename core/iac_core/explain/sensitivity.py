"""Finds what makes a value sensitive."""

from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.findings import NOTHING, FoundLeads, ending
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.routes import Instances, ObjectPart, Routes, Target, ValuePart
from iac_core.explain.search import Steps, ask
from iac_core.hcl.nodes import Call
from iac_core.plans.value_keys import keys_text, part
from iac_core.values.model import SENSITIVE, Value, flags_of


def is_sensitive(value: Value | None) -> bool:
    return value is not None and bool(flags_of(value) & SENSITIVE)


class Sensitivity:
    def __init__(self, routes: Routes, before_after: BeforeAfter) -> None:
        self._routes = routes
        self._before_after = before_after

    def within(self, source: ValuePart, label: str, note: str = "") -> Steps:
        definition = source.definition
        inherited = is_sensitive(self._routes.values(source)[1]) or not definition.expression
        if inherited and (found := (yield from self._first(source))).leads:
            return found.after(label, source.range, note, source)
        if not definition.sensitive:
            return NOTHING
        kind = CauseKind.VARIABLE if definition.is_input else CauseKind.EDIT
        return ending(
            Cause(kind, definition.subject, "is sensitive"), label, source.range, note, about=source
        )

    def _first(self, target: ValuePart | Instances) -> Steps:
        for onward in self._routes.onward(target):
            if (found := (yield ask(self._origin, onward))).leads:
                return found
        return NOTHING

    def _origin(self, target: Target) -> Steps:
        if isinstance(target, Call):
            return NOTHING
        if isinstance(target, ObjectPart):
            return self._stored(target)
        if isinstance(target, Instances):
            return (yield from self._first(target))
        return (yield from self.within(target, target.label))

    def _stored(self, target: ObjectPart) -> FoundLeads:
        instance, name = target.address.instance, target.keys[:1]
        if not is_sensitive(part(self._before_after.objects(instance)[1], target.keys)):
            return NOTHING
        cause = Cause(CauseKind.PROVIDER, keys_text(str(instance.config), name), "is sensitive")
        range = self._before_after.now.graph.resources[instance.config].range
        return ending(cause, keys_text(str(instance), name), range)
