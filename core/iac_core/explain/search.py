"""Answers questions that depend on others: each once, and to any depth without recursion."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable
from typing import TypeAlias

from msgspec import Struct

from iac_core.explain.findings import NOTHING, FoundLeads

Steps: TypeAlias = Generator["CauseQuery", FoundLeads, FoundLeads]
"""A search step yields each question that it needs answered, and is sent the answer."""


class CauseQuery(Struct, frozen=True, cache_hash=True):
    work: Callable[..., Steps]
    about: tuple[Hashable, ...]


def ask(work: Callable[..., Steps], *about: Hashable) -> CauseQuery:
    return CauseQuery(work, about)


class CauseSearch:
    def __init__(self) -> None:
        self.answers: dict[CauseQuery, FoundLeads] = {}
        self._askers: dict[CauseQuery, list[CauseQuery]] = defaultdict(list)

    def answer(self, question: CauseQuery) -> FoundLeads:
        """Answers a question. One that comes round to itself is told that there is nothing."""
        stack: list[tuple[CauseQuery, Steps]] = []
        reply = self._begin(question, stack)
        while stack:
            asker, steps = stack[-1]
            try:
                needed = next(steps) if reply is None else steps.send(reply)
            except StopIteration as end:
                reply = self.answers[asker] = end.value
                stack.pop()
            else:
                self._askers[needed].append(asker)
                reply = self._begin(needed, stack)
        return self.answers[question]

    def dependents(self, questions: Iterable[CauseQuery]) -> list[CauseQuery]:
        """Returns the questions that an object's change was carried to, the nearest first."""
        reached = list(questions)
        seen = set(reached)
        for question in reached:
            for asker in self._askers.get(question, ()):
                if asker not in seen and any(lead.carried for lead in self.answers[asker].leads):
                    seen.add(asker)
                    reached.append(asker)
        return reached

    def _begin(
        self, question: CauseQuery, stack: list[tuple[CauseQuery, Steps]]
    ) -> FoundLeads | None:
        answer = self.answers.get(question)
        if answer is None:
            self.answers[question] = NOTHING
            stack.append((question, question.work(*question.about)))
        return answer
