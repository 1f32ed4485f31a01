"""Explains why a block is deferred, by following it to the unknown values that it waits for."""

from collections import deque
from collections.abc import Iterator

from iac_core.addresses.resources import ObjectAddress, path_prefix
from iac_core.diagnostics import Range
from iac_core.evaluation.graph import CallNode, Node
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex
from iac_core.explain.findings import Hop
from iac_core.explain.model import Cause, CauseKind, Link, Trail
from iac_core.explain.routes import Instances, ObjectPart, Routes, Target, ValuePart
from iac_core.plans.model import DeferralReason, Deferred, Plan
from iac_core.plans.value_keys import is_known

_Step = tuple[str, Range | None, str] | tuple[str, Range | None, str, ValuePart]


class DeferralCauses:
    def __init__(self, plan: Plan, before_after: BeforeAfter, definitions: DefinitionIndex) -> None:
        self.blocks = {each.address: each for each in plan.deferred}
        self._plan = plan
        self._before_after = before_after
        self._definitions = definitions
        self._routes = Routes(before_after, definitions)

    def trails(self, address: str) -> tuple[Trail, ...]:
        deferred = self.blocks[address]
        if deferred.reason is DeferralReason.STILL_IN_USE:
            return self._users(deferred)
        nodes = self._before_after.now.graph.nodes
        origin = next((node for node in nodes if node.label == deferred.origin), None)
        place = origin.range if origin else None
        steps: list[_Step] = []
        if deferred.origin != address:
            steps.append((address, deferred.range, f"is deferred along with {deferred.origin}"))
        if not deferred.waits_for:
            cause = Cause(CauseKind.PROVIDER, deferred.origin, "was deferred by its provider")
            return (_trail(cause, [*steps, (deferred.origin, place, "cannot be planned yet")]),)
        routes = dict(self._routes_to_objects(origin)) if origin else {}
        argument: _Step = f"{deferred.origin}.{deferred.argument}", place, "is not known yet"
        trails = []
        for value in deferred.waits_for:
            source = next((at for at in routes if _is_part_of(value, at)), None)
            cause = Cause(CauseKind.UNAPPLIED, value, "is not known until apply")
            between = routes[source] if source else [argument]
            last = value, self._place(value), "becomes known in this round"
            trails.append(_trail(cause, [*steps, *between, last]))
        return tuple(trails)

    def followers(self, address: str) -> tuple[str, ...]:
        return tuple(a for a, each in self.blocks.items() if each.origin == address != a)

    def _routes_to_objects(self, origin: Node) -> Iterator[tuple[ObjectAddress, list[_Step]]]:
        """Gives the shortest way from an unknown `count` or `for_each` to each object behind it."""
        path = origin.module.path[:-1] if isinstance(origin, CallNode) else origin.module.path
        block = origin.label.removeprefix(path_prefix(path))
        definition = self._definitions.repetition(path, block)
        pending = deque[tuple[Target, list[_Step]]]()
        for address in self._before_after.now.scope_at:
            module = self._before_after.module(address) if address.path == path else None
            if definition and module:
                pending.append((ValuePart(definition, module), []))
        seen: set[Target] = set()
        while pending:
            target, steps = pending.popleft()
            if target in seen:
                continue
            seen.add(target)
            if isinstance(target, ObjectPart):
                yield target.address, steps
            elif isinstance(target, Instances):
                pending += ((onward, steps) for onward in self._routes.onward(target))
            elif isinstance(target, ValuePart) and not is_known(self._routes.values(target)[1]):
                step = target.label, target.range, "" if steps else "is not known yet", target
                pending += ((onward, [*steps, step]) for onward in self._routes.onward(target))

    def _place(self, value: str) -> Range | None:
        return next((c.range for c in self._plan.changes if _is_part_of(value, c.address)), None)

    def _users(self, deferred: Deferred) -> tuple[Trail, ...]:
        """A destroy waits for the deferred blocks whose stored objects depend on it."""
        stored = self._plan.prior_state.objects if self._plan.prior_state else {}
        names = {
            str(address.instance.config)
            for address, each in stored.items()
            if deferred.address in each.dependencies
        }
        first: _Step = deferred.address, deferred.range, "is not destroyed in this round"
        trails = [
            _trail(
                Cause(CauseKind.UNAPPLIED, user.address, "is deferred, and still uses it"),
                [first, (user.address, user.range, "has stored objects that depend on it")],
            )
            for user in self._plan.deferred
            if user.address in names
        ]
        cause = Cause(CauseKind.UNAPPLIED, "another destroy", "is deferred, and must come first")
        return tuple(trails or [_trail(cause, [first])])


def _is_part_of(reference: str, address: ObjectAddress) -> bool:
    block = f"{address.instance.module.prefix}{address.instance.resource}"
    return f"{reference}.".startswith((f"{block}.", f"{block}["))


def _trail(cause: Cause, steps: list[_Step]) -> Trail:
    link: Link | None = None
    for step in reversed(steps):
        link = Hop(*step[:3], link, about=step[3] if len(step) == 4 else None)
    assert link is not None
    return Trail(cause, link)
