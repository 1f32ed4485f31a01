"""The sending side of the SCP protocol.

OpenTofu uses SCP, so hosts need have no SFTP. The library's client sends only files on disk, with
their own modes, where this one also sends text from memory, with the modes that OpenTofu gives.
"""

import asyncio
import os
from pathlib import Path
from typing import BinaryIO

import asyncssh

from iac_core.diagnostics import DiagnosticError, error

_CHUNK = 1 << 18
_NOT_FOUND = 127


class ScpUpload:
    """Talks to an `scp -t` on the host, and raises `DiagnosticError` if that refuses something."""

    def __init__(self, process: asyncssh.SSHClientProcess[bytes]) -> None:
        self._process = process

    async def file(self, name: str, content: BinaryIO, mode: int = 0o644) -> None:
        left = content.seek(0, os.SEEK_END)
        content.seek(0)
        await self._announce(f"C{mode:04o} {left}", name)
        while left:
            if not (chunk := await asyncio.to_thread(content.read, min(left, _CHUNK))):
                raise _failed(f"{name} became shorter while it was copied.")
            self._process.stdin.write(chunk)
            await self._process.stdin.drain()
            left -= len(chunk)
        await self._send(b"\0")

    async def directory(self, path: Path) -> None:
        await self._announce("D0755 0", path.name)
        await self.contents(path)
        await self._send(b"E\n")

    async def contents(self, directory: Path) -> None:
        """Sends all that a directory holds, following links."""
        for path in sorted(directory.iterdir()):
            if path.is_dir():
                await self.directory(path)
            elif path.is_file():
                with path.open("rb") as content:
                    await self.file(path.name, content)
            else:
                raise _failed(f"{path} is neither a file nor a directory, nor a link to one.")

    async def acknowledged(self) -> None:
        status = await self._process.stdout.read(1)
        if not status:
            raise await self._ended()
        if status != b"\0":
            said = status.strip(b"\1\2") + await self._process.stdout.readline()
            raise _failed(said.decode(errors="replace").strip())

    async def finish(self) -> None:
        self._process.stdin.write_eof()
        if (await self._process.wait()).exit_status:
            raise _failed("scp on the host ended with an error.")

    async def _announce(self, header: str, name: str) -> None:
        if "\n" in name:
            raise _failed(f"SCP cannot send {name!r}, whose name holds a line break.")
        await self._send(os.fsencode(f"{header} {name}\n"))

    async def _send(self, message: bytes) -> None:
        self._process.stdin.write(message)
        await self.acknowledged()

    async def _ended(self) -> DiagnosticError:
        said = (await self._process.stderr.read()).decode(errors="replace").strip()
        await self._process.wait_closed()
        if self._process.exit_status == _NOT_FOUND:
            return _failed("The host has no scp program. Install OpenSSH's client there.")
        return _failed(said or "scp on the host ended early.")


def _failed(detail: str) -> DiagnosticError:
    return error("Upload failed", detail)
