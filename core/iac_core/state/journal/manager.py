"""Manages one state's journal: begun by an apply, folded in after a crash, then retired."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from iac_core import disk
from iac_core.addresses.resources import Mode, ObjectAddress
from iac_core.diagnostics import Diagnostics, error
from iac_core.encryption.cipher import Cipher
from iac_core.state.file.codec import fingerprint
from iac_core.state.journal.file import (
    VERSION,
    Checkpoint,
    Entry,
    Intent,
    JournalHeader,
    JournalInUse,
    JournalWriter,
    read_journal,
)
from iac_core.state.journal.recovery import (
    Leftovers,
    apply_changes,
    warn_interrupted,
    warn_overtaken,
    warn_recovered,
)
from iac_core.state.model import State


class JournalManager:
    def __init__(
        self, path: Path, link: Path | None, backend: str, workspace: str, cipher: Cipher
    ) -> None:
        self._path = path
        self._link = link
        self._header = JournalHeader(backend, workspace)
        self._cipher = cipher
        self._folded: Leftovers | None = None

    def _leftovers(self) -> Leftovers:
        try:
            return Leftovers(read_journal(self._path, self._cipher)[1])
        except FileNotFoundError:
            return Leftovers(())

    def fold(self, state: State, data: bytes, diagnostics: Diagnostics) -> bool:
        """Adds the journal's results to a state read from `data`, unless another has changed it."""
        self._folded = None
        try:
            leftovers = self._leftovers()
        except JournalInUse:
            return False
        warn_interrupted(leftovers.in_flight.values(), diagnostics)
        missing = leftovers.missing_from(state)
        # The fingerprint covers the lineage and the serial, and tells our write from another
        # tool's that took the same serial.
        if missing and fingerprint(data) not in leftovers.fingerprints:
            warn_overtaken(self._path, missing, diagnostics)
            return False
        if missing:
            apply_changes(state, missing)
            warn_recovered(missing, diagnostics)
        if leftovers.fingerprints:
            self._folded = leftovers
        return self._folded is not None

    def retire_folded(self) -> None:
        """Retires the journal once the state that came from `fold` has been stored."""
        if self._folded:
            self.retire(list(self._folded.in_flight.values()))

    def retire(self, in_flight: Sequence[Intent]) -> None:
        """Keeps only what later runs should name."""
        self._folded = None
        if in_flight:
            invokes = any(each.address.instance.resource.mode is Mode.ACTION for each in in_flight)
            self._write(in_flight, invokes=invokes).close()
        else:
            self._path.unlink(missing_ok=True)
            if self._link:
                self._link.unlink(missing_ok=True)

    def settle(self, address: ObjectAddress) -> None:
        """Stops naming an operation whose object has been accounted for since."""
        with suppress(JournalInUse):
            leftovers = self._leftovers()
            if not leftovers.changes and address in leftovers.in_flight:
                del leftovers.in_flight[address]
                self.retire(list(leftovers.in_flight.values()))

    def make_room(self, state: State, diagnostics: Diagnostics) -> None:
        """Sets aside a journal that holds results which `state` lacks."""
        try:
            missing = self._leftovers().missing_from(state)
        except JournalInUse:
            raise error(
                "Another apply is running",
                f"It is writing this state's journal, {self._path}. Wait for it to end.",
            ) from None
        if missing and not self._folded:
            kept = self._path.rename(disk.unused_name(self._path, "kept"))
            warn_overtaken(kept, missing, diagnostics)

    def begin(self, base: Checkpoint, *, invokes: bool = False) -> JournalWriter:
        if self._link:
            # The link may be there already, and a folder that takes none is no reason to stop.
            with suppress(OSError):
                self._link.parent.mkdir(parents=True, exist_ok=True)
                self._link.symlink_to(self._path)
        return self._write([base], invokes=invokes)

    def _write(self, first: Sequence[Entry], *, invokes: bool) -> JournalWriter:
        header = replace(self._header, journal=VERSION) if invokes else self._header
        return JournalWriter(self._path, header, first, self._cipher)
