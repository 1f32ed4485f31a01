"""A review is one plan made ready to show: it knows what to list, and what to mask."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from iac_core.addresses.resources import InstanceAddress, ObjectAddress
from iac_core.api import NO_SECRETS, Mask
from iac_core.diagnostics import Diagnostic
from iac_core.plans.model import Action, Change, Deferred, OutputChange, Plan, Reason
from iac_core.plans.policy import Finding
from iac_core.plans.secrets import has_marks
from iac_core.plans.value_keys import is_known, keys_of, part
from iac_core.state.model import CheckResult
from iac_core.values.parts import secret_parts
from iac_tui.present.diff.redaction import Redaction
from iac_tui.present.plan.drift import DriftLinks, notable_drift
from iac_tui.present.plan.kinds import Kind, kind_of
from iac_tui.present.plan.mirrors import Mirrors
from iac_tui.present.plan.rounds import in_reading_order
from iac_tui.present.plan.totals import output_changes, totals_of
from iac_tui.present.text.addresses import address_text


class Drift(Struct, frozen=True):
    """Drift is how a real object differs from the state, not a change that is planned."""

    change: Change


Item: TypeAlias = Change | OutputChange | Deferred | Drift | CheckResult | Diagnostic


def _as_item(finding: Finding, secrets: Mask) -> Diagnostic:
    """A row shows a diagnostic's summary, so that is where the message goes."""
    verb = "blocks the apply" if finding.blocks else "only warns of this"
    detail = f'The policy "{finding.policy}" {verb}.'
    return replace(finding.diagnostic, summary=secrets.mask(finding.message), detail=detail)


class Review:
    """`held` are changes of the `whole` plan that the user holds back: listed, but not counted."""

    def __init__(
        self,
        plan: Plan,
        secrets: Mask = NO_SECRETS,
        held: Sequence[Change] = (),
        whole: Plan | None = None,
        in_use: Collection[ObjectAddress] = (),
        root: str = "",
    ) -> None:
        self.root = root
        """The name is empty unless the root is one of several."""
        self.plan = plan
        self.whole = whole or plan
        self.secrets = secrets
        self.held = held
        self.in_use = in_use
        """The destruction of these objects is held back only because a held object uses them."""
        self.changes = [c for c in plan.work if kind_of(c) is not Kind.NO_OP]
        self.outputs = [output for output in plan.outputs if output_changes(output)]
        self.later = in_reading_order(plan.deferred)
        waiting = {each.address for each in plan.deferred}
        self.held_later = [each for each in self.whole.deferred if each.address not in waiting]
        """The whole plan defers these blocks, and no round reaches them while the holds last."""
        self.mirrors = Mirrors(self.whole)
        drift = notable_drift(plan)
        self.drift = [Drift(c) for c in drift if c.action is not Action.NO_OP or not plan.changes]
        self.failed_checks = [check for check in plan.checks if check.status in ("fail", "error")]
        found = [finding for verdict in plan.verdicts for finding in verdict.findings]
        found.sort(key=lambda finding: not finding.blocks)
        self.findings = [_as_item(finding, secrets) for finding in found]
        self._findings_at: dict[str, list[Finding]] = {}
        for finding in found:
            for address in finding.addresses:
                self._findings_at.setdefault(address, []).append(finding)
        self.totals = totals_of(plan, drift, len(self.drift_links.effects) if drift else 0)
        self._held = {id(item) for item in (*held, *self.held_later)}
        self._common_redaction = Redaction(self.secrets)

    @property
    def items(self) -> Iterator[Item]:
        yield from chain(self.changes, self.held)
        yield from chain(self.later, self.held_later)
        yield from self.drift
        yield from self.outputs
        yield from self.failed_checks
        yield from self.findings
        yield from self.plan.diagnostics

    @property
    def is_worth_reading(self) -> bool:
        listed = self.changes or self.held or self.drift or self.failed_checks or self.findings
        return bool(listed or self.plan.diagnostics) or not self.plan.is_empty

    def held_back(self) -> "Review":
        """Gives the review of a root that the user holds back as a whole."""
        review = copy(self)
        review._held = self._held | set(map(id, (*self.changes, *self.later, *self.outputs)))
        return review

    def name(self, address: ObjectAddress | InstanceAddress) -> str:
        return address_text(address, self.secrets)

    def findings_at(self, change: Change) -> Sequence[Finding]:
        """Gives the policies' findings that name the change, the failures first."""
        return self._findings_at.get(str(change.address.instance), ()) if self.findings else ()

    def is_held(self, item: Item) -> bool:
        return id(item) in self._held

    def to_hold(self, change: Change) -> Change | None:
        """An action is held back with the change that triggers it, and `-invoke` not at all."""
        if change.action is not Action.INVOKE:
            return change
        by = change.address.trigger
        return self._by_address.get(ObjectAddress(by.resource)) if by else None

    @cached_property
    def _by_address(self) -> dict[ObjectAddress, Change]:
        return {change.address: change for change in chain(self.changes, self.held)}

    @cached_property
    def triggered(self) -> dict[ObjectAddress, list[ObjectAddress]]:
        """Gives the invocations that each change triggers."""
        found: dict[ObjectAddress, list[ObjectAddress]] = {}
        for each in chain(self.plan.invocations, self.held):
            if by := each.address.trigger:
                found.setdefault(ObjectAddress(by.resource), []).append(each.address)
        return found

    def leads_to_change(self, drift: Change) -> bool:
        """Tells whether the plan undoes the drift, or passes it on to another object."""
        return drift.address in self.drift_links.effects

    def redaction(self, change: Change | None = None) -> Redaction:
        if change is None or not has_marks(change):
            return self._common_redaction
        return Redaction(self.secrets, secret_parts(change.before, change.after))

    def awaited_reads(self, change: Change) -> list[Change]:
        """Lists the reads, put off by `depends_on`, whose unknowns may force a replacement."""
        state = self.plan.prior_state
        stored = state.objects.get(change.address) if state and self._put_off else None
        if stored is None:
            return []
        if all(is_known(part(change.after, keys_of(path))) for path in change.replace_paths):
            return []
        return [self._put_off[block] for block in stored.dependencies if block in self._put_off]

    @cached_property
    def _put_off(self) -> dict[str, Change]:
        reads = (c for c in self.changes if c.reason is Reason.DEPENDENCY_PENDING and c.causes)
        return {str(read.address.instance.config): read for read in reads}

    @cached_property
    def drift_links(self) -> DriftLinks:
        return DriftLinks(self.plan, self.changes, (each.change for each in self.drift))

    @cached_property
    def renames(self) -> dict[InstanceAddress, InstanceAddress]:
        """Pairs objects that are destroyed with new ones that look just the same."""
        if not {Kind.DELETE, Kind.CREATE} <= self.totals.counts.keys():
            return {}
        from iac_core.plans.rename_detection import likely_renames

        return likely_renames(self.changes)

    @cached_property
    def consequences(self) -> dict[InstanceAddress, list[Change]]:
        """Gives the replacements that each change triggers, and the reads that wait for it."""
        found: dict[InstanceAddress, list[Change]] = {}
        for change in self.changes:
            for cause in change.causes:
                found.setdefault(cause, []).append(change)
        return found
