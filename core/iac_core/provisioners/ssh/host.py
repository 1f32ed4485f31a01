"""What a provisioner does on a host that it has logged in to."""

import posixpath
import random
import shlex
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from io import BytesIO
from pathlib import Path
from subprocess import list2cmdline
from typing import BinaryIO

import asyncssh

from iac_core.diagnostics import DiagnosticError
from iac_core.provisioners.connection import SshConnection
from iac_core.provisioners.output import ProvisionerOutput
from iac_core.provisioners.ssh.scp import ScpUpload


class RemoteHost:
    def __init__(self, client: asyncssh.SSHClientConnection, connection: SshConnection) -> None:
        self._client = client
        self._connection = connection

    async def upload(self, content: BinaryIO, destination: str, mode: int = 0o644) -> None:
        """Writes a file into a directory that exists."""
        directory = posixpath.dirname(destination) or "."
        # Without -d, scp would write the file in the place of a directory that is missing.
        async with self._scp("-d", "-t", directory) as scp:
            await scp.file(posixpath.basename(destination.rstrip("/")), content, mode)

    async def upload_directory(
        self, source: Path, destination: str, *, contents_only: bool
    ) -> None:
        """Copies a directory. If the destination is missing, the copy takes its name."""
        flags = ("-d", "-r") if contents_only else ("-r",)
        async with self._scp(*flags, "-t", destination) as scp:
            await (scp.contents(source) if contents_only else scp.directory(source))

    async def run_script(self, script: bytes, output: ProvisionerOutput) -> str:
        """Returns how the script failed, or nothing if it succeeded."""
        path = self._connection.script_path.replace("%RAND%", str(random.getrandbits(31)))
        command = path
        if not self._connection.is_windows:
            script = script if script.startswith(b"#!") else b"#!/bin/sh\n" + script
            # scp leaves the mode of a file that exists as it is.
            command = f"chmod 700 {shlex.quote(path)} && {shlex.quote(path)}"
        # A script may hold secrets, so other users of the host must not read it.
        await self.upload(BytesIO(script), path, 0o700)
        if failure := await self._run(command, output):
            return failure
        # The script may have shut the host down.
        with suppress(asyncssh.Error, OSError, EOFError, DiagnosticError):
            await self.upload(BytesIO(), path, 0o700)
        return ""

    async def _run(self, command: str, output: ProvisionerOutput) -> str:
        """Runs it on a terminal, so that the host hangs up on it when the connection ends."""
        process = await self._client.create_process(
            command,
            term_type=None if self._connection.is_windows else "xterm",
            term_size=(80, 40),
            term_modes={asyncssh.PTY_ECHO: 0},
            stdin=asyncssh.DEVNULL,
            stderr=asyncssh.STDOUT,
            encoding=None,
        )
        try:
            while data := await process.stdout.read(65536):
                output.feed(data)
        finally:
            output.flush()
        await process.wait_closed()
        if process.exit_signal:
            return f"was killed by signal {process.exit_signal[0]}"
        if process.exit_status is None:
            return "lost its connection"
        return f"exited with status {process.exit_status}" if process.exit_status else ""

    @asynccontextmanager
    async def _scp(self, *arguments: str) -> AsyncIterator[ScpUpload]:
        *flags, path = arguments
        words = ["scp", *flags, f"./{path}" if path.startswith("-") else path]
        command = list2cmdline(words) if self._connection.is_windows else shlex.join(words)
        async with self._client.create_process(command, encoding=None) as process:
            upload = ScpUpload(process)
            await upload.acknowledged()
            yield upload
            await upload.finish()
