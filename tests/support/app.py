"""Drives the app as a user would: by keys, and by what the screen says."""

import asyncio
import json
import os
import time
from contextlib import asynccontextmanager

from textual import events

from iac_core.api import Settings, Stop
from iac_core.backends.local.storage import LocalStorage
from iac_core.plans.model import PlanOptions
from iac_tui.app import IacApp
from iac_tui.preferences import Preferences
from iac_tui.session.ending import exit_code
from iac_tui.session.following import Follower
from iac_tui.session.launch import ConsoleView, Launch
from tests.support.command import iac_tui
from tests.support.saves import saves_reported

PATIENCE = 60
FILES = """terraform {
  required_providers {
    files = { source = "terraform.io/builtin/files" }
  }
}"""


def make_app(
    folder,
    command="open",
    *,
    plan_file="",
    options=None,
    preferences=None,
    roots=None,
    console=None,
    **settings,
):
    launch = Launch(
        command,
        options or PlanOptions(allow_deferral=True),
        plan_file,
        roots,
        console or ConsoleView(),
    )
    settings = Settings(folder, dict(os.environ), **settings)
    return IacApp(settings, launch, preferences or Preferences())


def data(name, body=""):
    return f'resource "terraform_data" "{name}" {{\n{body}\n}}\n'


def running(command):
    """The body of a resource that runs a command when it is created."""
    return f'provisioner "local-exec" {{\n command = {json.dumps(command)}\n}}'


def until_exists(name):
    """A command that the test lets finish by making a file."""
    return f"while [ ! -e {name} ]; do sleep 0.05; done"


def stored_resources(folder):
    """An apply may replace the file during a read, which the backend's client allows for."""
    return json.loads(LocalStorage(folder).client("default").get() or "{}").get("resources", [])


class Folder:
    def __init__(self, path):
        path.mkdir(parents=True)
        self.path = path

    def write(self, *blocks, name="main.tf"):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text("\n".join(blocks))

    def applied(self, *blocks):
        self.write(*blocks)
        for words in ["init"], ["apply", "-auto-approve"]:
            finished = iac_tui(self.path, *words)
            assert finished.code == 0, finished.text

    def stored(self):
        """The names of the resources in the state file."""
        return {resource["name"] for resource in stored_resources(self.path)}

    def opened(self, command="open", **arguments):
        return opened(self.path, command, **arguments)


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.session = pilot.app.session

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def exit_code(self):
        return exit_code(self.session)

    def row(self, text):
        return next(line for line in self.screen.splitlines() if text in line)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        await self.pilot.pause()
        while not condition():
            assert self.app.crash is None, self.app.crash
            assert time.monotonic() < deadline, f"Gave up waiting at:\n{self.screen}"
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.screen)

    async def settles(self):
        """Also waits for the plan that a file written meanwhile is about to start."""
        workflow, runs = self.session.workflow, None
        while workflow.busy or runs != workflow.runs:
            await self.until(lambda: workflow.runs and not workflow.busy)
            runs = workflow.runs
            await self.until(saves_reported())

    async def has_every_answer(self):
        """Waits for each pane that has asked the engine something, even behind a dialog."""
        asking = Follower._catch_up.__name__
        await self.until(lambda: all(worker.name != asking for worker in self.app.workers))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    def types_ahead(self, *keys):
        """As keys arrive over a slow link: all at once, with no frame between them."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def does(self, *keys):
        """Presses keys, and waits for whatever run they start."""
        await self.press(*keys)
        await self.settles()

    async def goes_to(self, text):
        """Moves down the first pane until its cursor is on a row with this text."""
        await self.press("g")
        for _ in range(60):
            if any(
                text in line[2:].split("│")[0]
                for line in self.screen.splitlines()
                if line[1] == "▌"
            ):
                return
            await self.press("j")
        raise AssertionError(f"No row has {text}:\n{self.screen}")

    async def imports(self, type, name, id):
        """Takes the first type that is offered for those letters."""
        await self.press("i", *type, "enter", *name, "enter", *id, "enter")

    async def approves(self):
        await self.press("a")
        await self.sees("esc go back")
        await self.press(*(["y", "e", "s", "enter"] if "Type yes" in self.screen else ["y"]))


@asynccontextmanager
async def opened(folder, command="open", *, size=(140, 40), **arguments):
    app = make_app(folder, command, **arguments)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            if command != "console":
                await user.settles()
            yield user
    finally:
        app.session.runtime.stop(Stop.INTERRUPT)
        app.session.runtime.close()
