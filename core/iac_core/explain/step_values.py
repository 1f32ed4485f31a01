"""Adds to each step of an explanation its expression, and its value before and after."""

import re
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.diagnostics import DiagnosticError
from iac_core.evaluation.scope import Scope
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import Definition
from iac_core.explain.findings import Hop
from iac_core.explain.model import Cause, CauseKind, Explanation, Link, StepValues, Trail
from iac_core.explain.revisions import Revision, last_change
from iac_core.explain.routes import ObjectPart, ValuePart, written_for
from iac_core.explain.uses import narrowed
from iac_core.hcl.eval.evaluate import evaluate
from iac_core.plans.model import Plan
from iac_core.plans.value_keys import MEMBERSHIP, Keys, is_known, keys_text, part
from iac_core.values.marks import mark, unmark
from iac_core.values.model import NULL, SENSITIVE, Marked, Null, SetValue, Value
from iac_core.values.parts import secret_parts

_HIDDEN = mark("", SENSITIVE)
_ONLY_A_NAME = re.compile(r"(var|local|each)\.[\w-]+")
"""Such an expression spells out nothing of the secret that it gives."""


class StepDescriber:
    """`earlier` is the configuration that was last applied, if that is known.

    If git gave it, `committed` holds it and the commits since, the newest first.
    """

    def __init__(
        self,
        plan: Plan,
        before_after: BeforeAfter,
        today: Revision,
        earlier: Revision | None,
        committed: Sequence[Revision] = (),
    ) -> None:
        self._changes = {change.address: change for change in plan.changes}
        self._drift = {change.address: change for change in plan.drift}
        self._outputs = {f"output.{output.name}": output for output in plan.outputs}
        self._before_after = before_after
        self._today = today
        self._earlier = earlier
        self._committed = committed
        self._described: dict[Link, Link] = {}

    def described(self, explanation: Explanation) -> Explanation:
        trails = [Trail(self._cause(each), self._first(each)) for each in explanation.trails]
        commit = self._earlier.commit if self._earlier else None
        return replace(explanation, trails=(*trails,), commit=commit.short_id if commit else "")

    def _first(self, trail: Trail) -> Link:
        """Links that trails share stay shared."""
        done = self._described
        for link in reversed(list(takewhile(lambda link: link not in done, trail))):
            about = link.about if isinstance(link, Hop) else None
            has_drifted = link.rest is None and trail.cause.kind is CauseKind.DRIFT
            values = self._values(about, link.rest is None, has_drifted=has_drifted)
            rest = link.rest and done[link.rest]
            done[link] = Link(link.label, link.range, link.note, rest, values=values)
        return done[trail.first]

    def _cause(self, trail: Trail) -> Cause:
        if not self._committed or trail.cause.kind not in (CauseKind.EDIT, CauseKind.VARIABLE):
            return trail.cause
        *_, last = trail
        about = last.about if isinstance(last, Hop) else None
        if about is None:
            return trail.cause
        edit = last_change(self._today, self._committed, partial(_written, about))
        return replace(trail.cause, commit=edit)

    def _values(
        self, about: ValuePart | ObjectPart | None, is_last: bool, *, has_drifted: bool
    ) -> StepValues | None:
        if isinstance(about, ValuePart):
            about = _argument_of(about) or about
        if about is None or (isinstance(about, ObjectPart) and not about.keys):
            return None
        own: tuple[Value, ...] = ()
        if isinstance(about, ValuePart):
            label, keys = about.definition.label, _shown_keys(about)
            sides = self._sides(about)
        else:
            label, keys = _label(about), about.keys[1:]
            objects = self._objects(about.address, has_drifted=has_drifted)
            own = (*secret_parts(*(NULL if each is None else each for each in objects)),)
            sides = _part(objects[0], about.keys[:1]), _part(objects[1], about.keys[:1])
        before, after = (_part(side, keys) for side in sides)
        if before is not None and after is not None:
            own += (*secret_parts(before, after),)
        revisions = filter(None, (self._today, self._earlier))
        is_marked = any(isinstance(side, Marked) for side in (before, after))
        # What an object holds is masked by its marks, as in the diff.
        is_secret = is_marked or any(label in each.secret_labels for each in revisions)
        if is_marked or (is_secret and isinstance(about, ValuePart)):
            before, after = _hidden(before), _hidden(after)
        now = "" if has_drifted else _expression(self._today, label, keys, is_secret)
        was = _expression(self._earlier, label, keys, is_secret) if self._earlier else ""
        is_edit = not has_drifted and was != now and (bool(now) or is_last)
        return StepValues(now, was if is_edit else "", before, after, own)

    def _objects(
        self, address: ObjectAddress, *, has_drifted: bool
    ) -> tuple[Value | None, Value | None]:
        change = (self._drift if has_drifted else self._changes).get(address)
        stored, planned = self._before_after.objects(address.instance)
        if change is None or isinstance(change.before, Null):
            return stored, planned
        return change.before, change.after

    def _sides(self, source: ValuePart) -> tuple[Value | None, Value | None]:
        definition, scope = source.definition, source.owner.now.scope
        after = _value(definition, scope)
        if output := self._outputs.get(definition.label):
            return mark(output.before, SENSITIVE * output.was_sensitive), after
        if self._earlier is None:
            return None, after
        old = self._earlier.by_label.get(definition.label)
        then = self._earlier.evaluator.scope_at.get(scope.address)
        return (_value(old, then) if old and then else None), after


def _value(definition: Definition, scope: Scope) -> Value | None:
    kind, _, name = definition.name.partition(".")
    named = {"var": scope.variables, "local": scope.locals, "output": scope.outputs}
    if kind in named and not definition.block:
        return named[kind].get(name)
    try:
        return evaluate(definition.expression, scope) if definition.expression else None
    except DiagnosticError:
        return None


def _part(value: Value | None, keys: Keys) -> Value | None:
    """A missing part is null. A set has no parts to name, so it is given whole."""
    if value is None or not keys or isinstance(unmark(value)[0], SetValue):
        return value
    if keys[0] is None:
        return part(value, keys)
    inside = part(value, keys[:1])
    return NULL if inside is None else _part(inside, keys[1:])


def _hidden(value: Value | None) -> Value | None:
    if value is None or isinstance(value, Null):
        return value
    return _HIDDEN if is_known(value) else mark(value, SENSITIVE)


def _shown_keys(source: ValuePart) -> Keys:
    """A question about which elements there are is answered by the whole collection."""
    if MEMBERSHIP[-1] not in source.keys:
        return source.keys
    keys = source.keys[: source.keys.index(MEMBERSHIP[-1])]
    return keys[:-1] if keys[-1:] == (None,) or source.definition.is_repetition else keys


def _argument_of(source: ValuePart) -> ObjectPart | None:
    definition, instance = source.definition, source.owner.now
    if not definition.block or definition.is_repetition:
        return None
    for name in definition.module.module.resources:
        if str(name) == definition.block:
            key = instance.key if isinstance(instance.key, str | int) else None
            address = ObjectAddress(InstanceAddress(instance.scope.address, name, key))
            argument = definition.name.removeprefix(f"{definition.block}.")
            return ObjectPart(address, (argument, *source.keys))
    return None


def _label(target: ObjectPart) -> str:
    return keys_text(str(target.address.instance.config), target.keys[:1])


def _expression(revision: Revision, label: str, keys: Keys, is_secret: bool) -> str:
    """Nested blocks have many expressions, which are given with their names."""
    definition, texts = revision.by_label.get(label), []
    if definition is None:
        return ""
    names = {each: path[-1] for path, each, _ in definition.written if path}
    for whole, inside, _ in written_for(definition, keys):
        if expression := narrowed(whole, inside)[0]:
            text = expression.range.text
            if is_secret and not _ONLY_A_NAME.fullmatch(text):
                return ""
            texts.append(f"{names[whole]} = {text}" if whole in names else text)
    return f"{{ {', '.join(texts)} }}" if names and texts else "".join(texts)


def _written(about: ValuePart | ObjectPart, revision: Revision) -> Hashable:
    if isinstance(about, ValuePart):
        return revision.text(about.definition.label, _shown_keys(about))
    if about.keys:
        return revision.text(_label(about), about.keys[1:])
    block = revision.evaluator.graph.configuration.resource(about.address.instance.config)
    return block and (block.repetition.expression.range.text if block.repetition else "")
