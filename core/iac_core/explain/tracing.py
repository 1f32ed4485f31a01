"""Follows a value back through locals, variables and modules."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias

from msgspec import Struct

from iac_core.addresses.references import Kind
from iac_core.addresses.resources import InstanceAddress, Key, path_prefix
from iac_core.config.blocks import Repetition
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import Range
from iac_core.explain.model import Cause, CauseKind, Trail
from iac_core.explain.scents import Carried, Scent
from iac_core.explain.uses import Keys, Use, narrowed, uses
from iac_core.explain.worlds import Spot, Worlds
from iac_core.hcl.analysis import calls
from iac_core.hcl.nodes import Expression
from iac_core.values.paths import Index, path_text

_EVER_CHANGING = ("timestamp", "plantimestamp", "uuid", "bcrypt")

IntoResource: TypeAlias = Callable[[InstanceAddress, Keys, Scent], Trail | None]


class Origin(Struct, frozen=True):
    """An expression, where it is evaluated, and the part of its value that matters."""

    expression: Expression
    spot: Spot
    keys: Keys = ()
    repetition: Repetition | None = None
    """Where `each` comes from."""
    bound: Collection[str] = ()

    @property
    def range(self) -> Range:
        return narrowed(self.expression, self.keys)[0].range


def keys_text(name: str, keys: Keys) -> str:
    return name + path_text(("_", *(k if isinstance(k, str) else Index(k) for k in keys)))[1:]


class Tracer:
    """Good for one search: it enters no definition twice."""

    def __init__(self, worlds: Worlds, inputs: Inputs, scent: Scent, into: IntoResource) -> None:
        self._worlds = worlds
        self._inputs = inputs
        self._scent = scent
        self._into_resource = into
        self._entered: set[tuple[str, Keys]] = set()

    def follow(self, origin: Origin) -> Trail | None:
        for use in uses(origin.expression, origin.keys, origin.spot.now, origin.bound):
            if self._scent.leads(use, origin.spot) and (trail := self._step(use, origin)):
                return trail
        if isinstance(self._scent, Carried):
            for call in calls(narrowed(origin.expression, origin.keys)[0]):
                if call.name.removeprefix("core::") in _EVER_CHANGING:
                    cause = Cause(CauseKind.FUNCTION, f"{call.name}()", "is new on every run")
                    return Trail(cause.subject, call.range, cause)
        return None

    def _step(self, use: Use, origin: Origin) -> Trail | None:
        named, scope = use.reference, origin.spot.now.scope
        here = self._worlds.module(scope.address)
        assert here is not None
        if named.kind is Kind.LOCAL:
            local = scope.module.module.locals[named.name]
            return self._define(
                here, f"local.{named.name}", Origin(local.expression, here, use.keys)
            )
        if named.kind is Kind.VARIABLE:
            return self._variable(use, here)
        if named.kind is Kind.MODULE:
            return next(filter(None, self._outputs(use, here)), None)
        if named.kind is Kind.EACH and origin.repetition and named.name == "value":
            key = origin.spot.now.key
            keys = (key, *use.keys) if isinstance(key, str) else ()
            source = Origin(origin.repetition.expression, here, keys)
            trail = self.follow(source)
            return trail and trail.after(keys_text("each.value", use.keys), source.range)
        if named.resource and self._scent.enters_resources:
            return next(filter(None, self._instances(use, here)), None)
        return None

    def _define(self, owner: Spot, name: str, origin: Origin) -> Trail | None:
        scope = owner.now.scope
        label = keys_text(scope.address.prefix + name, origin.keys)
        if (label, origin.keys) in self._entered:
            return None
        self._entered.add((label, origin.keys))
        if trail := self.follow(origin):
            return trail.after(label, origin.range)
        return self._end(CauseKind.EDIT, path_prefix(scope.module.path) + name, label, origin.range)

    def _end(self, kind: CauseKind, definition: str, label: str, range: Range) -> Trail | None:
        scent = self._scent
        if not scent.ends_at(definition):
            return None
        return Trail(label, range, Cause(kind, definition, scent.happening, scent.certain))

    def _variable(self, use: Use, here: Spot) -> Trail | None:
        scope, name = here.now.scope, f"var.{use.reference.name}"
        variable, call = scope.module.module.variables[use.reference.name], scope.module.call
        if call and scope.caller and (argument := call.arguments.get(variable.name)):
            spot = Spot(scope.caller, here.then and here.then.scope.caller)
            return self._define(
                here, name, Origin(argument.expression, spot, use.keys, call.repetition)
            )
        label = keys_text(scope.address.prefix + name, use.keys)
        if call:
            return self._end(
                CauseKind.EDIT, path_prefix(scope.module.path) + name, label, variable.range
            )
        return self._end(CauseKind.VARIABLE, name, label, self._inputs.range(variable))

    def _outputs(self, use: Use, here: Spot) -> Iterator[Trail | None]:
        scope = here.now.scope
        children = scope.children.get(use.reference.name, {})
        for key, keys in _choices(children, use.keys):
            child, outputs = (
                self._worlds.module(children[key].address),
                children[key].module.module.outputs,
            )
            for name in outputs.keys() & keys[:1] if keys else outputs:
                taken = Use(use.reference, (*_step(key), name, *keys[1:]))
                if child and self._leads_by_key(taken, use, here):
                    origin = Origin(outputs[name].expression, child, keys[1:])
                    yield self._define(child, f"output.{name}", origin)

    def _instances(self, use: Use, here: Spot) -> Iterator[Trail | None]:
        scope, name = here.now.scope, use.reference.resource
        assert name is not None
        frames = filter(None, (here.now, here.then))
        known = {key: None for frame in frames for key in frame.scope.objects(name) or ()}
        for key, keys in _choices(known, use.keys):
            if self._leads_by_key(Use(use.reference, (*_step(key), *keys)), use, here):
                yield self._into_resource(
                    InstanceAddress(scope.address, name, key), keys, self._scent
                )

    def _leads_by_key(self, narrower: Use, use: Use, here: Spot) -> bool:
        return narrower.keys == use.keys or self._scent.leads(narrower, here)


def _step(key: Key) -> Keys:
    return () if key is None else (key,)


def _choices(instances: Collection[Key], keys: Keys) -> list[tuple[Key, Keys]]:
    """The instances that the keys may lead into, each with the keys that are left."""
    if None in instances:
        return [(None, keys)]
    if keys:
        return [(keys[0], keys[1:])] if keys[0] in instances else []
    return [(key, ()) for key in instances]
