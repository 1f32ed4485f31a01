"""The real providers, peers and servers that `install-peers` and `install-extras` fetch."""

import contextlib
import itertools
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

# Found now, before any test moves HOME.
_HOME = Path(os.environ.get("IAC_PEERS") or Path.home() / ".cache/iac-peers").absolute()
_IN_CI = bool(os.environ.get("CI"))
_NOWHERE = "http://127.0.0.1:9"

CLOUD_VARIABLES = (
    *("AWS_", "ARM_", "AZURE_", "MSI_", "IDENTITY_", "ACTIONS_ID_TOKEN_", "GOOGLE_", "CLOUDSDK_"),
    *("STORAGE_EMULATOR_", "KUBE", "CONSUL_", "VAULT_", "BAO_"),
)
"""The variables that begin so may hold the user's own logins."""
LOOPBACK_ONLY = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), _NOWHERE),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
    **dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP"), "127.0.0.1:9"),
    "AZURE_POD_IDENTITY_AUTHORITY_HOST": _NOWHERE,
}
"""These variables send every call for a cloud or a metadata address to a dead port."""


def _installed(folder, installer):
    """Skips the test if the installer has not run. In CI that is a failure."""
    if not (folder / ".complete").exists():
        reason = f"nothing is installed in {folder}: run tests/support/{installer}"
        (pytest.fail if _IN_CI else pytest.skip)(reason)
    return folder


def home():
    return _installed(_HOME, "install-peers")


def extras():
    """Once this returns, `plugin_dir` holds the kubernetes, helm and pagerduty providers too."""
    return _installed(_HOME / "extras", "install-extras")


def extra(name):
    """The path of terragrunt, conftest, consul, vault, etcd or kube-apiserver."""
    return str(extras() / "bin" / name)


def program(name):
    return str(home() / "bin" / name)


def plugin_dir():
    return home() / "plugins"


def provider_binary(name):
    (binary,) = plugin_dir().glob(
        f"registry.opentofu.org/hashicorp/{name}/*/*/terraform-provider-*"
    )
    return binary


def init_args():
    return ["init", "-input=false", "-no-color", f"-plugin-dir={plugin_dir()}"]


def environment(aws_endpoint=_NOWHERE):
    """Ours, less the user's own cloud settings and proxies, with every AWS call kept local."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("TF_", *CLOUD_VARIABLES)) and not name.lower().endswith("_proxy")
    }
    return kept | {
        "CHECKPOINT_DISABLE": "1",
        "TF_CLI_CONFIG_FILE": os.devnull,
        "TF_IN_AUTOMATION": "1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": "eu-west-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": aws_endpoint,
    }


def run(name, folder, *arguments, environ=None, check=True):
    """Runs "tofu" or "terraform" to its end."""
    finished = subprocess.run(
        [program(name), *map(str, arguments)],
        cwd=folder,
        env=environ or environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert not check or finished.returncode == 0, finished.stdout + finished.stderr
    return finished


# The kernel hands out only higher ports, and each test process starts at a place of its own.
_ports = itertools.count(10_000 + os.getpid() % 211 * 100)


def free_port():
    """Returns a port that nothing else is given while a slow server gets ready to listen on it."""
    while True:
        port = next(_ports)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@contextlib.contextmanager
def serving(command, is_ready, environ=None):
    """Runs a server for the length of the block, which starts once `is_ready()` holds."""
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(
            list(map(str, command)),
            env=environment() | LOOPBACK_ONLY | (environ or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            deadline = time.monotonic() + 150
            while not is_ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    pytest.fail(f"{command[0]} did not start:\n{log.read()[-2000:]}")
                time.sleep(0.1)
            yield
        finally:
            server.kill()
            server.wait()


@contextlib.contextmanager
def local_aws():
    """Runs an empty moto server on loopback and yields its URL."""
    port = free_port()
    command = [program("moto_server"), "-H", "127.0.0.1", "-p", port]
    with serving(command, lambda: is_listening(port)):
        yield f"http://127.0.0.1:{port}"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
