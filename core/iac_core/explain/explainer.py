"""Finds the causes of each change in a plan, and what each leads to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import did_you_mean, error
from iac_core.explain.deferrals import DeferralCauses
from iac_core.explain.model import Cause, CauseKind, Explanation, Link, Subject, Trail
from iac_core.explain.objects import OUTPUTS, Objects
from iac_core.explain.routes import ObjectPart
from iac_core.explain.search import CauseQuery, CauseSearch, ask
from iac_core.explain.step_values import StepDescriber
from iac_core.plans.model import Change
from iac_core.plans.value_keys import Keys, keys_of, keys_text, outside_secrets, part
from iac_core.values.model import MappingValue
from iac_core.values.paths import Path

_K = TypeVar("_K")


class Explainer:
    def __init__(
        self, objects: Objects, deferrals: DeferralCauses, steps: StepDescriber, *, on_record: bool
    ) -> None:
        self._deferrals = deferrals
        self._objects = objects
        self._steps = steps
        self._on_record = on_record
        self._search = CauseSearch()

    def why(self, address: Subject, path: Path = ()) -> Explanation:
        """Explains a change, or one of its attributes. Anything else is explained as a whole."""
        return self._steps.described(self._why(address, path))

    def _why(self, address: Subject, path: Path = ()) -> Explanation:
        if isinstance(address, str) and address in self._deferrals.blocks:
            deferrals = self._deferrals
            return Explanation(address, deferrals.trails(address), deferrals.followers(address))
        if isinstance(address, str):
            found = self._search.answer(ask(self._objects.outputs.whole, address))
            return Explanation(address, found.leads, (), on_record=self._on_record)
        if address.instance.resource.mode is Mode.ACTION:
            return self._why_invoked(address)
        objects, change = self._objects, self._objects.changes.get(address)
        keys = _attribute_keys(change, path) if change and path else ()
        question = ask(objects.attribute, address, keys) if keys else ask(objects.whole, address)
        trails = self._search.answer(question).leads
        attribute = keys_text("", keys).removeprefix(".")
        return Explanation(
            address, trails, self._leads_to(address, keys), attribute, self._on_record
        )

    def _why_invoked(self, address: ObjectAddress) -> Explanation:
        """An action is invoked on request, or for what changes the resource that triggers it."""
        label, range = str(address.instance), self._objects.place(address.instance)
        if (by := address.trigger) is None:
            cause = Cause(CauseKind.REQUEST, label, "was named by -invoke")
            return Explanation(address, (Trail(cause, Link(label, range)),), ())
        note, changed = f"triggered by {by.event.value}", self._why(ObjectAddress(by.resource))
        trails = (
            Trail(each.cause, Link(label, range, note, each.first)) for each in changed.trails
        )
        return Explanation(address, tuple(trails), (), on_record=self._on_record)

    def causes(self) -> dict[ObjectAddress, Cause]:
        """Returns each change's main cause. A cause that is in doubt for any is so for all."""
        return with_shared_doubts({at: trail.cause for at, trail in self.main_trails().items()})

    def main_trails(self) -> dict[ObjectAddress, Trail]:
        invoked = {
            c.address: self._why_invoked(c.address).trails for c in self._objects.invocations
        }
        return {at: trails[0] for at, trails in (self._trails | invoked).items() if trails}

    def reached_by(self, reads: Mapping[ObjectAddress, Sequence[str]]) -> list[Subject]:
        """Returns what changes with the named outputs of each `terraform_remote_state`."""
        found = (
            subject
            for address, names in reads.items()
            for name in names
            for subject in self._leads_to(address, (OUTPUTS, name))
        )
        return list(dict.fromkeys(found))

    @cached_property
    def _trails(self) -> dict[ObjectAddress, tuple[Trail, ...]]:
        whole = self._objects.whole
        return {at: self._search.answer(ask(whole, at)).leads for at in self._objects.changes}

    @cached_property
    def _looks(self) -> dict[ObjectAddress, list[tuple[Keys, CauseQuery]]]:
        """Returns the parts of each object in which others have seen a change."""
        found, outputs = defaultdict(list), self._objects.outputs
        for label in outputs.changed if self._trails else ():
            self._search.answer(ask(outputs.whole, label))
        for question, answer in self._search.answers.items() if self._trails else ():
            if question.work == self._objects.seen and answer.leads:
                (target,) = question.about
                assert isinstance(target, ObjectPart)
                found[target.address].append((target.keys, question))
        return found

    def _leads_to(self, address: ObjectAddress, keys: Keys) -> tuple[Subject, ...]:
        looks = self._looks.get(address, ())
        starts = [look for seen, look in looks if seen[: len(keys)] == keys[: len(seen)]]
        whole = self._objects.whole
        starts.append(ask(self._objects.attribute, address, keys) if keys else ask(whole, address))
        wholes = whole, self._objects.outputs.whole
        reached = (q.about[0] for q in self._search.dependents(starts) if q.work in wholes)
        return tuple(at for at in reached if isinstance(at, ObjectAddress | str) and at != address)


def with_shared_doubts(causes: Mapping[_K, Cause]) -> dict[_K, Cause]:
    doubted = {(cause.root, cause.statement) for cause in causes.values() if not cause.certain}
    return {
        key: replace(cause, certain=(cause.root, cause.statement) not in doubted)
        for key, cause in causes.items()
    }


def _attribute_keys(change: Change, path: Path) -> Keys:
    """Returns the path's keys as far as the value has them. A diff's path may lead into text."""
    keys, sides = outside_secrets(change, keys_of(path)), (change.before, change.after)
    while len(keys) > 1 and all(part(side, keys) is None for side in sides):
        keys = keys[:-1]
    names = {name for side in sides if isinstance(side, MappingValue) for name in side.items}
    if keys and keys[0] not in names:
        block, name = change.address.instance.config, str(keys[0])
        raise error("No such attribute", f'{block} has no "{name}".{did_you_mean(name, names)}')
    return keys
