"""Runs a program of the `external` key provider or method: a header line, then JSON each way."""

import subprocess
from base64 import b64encode
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from iac_core.children.process import run_helper
from iac_core.encryption.protocol import BlockSettings, EncryptionError

_T = TypeVar("_T")
_SECONDS = 60


class _Header(msgspec.Struct, frozen=True):
    magic: str
    version: int


class ExternalProgram:
    def __init__(self, settings: BlockSettings, argument: str, magic: str) -> None:
        """`argument` holds the command, and `magic` is what the program must first announce."""
        self._settings = settings
        self._command = settings.options.texts(argument)
        self._header = _Header(magic, 1)
        if not self._command or not self._command[0]:
            raise settings.options.invalid(f'"{argument}" must name a program')

    def ask(self, request: object, shape: type[_T], secrets: Iterable[bytes] = ()) -> _T:
        """Returns the program's answer. No error quotes that, the arguments or the `secrets`."""
        done = self._run(msgspec.json.encode(request))
        if done.returncode:
            said = done.stderr
            for secret in filter(None, secrets):
                said = said.replace(b64encode(secret), b"***").replace(secret, b"***")
            ending = f"exited with status {done.returncode}"
            raise self.failure(f"{ending}. {said.decode(errors='replace').strip()}".rstrip(". "))
        header, _, answer = done.stdout.partition(b"\n")
        if _decoded(header, _Header) != self._header:
            raise self.failure(f"did not begin with {msgspec.json.encode(self._header).decode()}")
        if (result := _decoded(answer, shape)) is None:
            raise self.failure("gave an answer that does not follow the protocol")
        return result

    def failure(self, predicate: str) -> EncryptionError:
        return EncryptionError(f'The program "{self._command[0]}" {predicate}.')

    def _run(self, request: bytes) -> subprocess.CompletedProcess[bytes]:
        environ, folder = self._settings.options.environ, self._settings.folder
        try:
            return run_helper(
                self._command[0], self._command, environ, folder, timeout=_SECONDS, input=request
            )
        except subprocess.TimeoutExpired:
            raise self.failure(f"did not answer within {_SECONDS} seconds") from None
        except (OSError, ValueError) as problem:
            raise self.failure(f"cannot be started: {problem}") from None


def _decoded(data: bytes, shape: type[_T]) -> _T | None:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
