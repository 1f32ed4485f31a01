"""A project on the scripted provider, driven through the API."""

import asyncio
import os
import shutil
from itertools import pairwise

from msgspec.structs import replace

from iac_core.addresses.parsing import parse_instance, parse_target
from iac_core.api import InitRequest, PlanRequest, Runtime, Settings
from iac_core.plans.model import Action, PlanMode, PlanOptions
from iac_core.state.objects import peek
from iac_core.values.json_codec import to_plain
from tests.support.configurations import block
from tests.support.scripted import Scripted

_KEPT = (".terraform", ".terraform.lock.hcl")


def thing(name, *lines, label=None):
    """The provider's log knows it by `label`, or else by its name."""
    return block(f'resource "scripted_thing" "{name}"', f'name = "{label or name}"', *lines)


def lookup(name, *lines, label=None):
    return block(f'data "scripted_thing" "{name}"', f'name = "{label or name}"', *lines)


def lifecycle(*lines):
    return block("lifecycle", *lines)


def short(address):
    return str(address).replace("scripted_thing.", "")


def actions(plan):
    """Those that do something, by address less the type."""
    return {short(c.address): c.action.value for c in plan.changes if c.action is not Action.NO_OP}


def errors(outcome):
    return [diagnostic.summary for diagnostic in outcome.diagnostics if diagnostic.is_error]


def warnings(outcome):
    return [diagnostic.summary for diagnostic in outcome.diagnostics if not diagnostic.is_error]


def occupy(root, gate):
    """Makes the root's next operations wait for their turn until the gate is set."""
    return root._start(lambda _: asyncio.to_thread(gate.wait, 60))


class Bench:
    """It can be reset and used again, which saves starting the provider for each test."""

    def __init__(self, root, **provider_options):
        self.folder = root / "project"
        self.folder.mkdir(parents=True)
        self.world = Scripted(root / "provider", **provider_options)
        self._events = []
        self._settings = Settings(self.folder, dict(os.environ))
        self.runtime = Runtime()
        self.root = self._usual = self.runtime.open(self._settings)
        self._runs = []

    def reset(self):
        for path in self.folder.iterdir():
            if path.name not in _KEPT:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in (self.folder / ".terraform").glob("*"):
            if path.name != "providers":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.world.reset()
        if self.root is not self._usual:
            self.run(self.root.close())
            self.root = self._usual

    def close(self):
        self.runtime.close()

    def reopen(self, **settings):
        """Until the next reset, operations run with these settings."""
        self.root = self.runtime.open(replace(self._settings, **settings))

    @property
    def events(self):
        self._events += [each.event for run in self._runs for each in run.take_events()]
        return self._events

    def start(self, run):
        self._runs.append(run)
        return run

    def run(self, job):
        return self.start(job).result(120)

    def write(self, *blocks, **modules):
        """The root module, and each other one by the name of its folder."""
        files = {f"{name}/main.tf": text for name, text in modules.items()}
        self.write_files(files | {"main.tf": "".join(blocks) + "\n"})

    def write_files(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.run(self.root.init(InitRequest((str(self.world.plugin_dir),))))

    def plan(self, *blocks, **options):
        return self.start_planning(*blocks, **options).result(120)

    def start_planning(self, *blocks, mode="normal", refresh=True, reuse=False, **names):
        """Writes the blocks, if any. `targets`, `excludes` and `replace` take lists of names."""
        if blocks:
            self.write(*blocks)
        chosen = {
            option: tuple(
                (parse_instance if option == "replace" else parse_target)(f"scripted_thing.{name}")
                for name in listed
            )
            for option, listed in names.items()
        }
        self._forget()
        options = PlanOptions(PlanMode(mode), refresh, **chosen)
        return self.start(self.root.plan(PlanRequest(options, reuse_refresh=reuse)))

    def start_applying(self, plan):
        """From here the provider's log and the events are those of the apply alone."""
        assert errors(plan) == [], plan.diagnostics
        self._forget()
        return self.start(self.root.apply(plan))

    def carry_out(self, plan):
        return self.start_applying(plan).result(120)

    def attempt(self, *blocks, **options):
        return self.carry_out(self.plan(*blocks, **options))

    def apply(self, *blocks, **options):
        result = self.attempt(*blocks, **options)
        assert errors(result) == [], result.diagnostics
        return result

    def state(self):
        return self.run(self.root.state.read())

    def stored(self):
        """By address less the type. A deposed object's ends in " (deposed)"."""
        return {
            short(address.instance) + " (deposed)" * bool(address.deposed): stored
            for address, stored in self.state().objects.items()
        }

    def attributes(self, name):
        return to_plain(peek(self.stored()[name]))

    def slow_down(self):
        """So that a call which fails to wait for another is seen to overlap with it."""
        self.world.on("apply", delay=0.03)

    def ran_in_order(self, *changes):
        """Whether each, such as "delete a", had ended before the next began."""
        log = [
            (entry["call"], f"{entry['action']} {entry['name']}")
            for entry in self.world.calls()
            if entry["call"] in ("apply", "applied")
        ]
        return all(
            log.index(("applied", first)) < log.index(("apply", second))
            for first, second in pairwise(changes)
        )

    def _forget(self):
        self.world.forget_calls()
        self._runs.clear()
        self._events.clear()
