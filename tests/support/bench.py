"""A project on the scripted provider, driven through the engine's facade."""

import os
import shutil
from itertools import pairwise

from iac_core.addresses.parsing import parse_instance, parse_target
from iac_core.engine.project import Project
from iac_core.engine.settings import InitOptions, Settings
from iac_core.engine.thread import EngineThread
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


class Bench:
    """It can be reset and used again, which saves starting the provider for each test."""

    def __init__(self, root, **provider_options):
        self.folder = root / "project"
        self.folder.mkdir(parents=True)
        self.world = Scripted(root / "provider", **provider_options)
        self.events = []
        self._settings = Settings(self.folder, dict(os.environ))
        self._thread = EngineThread()
        self.project = Project(self._settings, self.events.append)

    def reset(self):
        for path in self.folder.iterdir():
            if path.name not in _KEPT:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in (self.folder / ".terraform").glob("*"):
            if path.name != "providers":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.world.reset()
        self.project.settings = self._settings

    def close(self):
        self.run(self.project.close())
        self._thread.close()

    def start(self, job):
        return self._thread.submit(job)

    def run(self, job):
        return self.start(job).result(timeout=120)

    def write(self, *blocks, **modules):
        """The root module, and each other one by the name of its folder."""
        files = {f"{name}/main.tf": text for name, text in modules.items()}
        self.write_files(files | {"main.tf": "".join(blocks) + "\n"})

    def write_files(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.run(self.project.init(InitOptions((str(self.world.plugin_dir),))))

    def plan(self, *blocks, **options):
        return self.start_planning(*blocks, **options).result(timeout=120)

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
        return self.start(self.project.plan(options, reuse_refresh=reuse))

    def start_applying(self, plan):
        """From here the provider's log and the events are those of the apply alone."""
        assert errors(plan) == [], plan.diagnostics
        self._forget()
        return self.start(self.project.apply(plan))

    def carry_out(self, plan):
        return self.start_applying(plan).result(timeout=120)

    def attempt(self, *blocks, **options):
        return self.carry_out(self.plan(*blocks, **options))

    def apply(self, *blocks, **options):
        result = self.attempt(*blocks, **options)
        assert errors(result) == [], result.diagnostics
        return result

    def state(self):
        return self.run(self.project.state())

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
        self.events.clear()
