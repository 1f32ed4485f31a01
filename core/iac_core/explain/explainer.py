"""Finds the causes of each change in a plan, and what each leads to."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from iac_core.addresses.resources import InstanceAddress, Mode, ObjectAddress
from iac_core.config.inputs import Inputs
from iac_core.explain.differences import changed_keys, keys_of, remarked_keys
from iac_core.explain.existence import Existence
from iac_core.explain.model import Cause, CauseKind, Explanation, Trail
from iac_core.explain.scents import Carried, Edited, Only, Resembling, Scent, Sensitive
from iac_core.explain.tracing import Origin, Tracer, keys_text
from iac_core.explain.uses import Keys, part
from iac_core.explain.worlds import Worlds
from iac_core.hcl.analysis import calls, free_traversals
from iac_core.plans.model import Action, Change, Plan, Reason
from iac_core.schema.references import expressions
from iac_core.values.model import Null, Value, is_wholly_known, same
from iac_core.values.paths import Path

_MOST_TRAILS = 12
"""For one change. Any other attribute can be asked about by its path."""

_BECOMES = {Action.CREATE: "created", Action.UPDATE: "updated", Action.READ: "read"}


class Explainer:
    def __init__(
        self, plan: Plan, worlds: Worlds, inputs: Inputs, edited: Collection[str] | None
    ) -> None:
        """`edited` has the definitions that changed since the last apply, if that is on record."""
        self._worlds = worlds
        self._inputs = inputs
        self._edited = edited
        self._graph = worlds.now.graph
        self._changes = {change.address: change for change in plan.changes}
        self._drift = {change.address: change for change in plan.drift}
        self._existence = Existence(plan, worlds, self._guess)
        self._trails: dict[ObjectAddress, tuple[Trail, ...]] = {}

    def why(self, address: ObjectAddress, path: Path = ()) -> Explanation:
        """Of the change, or of one of its attributes."""
        causes, change = self._all_trails, self._changes.get(address)
        trail = self._attribute(change, keys_of(path)) if change and path else None
        trails = (trail,) if trail else causes.get(address, ())
        return Explanation(address, trails, self._leads_to(address))

    def causes(self) -> dict[ObjectAddress, Cause]:
        """The weightiest cause of each change."""
        return {address: trails[0].cause for address, trails in self._all_trails.items() if trails}

    @cached_property
    def _all_trails(self) -> dict[ObjectAddress, tuple[Trail, ...]]:
        """In the graph's order, so that a long chain is not followed by recursion."""
        order = {node.address: i for i, node in enumerate(self._graph.resources.values())}
        addresses = sorted(self._changes, key=lambda at: order.get(at.instance.config, -1))
        return {address: self._of(self._changes[address]) for address in addresses}

    @cached_property
    def _consequences(self) -> dict[ObjectAddress, list[ObjectAddress]]:
        found = defaultdict(list)
        for address, trails in self._all_trails.items():
            for trail in trails:
                others = (link.through for link in trail if link.through not in (None, address))
                if source := next(others, None):
                    found[source].append(address)
        return found

    def _leads_to(self, address: ObjectAddress) -> tuple[ObjectAddress, ...]:
        reached, seen = [address], {address}
        for current in reached:
            fresh = [a for a in dict.fromkeys(self._consequences.get(current, ())) if a not in seen]
            seen.update(fresh)
            reached += fresh
        return tuple(reached[1:])

    def _of(self, change: Change) -> tuple[Trail, ...]:
        if change.address not in self._trails:
            self._trails[change.address] = ()
            self._trails[change.address] = tuple(self._find(change))
        return self._trails[change.address]

    def _find(self, change: Change) -> Iterator[Trail]:
        for source in change.causes:
            verb = "is replaced by" if change.action.replaces else "is not read until after"
            if trail := self._whole(source):
                yield trail.after(str(change.address), change.range, f"{verb} {source}")
        yield from self._existence.trails(change)
        if change.marks_only:
            yield from (
                self._marking(change, keys) for keys in remarked_keys(change)[:_MOST_TRAILS]
            )
        elif change.action in (Action.UPDATE, Action.READ) or change.action.replaces:
            yield from self._differences(change)

    def _differences(self, change: Change) -> Iterator[Trail]:
        if change.reason is Reason.IN_CHECK:
            return
        forcing = [keys_of(path) for path in change.replace_paths]
        others = changed_keys(change)
        if change.action is Action.READ:
            others = [keys for keys in others if not _known(part(change.after, keys))]
        written = [
            keys
            for keys in others
            if keys[:1] not in [f[:1] for f in forcing] and self._origins(change, keys)
        ]
        wanted = [*(next((k for k in others if k[: len(f)] == f), f) for f in forcing), *written]
        if not wanted and change.action is Action.UPDATE:
            wanted = [keys for keys in others if _known(part(change.after, keys))] or others[:1]
        for position, keys in enumerate(wanted[:_MOST_TRAILS]):
            note = "forces the replacement" if position < len(forcing) else ""
            yield self._argument(change, keys, note)

    def _whole(self, address: InstanceAddress) -> Trail | None:
        change = self._changes.get(ObjectAddress(address))
        trails = self._of(change) if change else ()
        return (
            trails[0].after(str(address), change.range, "", change.address)
            if change and trails
            else None
        )

    def _origins(self, change: Change, keys: Keys) -> list[Origin]:
        """The expressions that set that part of the object."""
        node = self._graph.resources.get(change.address.instance.config)
        spot = node and self._worlds.instance(node, change.address.instance)
        if not node or not spot:
            return []
        names = tuple(key for key in keys if isinstance(key, str))
        return [
            Origin(
                expression, spot, keys[1:] if len(path) == 1 else (), node.block.repetition, bound
            )
            for path, expression, bound in expressions(node.block.body, node.schema.block)
            if path[: len(names)] == names[: len(path)]
        ]

    def _attribute(self, change: Change, keys: Keys) -> Trail | None:
        """Why that part of the object will differ from what was stored."""
        label, drift = keys_text(str(change.address), keys), self._drift.get(change.address)
        before, after = part(change.before, keys), part(change.after, keys)
        if change.marks_only:
            return self._marking(change, keys)
        if _same(before, after):
            drifted = drift and not _same(part(drift.before, keys), before)
            return _drifted(change, label) if drifted else None
        origins = self._origins(change, keys)
        if origins and not isinstance(before, Null | None):
            return self._argument(change, keys)
        if origins and (trail := self._trace(Carried(), origins)):
            return trail.after(label, origins[0].range, "", change.address)
        if not (trails := self._of(change)):
            return self._argument(change, keys)
        verb = _BECOMES.get(change.action, "replaced" if change.action.replaces else "destroyed")
        note = (
            f"comes with its object being {verb}"
            if _known(after)
            else f"is not known until its object is {verb}"
        )
        return trails[0].after(label, change.range, note, change.address)

    def _argument(self, change: Change, keys: Keys, note: str = "") -> Trail:
        label, address = keys_text(str(change.address), keys), change.address
        before, after = part(change.before, keys), part(change.after, keys)
        origins, drift = self._origins(change, keys), self._drift.get(address)
        place = origins[0].range if origins else change.range
        if drift and _same(part(drift.before, keys), after):
            return _drifted(change, label, note)
        hint = Resembling(before, after)
        scents: list[Scent] = [Carried(), hint]
        if self._edited is not None:
            scents[1:] = [Edited(self._edited, hint), Edited(self._edited)]
        if trail := next(filter(None, (self._trace(scent, origins) for scent in scents)), None):
            return trail.after(label, place, note, address)
        subject = keys_text(str(address.instance.config), keys[:1])
        if origins:
            cause = Cause(CauseKind.EDIT, subject, "was edited", self._is_sure(origins))
        elif self._is_computed(change, keys):
            cause = Cause(CauseKind.PROVIDER, subject, "is changed by its provider")
        else:
            cause = Cause(CauseKind.EDIT, subject, "is no longer set")
        return Trail(label, place, cause, None, note, address)

    def _marking(self, change: Change, keys: Keys) -> Trail:
        label, origins = keys_text(str(change.address), keys), self._origins(change, keys)
        place = origins[0].range if origins else change.range
        scents: list[Scent] = [Sensitive(), Carried(), Edited(self._edited or ())]
        if trail := next(filter(None, (self._trace(scent, origins) for scent in scents)), None):
            return trail.after(label, place, "changes in sensitivity", change.address)
        subject = keys_text(str(change.address.instance.config), keys[:1])
        kind = CauseKind.EDIT if origins else CauseKind.PROVIDER
        return Trail(
            label, place, Cause(kind, subject, "changed in sensitivity"), through=change.address
        )

    def _is_sure(self, origins: list[Origin]) -> bool:
        """A file that is read, or with no record any reference, could be the cause instead."""
        return not any(
            any("file" in call.name for call in calls(origin.expression))
            or (self._edited is None and free_traversals(origin.expression))
            for origin in origins
        )

    def _is_computed(self, change: Change, keys: Keys) -> bool:
        node = self._graph.resources.get(change.address.instance.config)
        attribute = node.schema.block.attributes.get(str(keys[0])) if node and keys else None
        return bool(attribute and attribute.computed)

    def _trace(self, scent: Scent, origins: Collection[Origin]) -> Trail | None:
        tracer = Tracer(self._worlds, self._inputs, scent, self._into_resource)
        return next(filter(None, map(tracer.follow, origins)), None)

    def _guess(self, origin: Origin) -> Trail | None:
        """For a `count` or `for_each`, whose earlier value is not on record."""
        edited = Only() if self._edited is None else Edited(self._edited)
        return self._trace(Carried(), [origin]) or self._trace(edited, [origin])

    def _into_resource(self, address: InstanceAddress, keys: Keys, scent: Scent) -> Trail | None:
        change, node = (
            self._changes.get(ObjectAddress(address)),
            self._graph.resources[address.config],
        )
        if change and (trail := self._attribute(change, keys) if keys else self._whole(address)):
            return trail
        label, name = keys_text(str(address), keys), str(address.config)
        if isinstance(scent, Sensitive):
            return Trail(label, node.range, Cause(CauseKind.PROVIDER, name, scent.happening))
        if change is None and address.resource.mode is Mode.DATA:
            return Trail(label, node.range, Cause(CauseKind.DATA, name, "read something new"))
        return _drifted(change, label) if change and change.address in self._drift else None


def _drifted(change: Change, label: str, note: str = "") -> Trail:
    cause = Cause(CauseKind.DRIFT, str(change.address), "was changed outside")
    return Trail(label, change.range, cause, None, note, change.address)


def _same(a: Value | None, b: Value | None) -> bool:
    return a is b if a is None or b is None else same(a, b)


def _known(value: Value | None) -> bool:
    return value is None or is_wholly_known(value)
