"""Explains why an object changes, as a whole and in each of its attributes."""

from itertools import chain

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import Range
from iac_core.explain.arguments import ArgumentCauses, drifted
from iac_core.explain.baseline import Baseline
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.existence import Existence
from iac_core.explain.findings import NOTHING, FoundLeads, Lead, ending, merged
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.outputs import Outputs
from iac_core.explain.routes import ObjectPart
from iac_core.explain.search import Steps, ask
from iac_core.explain.sensitivity import is_sensitive
from iac_core.plans.model import Action, Change, Plan, Reason
from iac_core.plans.value_keys import (
    Keys,
    changed_keys,
    is_equal,
    is_known,
    is_same,
    keys_of,
    keys_text,
    outside_secrets,
    part,
    remarked_keys,
)
from iac_core.values.model import MappingValue, Null

_MOST_ATTRIBUTES = 12
"""A change explains at most this many attributes. Any other can be asked about by its path."""

_WHOLE = (Action.NO_OP, Action.CREATE, Action.DELETE, Action.FORGET)
OUTPUTS = "outputs"
"""A `terraform_remote_state` holds the other root's outputs in this attribute."""

_FORCES = "forces the replacement"
_VERBS = {Action.CREATE: "created", Action.UPDATE: "updated", Action.READ: "read"}


class Objects:
    def __init__(
        self,
        plan: Plan,
        before_after: BeforeAfter,
        definitions: DefinitionIndex,
        baseline: Baseline,
        inputs: Inputs,
    ) -> None:
        self.changes = {change.address: change for change in plan.changes}
        self.invocations = plan.invocations
        self._stored = plan.prior_state.objects if plan.prior_state else {}
        self._drift = {c.address: c for c in plan.drift if c.action is not Action.NO_OP}
        self._before_after = before_after
        self._arguments = ArgumentCauses(before_after, definitions, baseline, inputs, self.seen)
        self.outputs = Outputs(plan, before_after, definitions, baseline, self._arguments)
        self._existence = Existence(plan, before_after, definitions, baseline, self._arguments)

    def whole(self, address: ObjectAddress) -> Steps:
        change = self.changes.get(address)
        if change is None:
            return NOTHING
        if change.awaits_root:
            return self._from_other_root(change, ())
        found = [(yield from self._existence.reason(change))]
        awaited = yield from self._awaited(change)
        differences = yield from self._differences(change)
        if change.reason is Reason.TAINTED:
            # A create that failed stores part of the object, and the rest then looks like drift.
            own = (lead for lead in differences.leads if lead.cause.kind is not CauseKind.DRIFT)
            differences = FoundLeads(tuple(own))
        by_unknowns = change.reason is Reason.CONFIG_UNKNOWN
        found += [differences, awaited] if by_unknowns else [awaited, differences]
        found.append(self._existence.arrival(change))
        leads = tuple(lead for finding in found for lead in finding.leads)
        if not leads and change.action is not Action.NO_OP:
            cause = Cause(CauseKind.PROVIDER, "its provider", "asks for this", certain=False)
            return ending(cause, str(address), change.range)
        return FoundLeads(leads)

    def attribute(self, address: ObjectAddress, keys: Keys) -> Steps:
        """Explains why the plan shows a difference in one attribute."""
        change = self.changes[address]
        if change.awaits_root:
            return self._from_other_root(change, keys)
        before, after = part(change.before, keys), part(change.after, keys)
        forces = self._forces(change, keys)
        if is_equal(before, after) and not forces:
            remarked = is_sensitive(before) != is_sensitive(after) or change.marks_only
            changes = remarked and not is_same(before, after)
            return (yield from self._arguments.remarked(change, keys)) if changes else NOTHING
        exists = not isinstance(change.before, Null) and not isinstance(change.after, Null)
        if exists and (forces or self._is_configured(change, keys)):
            found = yield from self._arguments.changed(change, keys, _FORCES * forces)
            if found.leads:
                return found
        if (
            not is_known(after)
            and (found := (yield from self._arguments.unknown(change, keys))).leads
        ):
            return found
        verb = _VERBS.get(change.action, "replaced" if change.action.replaces else "removed")
        note = f"follows from the object being {verb}"
        if not is_known(after):
            note = f"is not known until the object is {verb}"
        found = yield from self._weightiest(address)
        return found.after(
            keys_text(str(address), keys), change.range, note, ObjectPart(address, keys)
        )

    def seen(self, target: ObjectPart) -> Steps:
        """Explains why references to that part of the object see another value than they did."""
        address = target.address
        stored, planned = self._before_after.objects(address.instance)
        before, after = part(stored, target.keys), part(planned, target.keys)
        comes_or_goes = (stored is None) != (planned is None)
        if is_same(before, after) and not comes_or_goes:
            return NOTHING
        found = yield from self._seen(address, target.keys, comes_or_goes)
        unknown = not is_known(after)
        return FoundLeads(
            tuple(replace(lead, direct=True, carried=True, unknown=unknown) for lead in found.leads)
        )

    def _seen(self, address: ObjectAddress, keys: Keys, comes_or_goes: bool) -> Steps:
        change = self.changes.get(address)
        if address.instance.resource.mode is Mode.DATA and (
            change is None or change.reason is Reason.IN_CHECK
        ):
            return (yield from self._read(address, keys))
        if change is None:
            return drifted(self._drift[address], ()) if address in self._drift else NOTHING
        keys = outside_secrets(change, keys)
        if change.awaits_root:
            return self._from_other_root(change, keys)
        found = (yield ask(self.attribute, address, keys)) if keys else NOTHING
        if not found.leads and (comes_or_goes or not keys):
            found = yield from self._weightiest(address)
        return drifted(change, keys) if not found.leads and address in self._drift else found

    def _from_other_root(self, change: Change, keys: Keys) -> FoundLeads:
        """Ends a trail at each of the other root's outputs in which this root finds a change."""
        stored = self._before_after.objects(change.address.instance)[0]
        found: list[Lead] = []
        promised = part(change.after, (OUTPUTS,))
        is_one = len(keys) > 1 and keys[1] is not None
        names = (
            [keys[1]] if is_one else promised.items if isinstance(promised, MappingValue) else ()
        )
        for name in names if keys[:1] in ((), (OUTPUTS,)) else ():
            inside = (OUTPUTS, name, *keys[2:])
            if not is_equal(part(stored, inside), part(change.after, inside)):
                cause = Cause(
                    CauseKind.OTHER_ROOT, f"output.{name}", "changes", root=change.awaits_root
                )
                label = keys_text(str(change.address), inside[:2])
                found += ending(
                    cause, label, change.range, about=ObjectPart(change.address, inside[:2])
                ).leads
        if not found and not keys:
            cause = Cause(CauseKind.UNAPPLIED, f'the root "{change.awaits_root}"', "goes first")
            return ending(cause, str(change.address), change.range)
        return FoundLeads(tuple(found))

    def _weightiest(self, address: ObjectAddress) -> Steps:
        """Picks an update's main cause for a computed attribute.

        Only the provider knows the true one.
        """
        leads = (yield ask(self.whole, address)).leads
        first, causes = FoundLeads(leads[:1]), {lead.cause.statement for lead in leads}
        is_open = len(causes) > 1 and self.changes[address].action is Action.UPDATE
        return first.doubted() if is_open else first

    def _read(self, address: ObjectAddress, keys: Keys) -> Steps:
        """Explains a data source that was read while planning, and so has no change of its own."""
        instance = address.instance
        before, after = self._before_after.objects(instance)
        if before is None or after is None or address not in self._stored:
            return NOTHING
        place = self.place(instance)
        change = Change(
            address, self._stored[address].provider, Action.READ, before, after, range=place
        )
        about = ObjectPart(address, outside_secrets(change, keys))
        label, found = keys_text(str(address), about.keys), []
        for argument in changed_keys(change):
            if self._arguments.source(change, argument):
                found.append((yield from self._arguments.traced(change, argument)))
        if (asked := merged(found)).leads:
            return asked.after(label, place, "is read with other arguments", about)
        return ending(
            Cause(CauseKind.DATA, str(instance), "read something new"), label, place, about=about
        )

    def place(self, instance: InstanceAddress) -> Range | None:
        return self._before_after.now.graph.resources[instance.config].range

    def _awaited(self, change: Change) -> Steps:
        verb = "is replaced along with" if change.action.replaces else "is not read until after"
        found = []
        for source in change.causes[:_MOST_ATTRIBUTES]:
            leads = (yield ask(self.whole, ObjectAddress(source))).leads[:1]
            if source.resource.mode is Mode.EPHEMERAL:
                cause = Cause(CauseKind.UNAPPLIED, str(source), "is opened again at apply")
                leads = ending(cause, str(source), self.place(source)).leads
            carried = FoundLeads(tuple(replace(lead, carried=True) for lead in leads))
            found.append(carried.after(str(change.address), change.range, f"{verb} {source}"))
        return merged(found)

    def _differences(self, change: Change) -> Steps:
        changed = [] if change.action in _WHOLE else changed_keys(change)
        leads: list[Lead] = []
        for keys in self._telling(change, changed)[:_MOST_ATTRIBUTES]:
            if change.action is Action.READ:
                leads += (yield from self._arguments.unknown(change, keys)).leads
            elif self._starts_afresh(change, keys):
                leads += (yield from self._arguments.changed(change, keys)).leads
            elif change.marks_only or self._is_configured(change, keys) or change.action.replaces:
                leads += (yield ask(self.attribute, change.address, keys)).leads
            else:
                leads += (yield from self._arguments.changed(change, keys)).leads
        inherited = (yield from self._inherited(change, changed)).leads
        if not inherited:
            return FoundLeads(tuple(leads))
        # With other settings a provider reads the same object differently, which looks like drift.
        drifted = [
            lead for lead in leads if lead.cause.kind in (CauseKind.DRIFT, CauseKind.PROVIDER)
        ]
        own = [lead for lead in leads if lead not in drifted]
        told = {lead.first.label for lead in inherited}
        untold = (lead.doubted() for lead in drifted if lead.first.label not in told)
        return FoundLeads((*own, *inherited, *untold))

    def _inherited(self, change: Change, changed: list[Keys]) -> Steps:
        found = []
        for keys in changed if change.action is Action.UPDATE else ():
            if not self._is_configured(change, keys):
                found.append((yield from self._arguments.inherited(change, keys)))
        return merged(found)

    def _telling(self, change: Change, changed: list[Keys]) -> list[Keys]:
        """Returns the differences that make the change, rather than follow from it."""
        if change.marks_only:
            return remarked_keys(change)
        configured = [keys for keys in changed if self._is_configured(change, keys)]
        if change.action is Action.UPDATE:
            known = [keys for keys in changed if is_known(part(change.after, keys))]
            return configured or known or changed[:1]
        forcing = [outside_secrets(change, keys_of(path)) for path in change.replace_paths]
        not_ignored = [keys for keys in changed if not self._arguments.is_ignored(change, keys)]
        inside = (
            [k for k in not_ignored if k[: len(keys)] == keys] or [keys] for keys in forcing if keys
        )
        return list(dict.fromkeys([*chain.from_iterable(inside), *configured]))

    def _forces(self, change: Change, keys: Keys) -> bool:
        return (
            change.action.replaces
            and any(keys[: len(p)] == keys_of(p)[: len(keys)] for p in change.replace_paths)
            and not self._arguments.is_ignored(change, keys)
        )

    def _starts_afresh(self, change: Change, keys: Keys) -> bool:
        """Tells whether an argument is unset, and so may only follow from the replacement."""
        is_unset = self._is_configured(change, keys) and not self._arguments.source(change, keys)
        return change.action.replaces and is_unset and not self._forces(change, keys)

    def _is_configured(self, change: Change, keys: Keys) -> bool:
        """Tells whether the configuration, by a value or by the lack of one, decides that part."""
        if self._arguments.is_ignored(change, keys):
            return False
        if self._arguments.source(change, keys):
            return True
        return is_known(part(change.after, keys)) and not self._arguments.is_computed(change, keys)
