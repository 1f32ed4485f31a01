"""Explains why one argument of an object differs from what is stored."""

from collections.abc import Callable

from msgspec.structs import replace

from iac_core.addresses.resources import ModuleAddress
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import Range
from iac_core.explain.baseline import Baseline
from iac_core.explain.before_after import BeforeAfter
from iac_core.explain.definitions import DefinitionIndex, subject_in
from iac_core.explain.findings import FoundLeads, ending
from iac_core.explain.likeliest_cause import Guesser, Words, words_of
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.routes import ObjectPart, Routes, ValuePart
from iac_core.explain.search import Steps
from iac_core.explain.sensitivity import Sensitivity, is_sensitive
from iac_core.explain.tracing import Tracer
from iac_core.explain.uses import step_keys
from iac_core.plans.model import Change
from iac_core.plans.value_keys import Keys, is_equal, is_known, keys_text, part
from iac_core.values.model import Collection, Value


def ending_at(cause: Cause, change: Change, keys: Keys, note: str = "") -> FoundLeads:
    """Ends a trail at a part of an object."""
    label, about = keys_text(str(change.address), keys), ObjectPart(change.address, keys)
    return ending(cause, label, change.range, note, about=about)


def drifted(change: Change, keys: Keys, note: str = "") -> FoundLeads:
    cause = Cause(CauseKind.DRIFT, str(change.address), "was changed outside")
    return ending_at(cause, change, keys, note)


def left_behind(label: str, range: Range | None, note: str = "") -> FoundLeads:
    cause = Cause(CauseKind.EARLIER_RUN, "the last apply", "left some work undone", certain=False)
    return ending(cause, label, range, note)


class ArgumentCauses:
    def __init__(
        self,
        before_after: BeforeAfter,
        definitions: DefinitionIndex,
        baseline: Baseline,
        inputs: Inputs,
        into_object: Callable[[ObjectPart], Steps],
    ) -> None:
        routes = Routes(before_after, definitions)
        self._before_after = before_after
        self._definitions = definitions
        self._baseline = baseline
        self._tracer = Tracer(routes, baseline, inputs, into_object)
        self._guesser = Guesser(routes, baseline, self._tracer)
        self._sensitivity = Sensitivity(routes, before_after)
        self._graph = before_after.now.graph

    def source(self, change: Change, keys: Keys) -> ValuePart | None:
        """Returns what the configuration writes for that part of the object."""
        instance = change.address.instance
        definition = self._definitions.named(instance.module.path, _name(change, keys))
        spot = definition and self._before_after.instance(
            self._graph.resources[instance.config], instance
        )
        source = ValuePart(definition, spot, keys[1:]) if definition and spot else None
        return source if source and source.expressions else None

    def is_computed(self, change: Change, keys: Keys) -> bool:
        """Tells whether the provider computes a part that the configuration is not known to set."""
        node = self._graph.resources.get(change.address.instance.config)
        attribute = node.schema.block.attributes.get(str(keys[0])) if node and keys else None
        return bool(attribute and attribute.computed) and not self._was_set(change, keys)

    def is_ignored(self, change: Change, keys: Keys) -> bool:
        """Tells whether `ignore_changes` covers a part, which only a replacement changes."""
        node = self._graph.resources.get(change.address.instance.config)
        ignored = node.block.ignore_changes if node else ()
        if isinstance(ignored, str):
            return change.action.replaces
        paths = ((each.root, *step_keys(each.steps)) for each in ignored)
        return change.action.replaces and any(keys[: len(path)] == path for path in paths)

    def causes(
        self, source: ValuePart, label: str, note: str, words: Words, unknown: bool
    ) -> Steps:
        """Finds the causes of a value that changed and gained those words."""
        found = yield from self._tracer.within(source, label, note)
        if found.blind and not found.leads:
            return (yield from self._guesser.within(source, words, label, note))
        # An object that has been applied since may be the cause, and shows no change any more.
        blind = found.blind or self._baseline.is_partial
        return FoundLeads(found.leads, blind).rated(unknown=unknown)

    def traced(self, change: Change, keys: Keys, note: str = "") -> Steps:
        """Finds what in the configuration has changed that part of the object."""
        label, source = keys_text(str(change.address), keys), self.source(change, keys)
        if source is None:
            return self._unset(change, keys, note)
        unknown = not is_known(part(change.after, keys))
        return (yield from self.causes(source, label, note, _gained(change, keys), unknown))

    def inherited(self, change: Change, keys: Keys) -> Steps:
        """Finds causes in the provider's block, such as default tags, which nothing names."""
        words, provider = _gained(change, keys), replace(change.provider, key=None)
        module = self._before_after.module(
            ModuleAddress(tuple((name, None) for name in provider.path))
        )
        for setting in self._definitions.settings.get(provider, ()):
            source = ValuePart(setting, module, keys[1:]) if module else None
            if source and words & self._guesser.words(source):
                found = yield from self.causes(source, source.label, "", words, False)
                label, about = (
                    keys_text(str(change.address), keys),
                    ObjectPart(change.address, keys),
                )
                return found.doubted().after(label, change.range, about=about)
        return FoundLeads()

    def changed(self, change: Change, keys: Keys, note: str = "") -> Steps:
        """Finds causes as `traced` does, but falls back on drift or the provider.

        An argument that is not set, and does not force a replacement, merely starts afresh with
        one.
        """
        label = keys_text(str(change.address), keys)
        before, after = part(change.before, keys), part(change.after, keys)
        stored = part(self._before_after.objects(change.address.instance)[0], keys)
        # Providers read a null back as an empty collection, which nobody has changed.
        both_empty = _is_empty(stored) and _is_empty(before)
        has_drifted = not (change.importing or both_empty or is_equal(stored, before))
        if has_drifted and is_equal(stored, after):
            return drifted(change, keys, note)
        if is_equal(before, after):
            return _by_provider(change, keys, "requires replacement because of", note)
        if change.importing:
            subject = str(change.address.instance.config)
            cause = Cause(CauseKind.EDIT, subject, "differs from the object that it imports")
            return ending_at(cause, change, keys, note)
        if (found := (yield from self.traced(change, keys, note))).leads:
            return found
        if has_drifted:
            return drifted(change, keys, note)
        if change.action.replaces and not note and not self.source(change, keys):
            return FoundLeads()
        if self._baseline.is_partial:
            return left_behind(label, change.range, note)
        return _by_provider(change, keys, "sees a difference in", note, certain=False)

    def unknown(self, change: Change, keys: Keys) -> Steps:
        """Finds what makes the configuration give an unknown there, if it does."""
        label, source = keys_text(str(change.address), keys), self.source(change, keys)
        found = (yield from self._tracer.within(source, label)) if source else FoundLeads()
        return FoundLeads(tuple(lead for lead in found.leads if lead.unknown)).rated(unknown=True)

    def remarked(self, change: Change, keys: Keys) -> Steps:
        label, source = keys_text(str(change.address), keys), self.source(change, keys)
        marked = is_sensitive(part(change.after, keys))
        note = "becomes sensitive" if marked else "stops being sensitive"
        found = FoundLeads()
        if source and marked:
            found = yield from self._sensitivity.within(source, label, note)
        elif source:
            found = yield from self.causes(source, label, note, frozenset(), False)
        if found.leads:
            return found
        return _by_provider(change, keys, "changes the sensitivity of", note, certain=False)

    def _unset(self, change: Change, keys: Keys, note: str) -> FoundLeads:
        instance = change.address.instance
        is_on_record = self._baseline.knows(str(instance.config))
        if self.is_computed(change, keys):
            return _by_provider(change, keys, "changes", note, is_on_record)
        was_set = self._was_set(change, keys)
        if is_on_record and not was_set:
            return FoundLeads()
        node = self._graph.configuration.modules[instance.module.path]
        subject = subject_in(node, _name(change, keys))
        cause = Cause(CauseKind.EDIT, subject, "is no longer set", was_set)
        return ending_at(cause, change, keys, note)

    def _was_set(self, change: Change, keys: Keys) -> bool:
        return self._baseline.knows(keys_text(str(change.address.instance.config), keys[:1]))


def _is_empty(value: Value | None) -> bool:
    if isinstance(value, Collection):
        return not any(True for _ in value.elements())
    return is_equal(value, None)


def _gained(change: Change, keys: Keys) -> Words:
    return words_of(part(change.after, keys)) - words_of(part(change.before, keys))


def _name(change: Change, keys: Keys) -> str:
    return keys_text(str(change.address.instance.resource), keys[:1])


def _by_provider(
    change: Change, keys: Keys, does: str, note: str, certain: bool = True
) -> FoundLeads:
    subject = f"the provider {change.provider.source.type}"
    cause = Cause(CauseKind.PROVIDER, subject, f"{does} {keys[0] if keys else 'it'}", certain)
    return ending_at(cause, change, keys, note)
