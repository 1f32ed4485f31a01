"""The `local-exec` provisioner."""

import asyncio
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from iac_core.providers.in_process import complaint
from iac_core.providers.protocol import Complaints
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ListValue, MapValue, ObjectValue, Value
from iac_core.values.text import quoted
from iac_core.values.types import BOOL, STRING, list_of, map_of

SCHEMA = BlockSchema(
    {
        "command": Attribute(STRING, required=True),
        "environment": Attribute(map_of(STRING), optional=True),
        "interpreter": Attribute(list_of(STRING), optional=True),
        "quiet": Attribute(BOOL, optional=True),
        "working_dir": Attribute(STRING, optional=True),
    }
)

_LONGEST_LINE = 1 << 20
_LINES_IN_ERROR = 40


class _Run(asyncio.SubprocessProtocol):
    """Ends when the command has, and whatever it left running has let go of its output."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self.ended = asyncio.Event()
        self.last_lines: deque[str] = deque(maxlen=_LINES_IN_ERROR)
        self._log = log
        self._unfinished = b""

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in lines:
            self._say(line)
        if len(self._unfinished) > _LONGEST_LINE:
            self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        self._flush()
        self.ended.set()

    def _flush(self) -> None:
        if self._unfinished:
            self._say(self._unfinished)
            self._unfinished = b""

    def _say(self, line: bytes) -> None:
        text = line.decode(errors="replace").removesuffix("\r")
        self.last_lines.append(text)
        self._log(text)


class LocalExec:
    def __init__(self, folder: Path, environ: Mapping[str, str]) -> None:
        self._folder = folder
        self._environ = environ
        self._running: set[asyncio.SubprocessTransport] = set()
        self._stops = 0

    async def run(self, config: Value, log: Callable[[str], None]) -> Complaints:
        """Only a complaint's detail repeats the command and the end of its output."""
        assert isinstance(config, ObjectValue)
        command = config.items["command"]
        if not isinstance(command, str) or not command:
            return [complaint("Invalid local-exec command", "It is empty.", ("command",))]
        words = [*_interpreter(config.items["interpreter"]), command]
        quiet = config.items["quiet"] is True
        shown = "a quiet command" if quiet else f"[{' '.join(map(quoted, words))}]"
        log(f"Executing: {shown}")
        output, stops = _Run(log), self._stops
        try:
            code = await self._execute(words, config, output)
        except (OSError, ValueError) as problem:
            return [complaint("local-exec could not start its command", f"{problem}.")]
        if stops != self._stops:
            return [complaint("local-exec command was stopped", "It may have done only part.")]
        if code == 0:
            return ()
        ending = f"exited with status {code}" if code > 0 else f"was killed by signal {-code}"
        detail = "\n".join([f"Command: {shown if quiet else command}", *output.last_lines])
        return [complaint(f"local-exec command {ending}", detail)]

    def stop(self) -> None:
        """Kills the commands that are running, and all that they started. Call it on their loop."""
        self._stops += 1
        for transport in self._running:
            _kill(transport)

    async def _execute(self, words: list[str], config: ObjectValue, output: _Run) -> int:
        place, added = config.items["working_dir"], config.items["environment"]
        variables = added.items if isinstance(added, MapValue) else {}
        stops = self._stops
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: output,
            *words,
            cwd=self._folder / place if isinstance(place, str) else self._folder,
            env={**self._environ, **{k: v for k, v in variables.items() if isinstance(v, str)}},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._running.add(transport)
        try:
            if stops != self._stops:
                _kill(transport)
            await output.ended.wait()
        finally:
            self._running.discard(transport)
            transport.close()
        return transport.get_returncode() or 0


def _interpreter(given: Value) -> list[str]:
    if isinstance(given, ListValue) and given.items:
        return [word for word in given.items if isinstance(word, str)]
    return ["/bin/sh", "-c"]


def _kill(transport: asyncio.SubprocessTransport) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(transport.get_pid(), signal.SIGKILL)
    # A daemon that has left the group may still hold the output open.
    if output := transport.get_pipe_transport(1):
        output.close()
