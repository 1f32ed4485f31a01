"""The `local-exec` provisioner."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path

from iac_core.children.process import Child
from iac_core.providers.builtin.in_process import provider_error
from iac_core.providers.protocol import ProviderDiagnostics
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


class _Output:
    """Ends when the command, and whatever it left running, have let go of their pipe."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self.ended = asyncio.Event()
        self.last_lines: deque[str] = deque(maxlen=_LINES_IN_ERROR)
        self._log = log
        self._unfinished = b""

    def read(self, pipe: int) -> None:
        data = os.read(pipe, 65536)
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in lines:
            self._say(line)
        if not data:
            self.end()
        elif len(self._unfinished) > _LONGEST_LINE:
            self._flush()

    def end(self) -> None:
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
        self._running: dict[Child, _Output] = {}
        self._stops = 0

    async def run(
        self, config: Value, log: Callable[[str], None], name: str = "A provisioner"
    ) -> ProviderDiagnostics:
        """Only a complaint's detail repeats the command and the end of its output."""
        assert isinstance(config, ObjectValue)
        command = config.items["command"]
        if not isinstance(command, str) or not command:
            return [provider_error("Invalid local-exec command", "It is empty.", ("command",))]
        words = [*_interpreter(config.items["interpreter"]), command]
        quiet = config.items["quiet"] is True
        shown = "a quiet command" if quiet else f"[{' '.join(map(quoted, words))}]"
        log(f"Executing: {shown}")
        output, stops = _Output(log), self._stops
        try:
            code = await self._execute(name, words, config, output)
        except (OSError, ValueError) as problem:
            return [provider_error("local-exec could not start its command", f"{problem}.")]
        if stops != self._stops:
            return [provider_error("local-exec command was stopped", "It may have done only part.")]
        if code == 0:
            return ()
        ending = f"exited with status {code}" if code > 0 else f"was killed by signal {-code}"
        detail = "\n".join([f"Command: {shown if quiet else command}", *output.last_lines])
        return [provider_error(f"local-exec command {ending}", detail)]

    def stop(self) -> None:
        """Kills the commands that are running, and all that they started. Call it on their loop."""
        self._stops += 1
        for child, output in self._running.items():
            child.kill()
            # A daemon that has left the group may still hold the pipe open.
            output.end()

    async def _execute(
        self, name: str, words: list[str], config: ObjectValue, output: _Output
    ) -> int:
        place, added = config.items["working_dir"], config.items["environment"]
        variables = added.items if isinstance(added, MapValue) else {}
        folder = self._folder / place if isinstance(place, str) else self._folder
        environ = {**self._environ, **{k: v for k, v in variables.items() if isinstance(v, str)}}
        child = Child(name, words, folder, environ, merge_output=True)
        self._running[child] = output
        try:
            await _read_to_end(child, output)
            return await _exit_status(child)
        finally:
            del self._running[child]
            if child.process.returncode is None:
                child.kill()
            child.release()


async def _read_to_end(child: Child, output: _Output) -> None:
    assert child.process.stdout
    loop = asyncio.get_running_loop()
    with child.process.stdout as pipe:
        loop.add_reader(pipe.fileno(), output.read, pipe.fileno())
        try:
            await output.ended.wait()
        finally:
            loop.remove_reader(pipe.fileno())


async def _exit_status(child: Child) -> int:
    """Polls, since a command that has redirected its output would hold a thread for long."""
    pause = 0.001
    while (status := child.process.poll()) is None:
        await asyncio.sleep(pause)
        pause = min(pause * 2, 0.1)
    return status


def _interpreter(given: Value) -> list[str]:
    if isinstance(given, ListValue) and given.items:
        return [word for word in given.items if isinstance(word, str)]
    return ["/bin/sh", "-c"]
