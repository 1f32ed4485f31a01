"""The real providers, OpenTofu, Terraform and moto, which `install-peers` fetches."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

# Found now, before any test moves HOME.
_HOME = Path(os.environ.get("IAC_PEERS") or Path.home() / ".cache/iac-peers").absolute()
_IN_CI = bool(os.environ.get("CI"))
_NOWHERE = "http://127.0.0.1:9"


def home():
    """Skips the test if the peers are not installed. In CI that is a failure."""
    if not (_HOME / ".complete").exists():
        reason = f"no real providers or peers in {_HOME}: run tests/support/install-peers"
        (pytest.fail if _IN_CI else pytest.skip)(reason)
    return _HOME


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
        if not name.startswith(("TF_", "AWS_")) and not name.lower().endswith("_proxy")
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


@contextlib.contextmanager
def local_aws():
    """Runs an empty moto server on loopback and yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [program("moto_server"), "-H", "127.0.0.1", "-p", str(port)],
        env=environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 60
        while not _is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline, "moto did not start"
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
