"""Where nothing is known to have changed, picks the likeliest of what is not on record.

That is whatever holds the words that the new value has and the old one lacks.
"""

import re
from collections.abc import Generator, Iterator
from functools import cache
from typing import TypeAlias

from iac_core.explain.baseline import Baseline
from iac_core.explain.definitions import Definition
from iac_core.explain.findings import NOTHING, FoundLeads, ending
from iac_core.explain.model import Cause, CauseKind
from iac_core.explain.routes import Instances, Routes, Target, ValuePart
from iac_core.explain.search import CauseQuery, Steps, ask
from iac_core.explain.tracing import Tracer
from iac_core.hcl.nodes import Call
from iac_core.values.literal import literal_text
from iac_core.values.marks import unmark
from iac_core.values.model import Collection, MappingValue, Null, Unknown, Value

Words: TypeAlias = frozenset[str]
_WORD = re.compile(r"[^\W_]+")


def words_of(value: Value | None) -> Words:
    return frozenset(word for text in _texts(value) for word in _WORD.findall(text))


def _texts(value: Value | None) -> Iterator[str]:
    value = None if value is None else unmark(value)[0]
    if isinstance(value, MappingValue):
        yield from value.items
    if isinstance(value, Collection):
        for item in value.elements():
            yield from _texts(item)
    elif not isinstance(value, Null | Unknown | None):
        yield value if isinstance(value, str) else literal_text(value)


def _read_by(definition: Definition, call: Call) -> FoundLeads:
    subject = f"a file that {definition.subject} reads"
    cause = Cause(CauseKind.FILE, subject, "changed", certain=False)
    return ending(cause, f"{call.name}()", call.range, depth=definition.depth)


class Guesser:
    def __init__(self, routes: Routes, baseline: Baseline, tracer: Tracer) -> None:
        self._routes = routes
        self._baseline = baseline
        self._tracer = tracer
        self.words = cache(self._words)

    def within(self, source: ValuePart, words: Words, label: str, note: str = "") -> Steps:
        suspects = yield from self._suspects(source)
        best = max(suspects, key=lambda target: len(words & self.words(target)), default=None)
        shared = words & self.words(best) if best else frozenset()
        texts = (each.range.text for each, _, _ in source.expressions)
        written = words & words_of(" ".join(texts))
        if not shared and not written:
            given = yield from self._given(source, suspects)
            if given.leads:
                return given.after(label, source.range, note, source)
        is_likeliest = len(written) > len(shared) or (not shared and len(suspects) != 1)
        if is_likeliest and self._baseline.is_blind_to(source.definition):
            return self._tracer.end_at(source, label, source.range, note).doubted()
        if not shared:
            best = next((target for target in suspects if isinstance(target, Call)), best)
        if isinstance(best, Call):
            found = _read_by(source.definition, best)
        else:
            found = (yield ask(self._guess, best, shared)) if best else NOTHING
        return found.after(label, source.range, note, source)

    def _given(self, source: ValuePart, suspects: list[Target]) -> Steps:
        """Guesses among a module's inputs, which change more often than the module does."""
        for suspect in (each for each in suspects if not isinstance(each, Call)):
            found = yield ask(self._guess, suspect, frozenset())
            if any(lead.depth < source.definition.depth for lead in found.leads):
                return found
        return NOTHING

    def _guess(self, target: ValuePart | Instances, words: Words) -> Steps:
        if isinstance(target, ValuePart):
            return (yield from self.within(target, words, target.label))
        suspects = yield from self._suspects(target)
        best = max(suspects, key=lambda each: len(words & self.words(each)))
        return (yield ask(self._guess, best, words & self.words(best)))

    def _suspects(
        self, target: ValuePart | Instances
    ) -> Generator[CauseQuery, FoundLeads, list[Target]]:
        found = []
        for onward in self._routes.onward(target):
            if (yield ask(self._tracer.changes, onward)).blind:
                found.append(onward)
        return found

    def _words(self, target: Target) -> Words:
        if isinstance(target, Instances):
            return frozenset().union(*map(self.words, self._routes.onward(target)))
        return words_of(self._routes.values(target)[1] if isinstance(target, ValuePart) else None)
