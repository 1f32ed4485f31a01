"""Small states, and backends opened from the text of a configuration."""

import contextlib
import json
import os
import subprocess
import time
from random import Random

from iac_core.addresses.parsing import parse_instance
from iac_core.addresses.providers import TERRAFORM_PROVIDER, ProviderAddress
from iac_core.addresses.resources import ObjectAddress
from iac_core.backends.migration import init_backend
from iac_core.backends.setup import open_backend
from iac_core.diagnostics import Diagnostics, Source
from iac_core.hcl.body import BodySpec
from iac_core.hcl.eval.context import NO_NAMES
from iac_core.hcl.syntax.files import parse_file
from iac_core.state.model import State, StoredObject
from tests.support import peers


def at(text, deposed=""):
    return ObjectAddress(parse_instance(text), deposed)


def thing(id="id", **fields):
    """An object that OpenTofu takes for a `terraform_data`."""
    attributes = {"id": id, "input": None, "output": None, "triggers_replace": None}
    data = json.dumps(attributes, separators=(",", ":")).encode()
    return StoredObject(fields.pop("provider", ProviderAddress(TERRAFORM_PROVIDER)), data, **fields)


def state_of(*addresses):
    return State(objects={at(address): thing(address) for address in addresses})


def large_state(seed=0):
    """Its 2 MB compress to more than a value of Consul's holds, and less than a Secret."""
    random = Random(seed)
    ids = (random.randbytes(7000).hex() + "-" * 6000 for _ in range(100))
    return State(objects={at(f"terraform_data.r{n}"): thing(id) for n, id in enumerate(ids)})


def names(state):
    return sorted(map(str, state.objects))


def add(manager, *addresses):
    with manager.locked("test"):
        state = manager.read()
        state.objects |= state_of(*addresses).objects
        manager.write(state)
    return state


class Folder:
    """A working folder whose `terraform` block holds `settings`."""

    def __init__(self, path, settings="", environ=None):
        path.mkdir(exist_ok=True)
        self.path, self.environ = path, environ or peers.environment()
        self.configure(settings)

    def configure(self, settings):
        (self.path / "backend.tf").write_text(f"terraform {{\n{settings}\n}}\n")
        spec = BodySpec(blocks={"backend": ("type",), "encryption": ()})
        body = parse_file(Source("backend.tf", f"\n{settings}\n"))
        blocks = {block.type: block for block in body.content(spec, Diagnostics()).blocks}
        self._blocks = blocks.get("backend"), blocks.get("encryption")
        return self

    def init(self, **options):
        return init_backend(self.path, self.environ, *self._blocks, NO_NAMES, **options)

    def open(self, **options):
        return open_backend(self.path, self.environ, *self._blocks, NO_NAMES, **options)

    def state_manager(self, workspace="default"):
        return self.open().state_manager(workspace)

    def tofu(self, *arguments, check=True, program="tofu"):
        environ = self.environ | {"TF_CLI_ARGS": "-no-color"}
        return peers.run(program, self.path, *arguments, environ=environ, check=check)

    def listed(self):
        return self.tofu("state", "list").stdout.split()

    @contextlib.contextmanager
    def tofu_running(self, *arguments):
        command = [peers.program("tofu"), *arguments, "-no-color"]
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        with subprocess.Popen(
            command, cwd=self.path, env=self.environ, text=True, **pipes
        ) as child:
            try:
                yield child
            finally:
                child.kill()

    @contextlib.contextmanager
    def tofu_applying(self, is_killed=False):
        """OpenTofu holds the lock within the block, and then adds `terraform_data.theirs`."""
        (self.path / "theirs.tf").write_text(
            'resource "terraform_data" "theirs" {\n  provisioner "local-exec" {\n'
            '    command = "touch held; until [ -e go ]; do sleep 0.05; done"\n  }\n}\n'
        )
        with self.tofu_running("apply", "-auto-approve", "-target=terraform_data.theirs") as child:
            try:
                wait_until(lambda: (self.path / "held").exists() or child.poll() is not None)
                assert child.poll() is None, child.stdout.read()
                yield
                if is_killed:
                    child.kill()
                    return
            finally:
                (self.path / "go").touch()
            output = child.communicate(timeout=120)[0]
            assert child.returncode == 0, output


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def mode(path):
    return os.stat(path).st_mode & 0o777
