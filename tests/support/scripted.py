"""A real provider binary whose behaviour a test scripts, and whose world it can read and edit.

Its source is `hashicorp/scripted`, so only a test of functions needs `REQUIRED`.

    provider "scripted"         label (logged with each call), token (sensitive)
    provider_meta "scripted"    note
    resource "scripted_thing"   name (required; rules and logs know an object by it), value, tags,
      and "scripted_other"      force (forces replacement), zone (optional or "default"),
                                secret (sensitive), password (write-only), rule { port } (a list),
                                settings = { size } (protocol 6); computed: id ("a-1", "a-2" ...)
                                and result ("made of <value>", unknown whenever value changes)
    data "scripted_thing"       name; computed: id and value of the newest such object, else null
    ephemeral "scripted_lease"  name, renew_after (seconds); computed: token ("token-of-<name>")
    action "scripted_notify"    name, value, password (write-only), say (a list of messages that it
                                sends as progress before any rule holds it up)
    list "scripted_thing"       prefix (of the name); only with the option `lists`
    list "scripted_thing_part"  thing_name (required); a part is a thing edited to have `of=NAME`
    function "join"             (separator, strings...); refuses an empty separator

An object named "derives" gets its value as its zone, as AWS derives tags_all from tags.
Import is by id, or by the identity { id }. Private bytes say which calls they came through, as in
b"apply" and b"apply,refresh,plan".
"""

import atexit
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import msgspec

from iac_core.addresses.providers import OPENTOFU_REGISTRY, TERRAFORM_REGISTRY, ProviderSource
from iac_core.config.versions import Version
from iac_core.install.providers.packages import package_folder
from tests.support.scripted_world import UNKNOWN, Options, Rule, World

__all__ = ["REQUIRED", "SOURCE", "UNKNOWN", "Scripted"]

SOURCE = ProviderSource(OPENTOFU_REGISTRY, "hashicorp", "scripted")
REQUIRED = """terraform {
  required_providers {
    scripted = { source = "hashicorp/scripted" }
  }
}
"""

_PROGRAM = """#!/bin/sh
exec {python} -I -S {launcher} {fork_server} {folder} {options}
"""


@cache
def _fork_server():
    """Starts the server that forks this process's scripted providers, and gives its address."""
    address = f"{tempfile.mkdtemp(prefix='scripted-', dir='/tmp')}/socket"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(128)
        server = subprocess.Popen(
            [sys.executable, "-m", "tests.support.scripted_forks", str(listener.fileno())],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    atexit.register(server.stdin.close)
    return address


class Scripted(World):
    """Keeps everything in `folder`. The options are those of `scripted_world.Options`."""

    def __init__(self, folder, **options):
        super().__init__(Path(folder).absolute())
        self.plugin_dir = self.folder / "plugins"
        self.publish("1.0.0", **options)

    def publish(self, version, **options):
        """Adds a release to `plugin_dir`, for `init -upgrade` to find."""
        words = {
            "launcher": Path(__file__).with_name("scripted_launcher.py"),
            "fork_server": _fork_server(),
            "python": sys.executable,
            "folder": self.folder,
            "options": msgspec.json.encode(Options(**options)).decode(),
        }
        for host in (TERRAFORM_REGISTRY, OPENTOFU_REGISTRY):
            source = ProviderSource(host, SOURCE.namespace, SOURCE.type)
            package = package_folder(self.plugin_dir, source, Version.parse(version))
            package.mkdir(parents=True, exist_ok=True)
            self.executable = package / f"terraform-provider-scripted_v{version}"
            quoted = {name: shlex.quote(str(word)) for name, word in words.items()}
            self.executable.write_text(_PROGRAM.format(**quoted))
            self.executable.chmod(0o755)

    def on(self, call, name=None, **behaviour):
        """Scripts calls from now on, even in a running provider. See `scripted_world.Rule`."""
        self.save_rules([*self.rules(), Rule(call, name, **behaviour)])

    def behave(self):
        """Forgets every rule."""
        self.save_rules([])

    def calls(self, call=None, name=None):
        """The log, in order: dicts of call, name, label, pid, and what the call was given."""
        return [
            e for e in self.entries() if call in (None, e["call"]) and name in (None, e["name"])
        ]

    def changes(self):
        """Each apply as it started, such as "create a", "update a" or "delete a"."""
        return [f"{entry['action']} {entry['name']}" for entry in self.calls("apply")]

    def reset(self):
        """Back to no objects, rules, open gates or calls. A running provider carries on."""
        for pattern in ("objects/*", "counters/*", "gate-*", "rules.json"):
            for path in self.folder.glob(pattern):
                path.unlink()
        self.forget_calls()

    def forget_calls(self):
        self.log_file.write_text("")

    def wait_for(self, call, name=None, count=1):
        """Blocks until that many such calls have started."""
        deadline = time.monotonic() + 60
        while len(self.calls(call, name)) < count:
            assert time.monotonic() < deadline, f"no {call} of {name}: {self.calls()}"
            time.sleep(0.01)

    def open_gate(self, gate):
        (self.folder / f"gate-{gate}").touch()

    def edit(self, id, **attributes):
        """Changes an object, or makes one to import, behind the engine's back."""
        self.put({"id": id, "name": id} | (self.get(id) or {}) | attributes)
