"""Runs a provider's process, from its start to its handshake and its end, without gRPC."""

import os
import re
import select
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from iac_core.children.process import Child

_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5,6",
}
# These would make the provider expect TLS, share its socket or multiplex it.
_WITHHELD = ("PLUGIN_CLIENT_CERT", "PLUGIN_UNIX_SOCKET_GROUP", "PLUGIN_MULTIPLEX_GRPC")
_LOGGERS = ("SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX")
# Go collects garbage less often, saving a quarter of a provider's time, until memory gets dear.
_COLLECTOR = {"GOGC": "800", "GOMEMLIMIT": "1536MiB"}
# A socket's path has at most 104 bytes, of which our folder and the provider's name take 35.
_LONGEST_TEMPORARY_FOLDER = 64
_LONGEST_LINE = 65536
_PANIC_LINES = 40
SHUT_DOWN = "was shut down."
HANDSHAKE_SECONDS = 60


class StartError(Exception):
    """The process did not become a provider. The message completes "The provider ..."."""


class Endpoint(Struct, frozen=True):
    protocol: int
    socket: str


class PluginProcess:
    def __init__(
        self,
        executable: Path,
        folder: Path,
        environ: Mapping[str, str],
        log: Callable[[str], None] | None,
    ) -> None:
        self._executable = executable
        self._folder = folder
        self.environ = _environment(executable, environ, quiet=log is None)
        self._log = log
        self._lock = threading.RLock()
        self._running: _Running | None = None
        self._was_killed = False
        self.endpoint: Future[Endpoint] = Future()
        """The future fails with `StartError` if there is no handshake."""
        self.endpoint.set_running_or_notify_cancel()

    @classmethod
    def start(
        cls,
        executable: Path,
        folder: Path,
        environ: Mapping[str, str],
        log: Callable[[str], None] | None = None,
    ) -> "PluginProcess":
        """Returns at once. `log` gets the provider's log, secrets and all, on another thread."""
        process = cls(executable, folder, environ, log)
        process._begin(move_temporary_folder=False)
        return process

    def kill(self, patience: float = 0) -> None:
        """Ends the process, if it has not ended by itself within `patience` seconds."""
        with self._lock:
            running, self._running, self._was_killed = self._running, None, True
        if running:
            running.end(patience)

    @property
    def is_running(self) -> bool:
        """A process that is about to start counts as running."""
        with self._lock:
            if self._running:
                return self._running.is_running
            return not (self._was_killed or self.endpoint.done())

    def last_words(self) -> str:
        """Says how the process ended, with any panic, or nothing if it runs. It blocks briefly."""
        running = self._running
        return running.last_words() if running else SHUT_DOWN

    def _begin(self, *, move_temporary_folder: bool) -> None:
        threading.Thread(target=self._serve, args=(move_temporary_folder,), daemon=True).start()

    def _serve(self, move_temporary_folder: bool) -> None:
        try:
            running = self._launch(move_temporary_folder)
        except StartError as problem:
            self.endpoint.set_exception(problem)
            return
        try:
            self._accept(running, running.handshake())
        except StartError as problem:
            self.endpoint.set_exception(problem)
        running.discard_output()

    def _launch(self, move_temporary_folder: bool) -> "_Running":
        with self._lock:
            if self._was_killed:
                raise StartError(SHUT_DOWN)
            try:
                self._running = _Running(
                    self._executable, self._folder, self.environ, self._log, move_temporary_folder
                )
            except (OSError, ValueError) as problem:
                reason = problem.strerror if isinstance(problem, OSError) else problem
                raise StartError(f"could not be run: {self._executable}: {reason}.") from None
            return self._running

    def _accept(self, running: "_Running", endpoint: Endpoint) -> None:
        if os.path.dirname(endpoint.socket) == running.sockets:
            self.endpoint.set_result(endpoint)
            return
        # An older provider listens in TMPDIR. Moving that for every provider would also move the
        # files of the programs that they run, so it is moved only for those that need it.
        with self._lock:
            if running.moved_temporary_folder or self._was_killed:
                raise StartError("listens where other users could reach it.")
            self._running = None
            running.end(0)
        with suppress(OSError):
            os.unlink(endpoint.socket)
        self._begin(move_temporary_folder=True)


class _Running:
    """Represents one run of the binary."""

    def __init__(
        self,
        executable: Path,
        folder: Path,
        environ: Mapping[str, str],
        log: Callable[[str], None] | None,
        move_temporary_folder: bool,
    ) -> None:
        temporary = os.path.abspath(environ.get("TMPDIR") or "/tmp")
        usable = len(os.fsencode(temporary)) <= _LONGEST_TEMPORARY_FOLDER
        usable = usable and os.access(temporary, os.W_OK)
        self.sockets = tempfile.mkdtemp(prefix="iac-tui-", dir=temporary if usable else "/tmp")
        self.moved_temporary_folder = move_temporary_folder or not usable
        places = {"PLUGIN_UNIX_SOCKET_DIR": self.sockets}
        if self.moved_temporary_folder:
            places["TMPDIR"] = self.sockets
        try:
            self._child = Child(
                f"The provider {_provider_name(executable)}",
                [executable.absolute()],
                folder,
                {**environ, **places},
                scratch_folder=self.sockets,
            )
        except OSError:
            os.rmdir(self.sockets)
            raise
        self._process = self._child.process
        self._panic: list[str] = []
        self._reader = threading.Thread(target=self._read_log, args=(log,), daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        # Something that it started may keep its output open after it has died.
        return self._reader.is_alive() and self._process.poll() is None

    def handshake(self) -> Endpoint:
        assert self._process.stdout
        output = select.poll()
        output.register(self._process.stdout, select.POLLIN)
        if not output.poll(HANDSHAKE_SECONDS * 1000):
            raise StartError(f"gave no handshake within {HANDSHAKE_SECONDS} seconds.")
        line = self._process.stdout.readline(_LONGEST_LINE)
        if not line:
            raise StartError(self.last_words() or "closed its output without a handshake.")
        match os.fsdecode(line).strip().split("|"):
            case ["1", "5" | "6" as protocol, "unix", socket, "grpc", *_]:
                return Endpoint(int(protocol), socket)
            case ["1", "5" | "6", "tcp", *_]:
                raise StartError("listens on TCP. Only Unix sockets are supported.")
            case ["1", protocol, *_] if protocol.isdigit():
                raise StartError(f"speaks protocol {protocol}. Only 5 and 6 are supported.")
        raise StartError("printed something other than a provider's handshake.")

    def discard_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            while output.read(_LONGEST_LINE):
                pass

    def _read_log(self, log: Callable[[str], None] | None) -> None:
        assert self._process.stderr
        with self._process.stderr as errors:
            while line := errors.readline(_LONGEST_LINE):
                if log:
                    log(line.decode(errors="replace").rstrip())
                panicking = self._panic or line.startswith((b"panic: ", b"fatal error: "))
                # Other goroutines go on logging, as JSON, while one panics.
                if panicking and len(self._panic) < _PANIC_LINES and not line.startswith(b"{"):
                    self._panic.append(line.decode(errors="replace").rstrip())

    def last_words(self) -> str:
        self._reader.join(1)
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return ""
        self._release()
        ending = f"was killed by signal {-code}." if code < 0 else f"exited with status {code}."
        return "\n".join([ending, "", *self._panic]).rstrip()

    def end(self, patience: float) -> None:
        self._reader.join(patience)
        if self.is_running:
            self._child.kill()
        else:
            # What a provider leaves behind on purpose, such as a tunnel, may serve the next one.
            self._process.kill()
        self._release()
        self._process.wait()

    def _release(self) -> None:
        self._child.release()
        shutil.rmtree(self.sockets, ignore_errors=True)


def _provider_name(executable: Path) -> str:
    return re.sub(r"^terraform-provider-|_v\d.*", "", executable.name)


def _environment(executable: Path, environ: Mapping[str, str], *, quiet: bool) -> dict[str, str]:
    kept = {name: value for name, value in environ.items() if name not in _WITHHELD}
    if quiet:
        # Unless told otherwise a provider formats a trace of every call, which doubles its work.
        own = f"PROVIDER_{_provider_name(executable).upper().replace('-', '_')}"
        kept |= {f"TF_LOG_{logger}": "off" for logger in (*_LOGGERS, own)}
    return _COLLECTOR | kept | _HANDSHAKE
