"""Reads a journal that was left behind, and tells the user what it holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from iac_core.addresses.resources import ObjectAddress
from iac_core.diagnostics import Code, Diagnostic, Diagnostics
from iac_core.state.file.codec import same_object
from iac_core.state.journal.file import Checkpoint, Entry, Intent, JournalHeader
from iac_core.state.model import Changes, State, StoredObject

_MOST_NAMED = 50
_ADVICE = {
    "create": "The object may exist without being in the state. If so, import or delete it.",
    "invoke": "Check what the action did. To run it again, apply with -invoke.",
}


def apply_changes(state: State, changes: Changes) -> None:
    """Applies changes so that the objects stay in the order in which they were last written."""
    for address, stored in changes.items():
        state.objects.pop(address, None)
        if stored is not None:
            state.objects[address] = stored


class Leftovers:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.fingerprints: set[str] = set()
        self._lineage = ""
        self.changes: dict[ObjectAddress, StoredObject | None] = {}
        self.in_flight: dict[ObjectAddress, Intent] = {}
        for entry in entries:
            if isinstance(entry, Checkpoint):
                self.fingerprints.add(entry.sha256)
                self._lineage = entry.lineage
            elif isinstance(entry, Intent):
                self.in_flight[entry.address] = entry
            else:
                self.changes.update(entry.changes())
                if entry.settles:
                    self.in_flight.pop(entry.settles, None)

    def missing_from(self, state: State) -> Changes:
        """Returns the changes that a state lacks.

        A state of another lineage has not seen a deletion just because it lacks the object.
        """
        is_own = state.lineage == self._lineage
        return {
            at: new
            for at, new in self.changes.items()
            if not ((new or is_own) and same_object(state.objects.get(at), new))
        }


def warn_interrupted(intents: Iterable[Intent], diagnostics: Diagnostics) -> None:
    for intent in intents:
        diagnostics.warning(
            "Operation was interrupted",
            _interruption(intent),
            address=str(intent.address),
            code=Code.INTERRUPTED,
        )


def _interruption(intent: Intent) -> str:
    address = intent.address
    if intent.operation == "trigger" and address.trigger:
        return (
            f"The last apply ended before it had invoked {address}. If {address.trigger.resource} "
            f"was changed, no plan triggers that again: apply with -invoke='{address.instance}'"
        )
    advice = _ADVICE.get(intent.operation, "Check the object before you apply.")
    noun = "invocation" if intent.operation == "invoke" else intent.operation
    said = f"The last apply ended during the {noun} of {address}, and its result is not known."
    return f"{said} {advice}"


def after_importing(
    addresses: Iterable[ObjectAddress], diagnostics: Iterable[Diagnostic]
) -> tuple[Diagnostic, ...]:
    """Drops the warnings of interrupted operations that an import has settled."""
    imported = set(map(str, addresses))
    return tuple(
        d for d in diagnostics if d.code is not Code.INTERRUPTED or d.address not in imported
    )


def warn_recovered(changes: Changes, diagnostics: Diagnostics) -> None:
    diagnostics.warning(
        "Results recovered from the journal",
        "The last apply ended before it had saved the state. Its journal supplied the results "
        f"for:\n{_listing(changes)}",
    )


def warn_overtaken(path: Path, changes: Changes, diagnostics: Diagnostics) -> None:
    diagnostics.warning(
        "Journal was not folded into the state",
        "An apply ended before it had saved the state, and the state has been "
        f"changed since. The journal is kept in {path}. The state lacks its results for:\n"
        f"{_listing(changes)}\n"
        "Check these objects, and import any that exist but are not in the state.",
        code=Code.JOURNAL_NOT_FOLDED,
    )


def warn_stray(
    path: Path,
    header: JournalHeader | None,
    missing: Changes,
    in_flight: Iterable[Intent],
    diagnostics: Diagnostics,
) -> None:
    owner = f'the workspace "{header.workspace}" in {header.backend}' if header else "a state"
    parts = [
        f"An apply to {owner} ended early, and this directory has since changed its backend or the "
        f"backend's address. Its journal is kept in {path}."
    ]
    if missing:
        parts.append(f"The present state lacks its results for:\n{_listing(missing)}")
    if running := "\n".join(f"  {each.address} ({each.operation})" for each in in_flight):
        parts.append(f"These operations were interrupted:\n{running}")
    parts.append(
        "To recover results, go back to that backend and plan there before you apply here. Or "
        "check these objects, import any that the state lacks, and delete the journal."
    )
    diagnostics.warning("Unrecovered results for another backend", "\n".join(parts))


def _listing(changes: Changes) -> str:
    addresses = sorted(changes, key=ObjectAddress.order)
    lines = [f"  {at}{'' if changes[at] else ' (removed)'}" for at in addresses[:_MOST_NAMED]]
    if len(addresses) > _MOST_NAMED:
        lines.append(f"  and {len(addresses) - _MOST_NAMED} more")
    return "\n".join(lines)
