"""Finds all that has changed among the things that a value is made of."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_core.config.inputs import Inputs
from iac_core.diagnostics import Range
from iac_core.explain.baseline import Baseline
from iac_core.explain.definitions import Definition
from iac_core.explain.findings import NOTHING, FoundLeads, Lead, ending, merged
from iac_core.explain.model import Cause, CauseKind, Link
from iac_core.explain.routes import Instances, ObjectPart, Routes, Target, ValuePart
from iac_core.explain.search import Steps, ask
from iac_core.explain.uses import narrowed
from iac_core.functions.library import FILE_READERS
from iac_core.hcl.nodes import Call, Literal
from iac_core.plans.value_keys import Keys, is_known, is_same

_UNKNOWN_UNTIL_APPLY = ("bcrypt", "timestamp", "uuid")


class Tracer:
    def __init__(
        self,
        routes: Routes,
        baseline: Baseline,
        inputs: Inputs,
        into_object: Callable[[ObjectPart], Steps],
    ) -> None:
        self._routes = routes
        self._baseline = baseline
        self._inputs = inputs
        self._into_object = into_object

    def changes(self, target: Target) -> Steps:
        if isinstance(target, Call):
            return _called(target)
        if isinstance(target, ObjectPart):
            return (yield ask(self._into_object, target))
        if isinstance(target, Instances):
            return (yield from self._upstream(target))
        return (yield from self.within(target, target.label))

    def within(self, source: ValuePart, label: str, note: str = "") -> Steps:
        """Finds edits to a source and to what it is made of, with trails that start at `label`."""
        upstream, (before, after) = (yield from self._upstream(source)), self._routes.values(source)
        leads = upstream.leads
        if is_same(before, after):
            leads = tuple(lead for lead in leads if not lead.is_planned)
        elif is_known(after):
            leads = tuple(replace(lead, unknown=False) for lead in leads)
        found = FoundLeads(leads, upstream.blind).after(label, source.range, note, source)
        own = self._own(source, label, note)
        return merged([own, found.indirect() if own.leads else found])

    def end_at(self, source: ValuePart, label: str, range: Range, note: str = "") -> FoundLeads:
        """Ends a trail with the definition as its root cause."""
        definition = source.definition
        if not definition.is_input:
            cause = Cause(CauseKind.EDIT, definition.subject, "was edited")
            return ending(cause, label, range, note, definition.depth, source)
        cause = Cause(CauseKind.VARIABLE, definition.subject, "changed")
        return ending(cause, label, self._given_at(definition), note, about=source)

    def _given_at(self, definition: Definition) -> Range:
        name = definition.name.removeprefix("var.")
        return self._inputs.range(definition.module.module.variables[name])

    def _upstream(self, target: ValuePart | Instances) -> Steps:
        found = []
        for onward, direct in self._routes.onward(target).items():
            finding = yield ask(self.changes, onward)
            found.append(finding if direct else finding.indirect())
        return merged(found)

    def _own(self, source: ValuePart, label: str, note: str) -> FoundLeads:
        definition, baseline = source.definition, self._baseline
        if baseline.is_blind_to(definition):
            return FoundLeads(blind=True)
        # What uses a new name has been edited itself.
        is_new = not baseline.knows(definition.label) and not definition.block
        edit = None if is_new else baseline.edit(definition, source.keys)
        if edit is None:
            return NOTHING
        keys, range = edit
        edited = source
        if label == source.label and keys != source.keys[: len(keys)]:
            edited = replace(source, keys=keys)
            label = edited.label
        found = self.end_at(edited, label, range, note)
        if baseline.is_unsettled(definition, keys):
            return found.doubted()
        return found if _is_whole_value(source, keys) else found.indirect()


def _is_whole_value(source: ValuePart, edited: Keys) -> bool:
    """Tells whether the edit is to a value as written, and not to a way of working one out."""
    expression = source.definition.expression
    inner = expression and narrowed(expression, edited)[0]
    literal = source.definition.value is not None or isinstance(inner, Literal)
    return literal and len(edited) >= len(source.keys)


def _called(call: Call) -> FoundLeads:
    name = call.name.removeprefix("core::")
    if name not in (*_UNKNOWN_UNTIL_APPLY, "plantimestamp"):
        return FoundLeads(blind=name.startswith(FILE_READERS))
    cause = Cause(CauseKind.FUNCTION, f"{name}()", "is new on every run")
    return FoundLeads(
        (Lead(cause, Link(cause.subject, call.range), unknown=name in _UNKNOWN_UNTIL_APPLY),)
    )
