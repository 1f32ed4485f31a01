"""What a search for causes has found so far."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from iac_core.diagnostics import Range
from iac_core.explain.model import Cause, Link, Trail

_MOST_LEADS = 4
"""For one value. Keeping them all would take time by the square of a chain's length."""


class Lead(Trail, frozen=True, eq=False):
    """A trail from something that has changed, which may or may not be what matters."""

    direct: bool = True
    """Each step puts its value into the next as it is, so the change cannot have been lost."""
    carried: bool = False
    """It comes through an object."""
    unknown: bool = False
    """What it brings is not known until apply."""

    def after(self, label: str, range: Range | None, note: str = "") -> "Lead":
        return replace(self, first=Link(label, range, note, self.first))

    def doubted(self) -> "Lead":
        return replace(self, cause=replace(self.cause, certain=False))


class Finding(Struct, frozen=True):
    leads: tuple[Lead, ...] = ()
    blind: bool = False
    """Something on the way is not on record, and could have changed unseen."""

    def after(self, label: str, range: Range | None, note: str = "") -> "Finding":
        return Finding(tuple([lead.after(label, range, note) for lead in self.leads]), self.blind)

    def indirect(self) -> "Finding":
        return Finding(tuple([replace(lead, direct=False) for lead in self.leads]), self.blind)

    def doubted(self) -> "Finding":
        return Finding(tuple([lead.doubted() for lead in self.leads]))

    def judged(self, *, unknown: bool = False) -> "Finding":
        """As the causes of a value that did change. A lead is certain if direct, or if alone."""
        alone = len(self.leads) == 1 and not self.blind
        alone_unknown = unknown and sum(lead.unknown for lead in self.leads) == 1
        return Finding(
            tuple(
                lead if lead.direct or alone or (alone_unknown and lead.unknown) else lead.doubted()
                for lead in self.leads
            )
        )


NOTHING = Finding()


def ending(cause: Cause, label: str, range: Range | None, note: str = "") -> Finding:
    return Finding((Lead(cause, Link(label, range, note)),))


def merged(findings: Iterable[Finding]) -> Finding:
    """With the strongest lead to each cause, the strongest first."""
    findings = list(findings)
    leads = [lead for finding in findings for lead in finding.leads]
    leads.sort(key=lambda lead: (not lead.unknown, not lead.direct, not lead.cause.certain))
    best: dict[str, Lead] = {}
    for lead in leads:
        best.setdefault(lead.cause.statement, lead)
    return Finding(tuple(best.values())[:_MOST_LEADS], any(found.blind for found in findings))
