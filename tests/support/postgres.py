"""A real PostgreSQL server on loopback, for the length of a `with` block."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import peers


def _programs():
    on_path = shutil.which("initdb")
    folders = [Path(on_path).resolve().parent] if on_path else []
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in folders:
        if (folder / "pg_ctl").exists():
            return folder
    if Path(peers.program("pg_ctl")).exists():
        return Path(peers.program("pg_ctl")).resolve().parent
    return pytest.skip("no PostgreSQL server is installed")


@contextlib.contextmanager
def local_postgres(identity_file=None):
    """Yields an empty database's connection string. The file holds a certificate and its key."""
    programs = _programs()
    # The server refuses to run as root, and other users cannot enter pytest's own folders.
    owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    identity = {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []} if owner else {}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if owner:
            os.chown(folder, owner.pw_uid, owner.pw_gid)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **identity)
            assert done.returncode == 0, done.stdout + done.stderr

        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        settings = f"-h 127.0.0.1 -p {port} -k '' -F"
        if identity_file:
            own = Path(shutil.copy(identity_file, f"{folder}/data/server.crt"))
            own.chmod(0o600)
            if owner:
                os.chown(own, owner.pw_uid, owner.pw_gid)
            settings += " -c ssl=on -c ssl_key_file=server.crt"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        try:
            yield f"postgres://test@127.0.0.1:{port}/postgres?sslmode=disable"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
