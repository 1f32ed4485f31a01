"""The one way to start a program: with pipes, a terminal to prompt on, and no life after ours."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from iac_core.children.terminal import attended_prompts, own_terminal

# Its input is a pipe that only we hold, so `read` returns when we die, however that happens.
_WATCHDOG = 'read _; kill -s KILL -- "-$1"; [ -z "$2" ] || rm -rf -- "$2"'


class Child:
    """A program in a session of its own, so that Ctrl-C reaches only us."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        folder: Path | None,
        environ: Mapping[str, str],
        *,
        merge_output: bool = False,
        scratch_folder: str = "",
    ) -> None:
        """`name` heads its prompts. If we are killed, `scratch_folder` is removed."""
        prompts = attended_prompts()
        self._terminal = prompts.new_terminal(name) if prompts else None
        try:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=environ,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_output else subprocess.PIPE,
                start_new_session=True,
                preexec_fn=self._terminal.adopt if self._terminal else None,
            )
        except (OSError, ValueError):
            self._close_terminal()
            raise
        try:
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, "watchdog", str(self.process.pid), scratch_folder],
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError:
            self.kill()
            self._close_terminal()
            raise

    def kill(self) -> None:
        """Kills the program and all that it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def release(self) -> None:
        """Call this once the program has ended, since its id may be given to another."""
        assert self._watchdog.stdin
        self._watchdog.kill()
        self._watchdog.wait()
        self._watchdog.stdin.close()
        self._close_terminal()

    def _close_terminal(self) -> None:
        if self._terminal:
            self._terminal.close()


_helpers: set[Child] = set()


def run_helper(
    name: str, command: Sequence[str | Path], environ: Mapping[str, str], folder: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a program such as git to its end, and captures its output."""
    with own_terminal() as terminal:
        # Where nobody passes prompts on, the helper can only ask on our own terminal.
        shares_terminal = terminal is not None and attended_prompts() is None
    if shares_terminal:
        return subprocess.run(
            command, cwd=folder, env=environ, stdin=subprocess.DEVNULL, capture_output=True
        )
    _helpers.add(child := Child(name, command, folder, environ))
    try:
        output, errors = child.process.communicate()
    except KeyboardInterrupt:
        child.kill()
        raise
    finally:
        _helpers.discard(child)
        child.release()
    return subprocess.CompletedProcess(command, child.process.returncode, output, errors)


def kill_helpers() -> None:
    """Ends the waits of `run_helper`, from any thread."""
    for child in list(_helpers):
        child.kill()
