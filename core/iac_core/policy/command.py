"""Runs one policy command to its end."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from iac_core.children.process import Child
from iac_core.stopping import Stop, StopSignal


class CommandOutput(Struct, frozen=True):
    stdout: str = ""
    stderr: str = ""
    status: int = 0
    problem: str = ""
    """This says why the command gave no verdict, if it gave none."""


async def run_command(
    command: Sequence[str],
    folder: Path,
    environ: Mapping[str, str],
    document: bytes,
    timeout: float,
    stop: StopSignal,
) -> CommandOutput:
    """A message names only the program, since its arguments may hold a token."""
    program = command[0]
    try:
        child = Child(program, command, folder, environ, takes_input=True)
    except OSError as problem:
        return CommandOutput(problem=f"{program} cannot be run: {problem.strerror or problem}.")

    def wait() -> CommandOutput:
        try:
            with child.process:
                try:
                    streams = child.process.communicate(document, timeout)
                except subprocess.TimeoutExpired:
                    child.kill()
                    return CommandOutput(
                        problem=f"{program} did not end within {timeout:g} seconds."
                    )
        finally:
            child.release()
        stdout, stderr = (each.decode("utf-8-sig", errors="replace") for each in streams)
        status = child.process.returncode
        killed = f"{program} was ended by signal {-status}." if status < 0 else ""
        return CommandOutput(stdout, stderr, status, killed)

    with stop.on(Stop.GRACEFUL, child.kill):
        return await stop.in_thread(wait, Stop.GRACEFUL)
