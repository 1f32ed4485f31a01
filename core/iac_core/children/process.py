"""Starts every child program, with pipes, a terminal to prompt on, and no life after ours."""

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
    """Runs a program in a process session of its own, so that Ctrl-C reaches only us."""

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        folder: Path | None,
        environ: Mapping[str, str],
        *,
        merge_output: bool = False,
        is_interactive: bool = False,
        takes_input: bool = False,
        scratch_folder: str = "",
    ) -> None:
        """`name` heads its prompts. If we are killed, `scratch_folder` is removed.

        One that `is_interactive` has its terminal, if any, as standard input and standard error.
        """
        prompts = attended_prompts()
        self._terminal = prompts.new_terminal(name) if prompts else None
        stream = self._terminal.open_stream() if self._terminal and is_interactive else None
        try:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=environ,
                stdin=subprocess.PIPE if takes_input else stream or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stream or (subprocess.STDOUT if merge_output else subprocess.PIPE),
                start_new_session=True,
                preexec_fn=self._terminal.adopt if self._terminal else None,
            )
        except (OSError, ValueError):
            self._close_terminal()
            raise
        finally:
            if stream:
                os.close(stream)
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

    @property
    def last_said(self) -> bytes:
        """Returns what the released child wrote on its terminal after its last answer."""
        return self._terminal.last_said if self._terminal else b""

    def _close_terminal(self) -> None:
        if self._terminal:
            self._terminal.close()


_helpers: set[Child] = set()


def run_helper(
    name: str,
    command: Sequence[str | Path],
    environ: Mapping[str, str],
    folder: Path | None = None,
    *,
    is_interactive: bool = False,
    timeout: float | None = None,
    input: bytes | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Runs a program such as git to its end, and captures its output, as `subprocess.run` does."""
    with own_terminal() as terminal:
        # Where nobody passes prompts on, the helper can only ask on our own terminal.
        shares_terminal = terminal is not None and attended_prompts() is None
    if shares_terminal:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environ,
            input=input,
            stdin=None if is_interactive or input is not None else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if is_interactive else subprocess.PIPE,
            timeout=timeout,
        )
        return subprocess.CompletedProcess(
            command, done.returncode, done.stdout, done.stderr or b""
        )
    child = Child(
        name, command, folder, environ, is_interactive=is_interactive, takes_input=input is not None
    )
    _helpers.add(child)
    try:
        output, errors = child.process.communicate(input, timeout)
    except (KeyboardInterrupt, subprocess.TimeoutExpired):
        child.kill()
        raise
    finally:
        _helpers.discard(child)
        child.release()
    status = child.process.returncode
    return subprocess.CompletedProcess(command, status, output, errors or child.last_said)


def kill_helpers() -> None:
    """Ends the waits of `run_helper`, from any thread."""
    for child in list(_helpers):
        child.kill()
