"""A profile's `credential_process` prints the credentials that this module reads."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from botocore.credentials import Credentials, RefreshableCredentials
from msgspec import Struct, json

from iac_core.children.process import run_helper

_TIMEOUT_SECONDS = 60


class _Printed(Struct, frozen=True, rename="pascal"):
    version: Literal[1]
    access_key_id: str
    secret_access_key: str
    session_token: str | None = None
    expiration: str | None = None


def process_credentials(command: str, folder: Path, environ: Mapping[str, str]) -> Credentials:
    """The command runs in a shell, and again whenever its credentials are about to expire."""

    def fetch() -> dict[str, str]:
        printed = _run(command, folder, environ)
        return {
            "access_key": printed.access_key_id,
            "secret_key": printed.secret_access_key,
            "token": printed.session_token or "",
            "expiry_time": printed.expiration or "",
        }

    first = fetch()
    if not first["expiry_time"]:
        return Credentials(first["access_key"], first["secret_key"], first["token"] or None)
    try:
        return RefreshableCredentials.create_from_metadata(first, fetch, "custom-process")
    except ValueError:
        raise OSError("the Expiration that credential_process printed is not a time") from None


def _run(command: str, folder: Path, environ: Mapping[str, str]) -> _Printed:
    try:
        done = run_helper(
            "The profile's credential_process",
            ["/bin/sh", "-c", command],
            environ,
            folder,
            is_interactive=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"credential_process did not end in {_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise OSError(f"credential_process exited with status {done.returncode}. {said}")
    try:
        return json.decode(done.stdout, type=_Printed)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise OSError(
            "credential_process must print JSON with Version 1, AccessKeyId and SecretAccessKey"
        ) from None
