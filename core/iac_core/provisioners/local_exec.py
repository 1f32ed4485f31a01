"""The `local-exec` provisioner, which runs a command on this machine."""

import asyncio
import os

from iac_core.children.process import Child
from iac_core.diagnostics import error
from iac_core.provisioners.output import ProvisionerOutput
from iac_core.provisioners.protocol import ProvisionerRun, ProvisionerType
from iac_core.schema.model import Attribute, BlockSchema
from iac_core.values.model import ListValue, MapValue, ObjectValue, Value
from iac_core.values.text import quoted
from iac_core.values.types import BOOL, STRING, list_of, map_of


class LocalExec(ProvisionerType):
    SCHEMA = BlockSchema(
        {
            "command": Attribute(STRING, required=True),
            "environment": Attribute(map_of(STRING), optional=True),
            "interpreter": Attribute(list_of(STRING), optional=True),
            "quiet": Attribute(BOOL, optional=True),
            "working_dir": Attribute(STRING, optional=True),
        }
    )
    USES_CONNECTION = False

    def validate(self, config: ObjectValue, connection: ObjectValue | None) -> None:
        """The schema says all that can be checked before the command runs."""

    def check_installed(self) -> None:
        """This provisioner needs no extra."""

    async def run(self, invocation: ProvisionerRun) -> None:
        config = invocation.config
        command = config.items["command"]
        if not isinstance(command, str) or not command:
            raise error("Invalid local-exec command", "It is empty.")
        words = [*_interpreter(config.items["interpreter"]), command]
        quiet = config.items["quiet"] is True
        shown = "a quiet command" if quiet else f"[{' '.join(map(quoted, words))}]"
        invocation.log(f"Executing: {shown}")
        output = ProvisionerOutput(invocation.log)
        try:
            code = await _execute(words, invocation, output)
        except (OSError, ValueError) as problem:
            raise error("local-exec could not start its command", f"{problem}.") from None
        if code:
            ending = f"exited with status {code}" if code > 0 else f"was killed by signal {-code}"
            detail = "\n".join([f"Command: {shown if quiet else command}", *output.last_lines])
            raise error(f"local-exec command {ending}", detail)


async def _execute(words: list[str], invocation: ProvisionerRun, output: ProvisionerOutput) -> int:
    """Returns the exit status. If it is cancelled, it kills the command and all that it started."""
    place, added = invocation.config.items["working_dir"], invocation.config.items["environment"]
    variables = added.items if isinstance(added, MapValue) else {}
    folder = invocation.folder / place if isinstance(place, str) else invocation.folder
    environ = {**invocation.environ, **{k: v for k, v in variables.items() if isinstance(v, str)}}
    child = Child(invocation.name, words, folder, environ, merge_output=True)
    try:
        await _read_to_end(child, output)
        return await _exit_status(child)
    finally:
        if child.process.returncode is None:
            child.kill()
        child.release()


async def _read_to_end(child: Child, output: ProvisionerOutput) -> None:
    """Returns when the command, and whatever it left running, have let go of their pipe."""
    assert child.process.stdout
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def read(pipe: int) -> None:
        output.feed(data := os.read(pipe, 65536))
        if not data:
            ended.set()

    with child.process.stdout as pipe:
        loop.add_reader(pipe.fileno(), read, pipe.fileno())
        try:
            await ended.wait()
        finally:
            loop.remove_reader(pipe.fileno())
            output.flush()


async def _exit_status(child: Child) -> int:
    """Polls, since waiting for a command that has redirected its output would hold a thread."""
    pause = 0.001
    while (status := child.process.poll()) is None:
        await asyncio.sleep(pause)
        pause = min(pause * 2, 0.1)
    return status


def _interpreter(given: Value) -> list[str]:
    if isinstance(given, ListValue) and given.items:
        return [word for word in given.items if isinstance(word, str)]
    return ["/bin/sh", "-c"]
