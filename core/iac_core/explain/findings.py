"""Holds what a search for causes has found so far."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Range
from iac_core.explain.model import Cause, Link, Trail
from iac_core.explain.routes import ObjectPart, ValuePart

_MOST_LEADS = 4
"""A value keeps at most this many leads, or time would grow by the square of a chain's length."""


About: TypeAlias = ValuePart | ObjectPart | None


class Hop(Link, frozen=True, eq=False):
    """A link keeps what it stands for, so that its values are found only if it is shown."""

    about: About = None


class Lead(Trail, frozen=True, eq=False):
    """Holds a trail from something that has changed, which may or may not be the cause."""

    direct: bool = True
    """A direct lead puts its value into each next step as it is, so the change cannot be lost."""
    carried: bool = False
    """A carried lead comes through an object."""
    unknown: bool = False
    """An unknown lead brings a value that is not known until apply."""
    depth: int = 0
    """`depth` counts the modules above the one in which the cause is written."""

    @property
    def is_planned(self) -> bool:
        """Tells whether evaluating over the stored and the planned objects can test the lead."""
        return self.carried or self.unknown

    def after(self, label: str, range: Range | None, note: str, about: About) -> "Lead":
        return replace(self, first=Hop(label, range, note, self.first, about=about))

    def doubted(self) -> "Lead":
        return replace(self, cause=replace(self.cause, certain=False))


class FoundLeads(Struct, frozen=True):
    leads: tuple[Lead, ...] = ()
    blind: bool = False
    """A finding is blind if something on the way is not on record, and could have changed."""

    def after(
        self, label: str, range: Range | None, note: str = "", about: About = None
    ) -> "FoundLeads":
        leads = [lead.after(label, range, note, about) for lead in self.leads]
        return FoundLeads(tuple(leads), self.blind)

    def indirect(self) -> "FoundLeads":
        return FoundLeads(tuple([replace(lead, direct=False) for lead in self.leads]), self.blind)

    def doubted(self) -> "FoundLeads":
        return FoundLeads(tuple([lead.doubted() for lead in self.leads]))

    def rated(self, *, unknown: bool = False) -> "FoundLeads":
        """Rates the leads of a changed value. A lead is certain if it is direct or alone."""
        leads = _distinct(self.leads)
        alone = len(leads) == 1 and not self.blind
        alone_unknown = unknown and sum(lead.unknown for lead in leads) == 1
        return FoundLeads(
            tuple(
                lead if lead.direct or alone or (alone_unknown and lead.unknown) else lead.doubted()
                for lead in leads
            )
        )


NOTHING = FoundLeads()


def ending(
    cause: Cause,
    label: str,
    range: Range | None,
    note: str = "",
    depth: int = 0,
    about: About = None,
) -> FoundLeads:
    return FoundLeads((Lead(cause, Hop(label, range, note, about=about), depth=depth),))


def merged(findings: Iterable[FoundLeads]) -> FoundLeads:
    """Merges findings, keeping the strongest lead to each cause, the strongest first."""
    findings = list(findings)
    leads = [lead for finding in findings for lead in finding.leads]
    leads.sort(key=lambda lead: (not lead.unknown, not lead.direct, not lead.cause.certain))
    # A later step may rule out all that is planned, which must not take the rest with it.
    kinds = (
        _distinct([lead for lead in leads if lead.is_planned is kind]) for kind in (True, False)
    )
    kept = {lead for kind in kinds for lead in kind[:_MOST_LEADS]}
    blind = any(found.blind for found in findings)
    return FoundLeads(tuple([lead for lead in leads if lead in kept]), blind)


def _distinct(leads: Iterable[Lead]) -> list[Lead]:
    first: dict[tuple[str, str], Lead] = {}
    for lead in leads:
        first.setdefault((lead.cause.root, lead.cause.statement), lead)
    return list(first.values())
