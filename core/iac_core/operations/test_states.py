"""The files that keep a test's states, so that the real objects in them are never lost."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path

from msgspec.structs import replace

from iac_core import disk
from iac_core.backends.errored_state import keep_copy
from iac_core.backends.protocol import DEFAULT_WORKSPACE
from iac_core.backends.state_manager import journal_beside
from iac_core.config.inputs import Inputs
from iac_core.diagnostics import DiagnosticError
from iac_core.encryption.cipher import PLAIN, Cipher
from iac_core.evaluation.run_context import RunContext
from iac_core.operations.sources import Sources
from iac_core.stamps import random_id
from iac_core.state.file.codec import encode_state, fingerprint
from iac_core.state.journal.batches import Batches
from iac_core.state.journal.file import Checkpoint
from iac_core.state.journal.manager import JournalManager
from iac_core.state.model import State
from iac_core.values.model import Value

_UNSAFE = "A killed test would lose its objects"


def _encoded(state: State, lineage: str) -> bytes:
    return encode_state(replace(state, lineage=lineage, serial=1))


class StateFiles:
    def __init__(self, sources: Sources, run: RunContext) -> None:
        self._sources = sources
        self._run = run
        self._folder = sources.data_dir / "iac-tui" / "tests"
        self._new_folders = [f for f in (self._folder, *self._folder.parents) if not f.exists()]
        self._has_key: dict[Cipher, bool] = {}
        self._choices: tuple[Sources, ...] = (sources,)
        """The first of these that can evaluate the encryption block gives the key."""

    def with_variables(self, variables: Mapping[str, Value]) -> "StateFiles":
        files = copy(self)
        files._choices = (self._sources, replace(self._sources, fallback=Inputs.of(variables)))
        return files

    def fetch_key(self) -> None:
        """Blocks until the key is at hand, so that no checkpoint need wait for a key service."""
        self._working_cipher(self._sources)

    def warn_of_earlier(self) -> None:
        for path in sorted(self._folder.glob("*.tfstate")):
            self._run.warn(
                "An earlier test has not cleaned up",
                f"{self._shown(path)} holds real objects of a test that was killed, or that is "
                "still running. If it was killed, destroy them with `iac-tui destroy -state=FILE` "
                "and the same variables, in a copy that has no backend. That also names what was "
                "in flight. Then delete the file.",
                None,
            )

    def checkpoint(self, name: str, state: State) -> None:
        path = self._path(name)
        with self._warning():
            if state.objects:
                self._write(name, state)
                journal_beside(path).unlink(missing_ok=True)
            elif path.exists():
                journal_beside(path).unlink(missing_ok=True)
                path.unlink()
                with suppress(OSError):
                    for folder in self._new_folders:
                        folder.rmdir()

    def begin_journal(self, name: str, state: State, *, invokes: bool) -> Batches | None:
        path = self._path(name)
        with self._warning():
            base = Checkpoint(name, 1, fingerprint(self._write(name, state)))
            journal = journal_beside(path)
            manager = JournalManager(journal, None, str(path), DEFAULT_WORKSPACE, self._cipher())
            return Batches(manager.begin(base, invokes=invokes), self._warn_unwritable)
        return None

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.tfstate"

    def _write(self, name: str, state: State) -> bytes:
        """Returns what it wrote, unencrypted. The file's name is also the state's lineage."""
        data = _encoded(state, name)
        self._folder.mkdir(parents=True, exist_ok=True)
        disk.write_file(self._path(name), self._sealed(data, name))
        return data

    @contextmanager
    def _warning(self) -> Iterator[None]:
        try:
            yield
        except DiagnosticError as problem:
            self._run.warn(_UNSAFE, str(problem), None)
        except OSError as problem:
            self._warn_unwritable(problem)

    def _warn_unwritable(self, problem: OSError) -> None:
        detail = f"{self._shown(self._folder)} cannot be written: {problem.strerror or problem}."
        self._run.warn(_UNSAFE, detail, None)

    def rescue(self, state: State) -> str:
        lineage = random_id()
        try:
            data = self._sealed(_encoded(state, lineage), lineage)
        except DiagnosticError:
            return ""
        path = keep_copy(data, self._sources.settings.folder / "errored_test.tfstate")
        return self._shown(path) if path else ""

    def _shown(self, path: Path) -> str:
        folder = self._sources.settings.folder
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    def _sealed(self, data: bytes, lineage: str) -> bytes:
        return self._cipher().seal(data, {"serial": 1, "lineage": lineage})

    def _cipher(self) -> Cipher:
        """A test needs no key in OpenTofu, so the lack of one must not stop it or lose objects."""
        for sources in self._choices:
            if cipher := self._working_cipher(sources):
                return cipher
        detail = "The encryption block gives no key with this test's variables and credentials."
        self._run.warn("The test's state files are not encrypted", detail, None)
        return PLAIN

    def _working_cipher(self, sources: Sources) -> Cipher | None:
        """A key service that has refused once is not asked again."""
        with suppress(DiagnosticError):
            cipher = sources.encryption.state
            if cipher not in self._has_key:
                self._has_key[cipher] = False
                self._has_key[cipher] = bool(cipher.seal(b"{}"))
            return cipher if self._has_key[cipher] else None
        return None
