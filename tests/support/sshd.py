"""OpenSSH's server on loopback, run without privileges for an account that only it knows."""

import contextlib
import glob
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import peers

USER = "deployer"


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


def certify(key, authority, principal, *flags):
    command = ["ssh-keygen", "-q", "-s", authority, "-I", "test", "-n", principal, *flags, key]
    subprocess.run(command, check=True)
    return Path(f"{key}-cert.pub")


@dataclass(frozen=True)
class Sshd:
    """`key` may log in, and so may a key that `authority` certifies. It certifies the host too."""

    port: int
    key: Path
    host_key: Path
    authority: Path


@contextlib.contextmanager
def sshd(folder):
    program = shutil.which("sshd", path="/usr/sbin")
    wrapper = glob.glob("/usr/lib/*/libnss_wrapper.so")
    if not program or not wrapper:
        pytest.skip("Install openssh-server and libnss-wrapper.")
    server = Sshd(peers.free_port(), *(new_key(folder / name) for name in ("user", "host", "ca")))
    uid, gid = os.getuid(), os.getgid()
    if uid == 0:
        # Started by root, it separates privileges, and needs this directory and the account sshd.
        os.makedirs("/run/sshd", exist_ok=True)
    (folder / "passwd").write_text(
        f"{USER}:x:{uid}:{gid}::{folder}:/bin/sh\nsshd:x:65534:65534::/:/bin/false\n"
    )
    (folder / "group").write_text(f"{USER}:x:{gid}:\n")
    (folder / "config").write_text(f"""
        ListenAddress 127.0.0.1:{server.port}
        HostKey {server.host_key}
        HostCertificate {certify(server.host_key, server.authority, "127.0.0.1", "-h")}
        AuthorizedKeysFile {server.key}.pub
        TrustedUserCAKeys {server.authority}.pub
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        MaxAuthTries 2
        PidFile none
        StrictModes no
        UsePAM no
    """)
    environ = {
        "LD_PRELOAD": wrapper[0],
        "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
        "NSS_WRAPPER_GROUP": str(folder / "group"),
    }
    command = [program, "-D", "-e", "-f", folder / "config"]
    with peers.serving(command, lambda: peers.is_listening(server.port), environ):
        yield server
