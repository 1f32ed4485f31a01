"""The API from a program of the caller's own, with and without an event loop."""

import asyncio
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from iac_core.api import Runtime
from iac_core.diagnostics import DiagnosticError
from iac_core.events import RunStarted
from tests.support.bench import actions, thing
from tests.support.folders import write
from tests.support.repositories import LOCAL, reading

MANUAL = Path(__file__).parents[2] / "docs/api.md"
PROGRAMS = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
GREETING = """
resource "terraform_data" "greeting" {
  input = "hello"
}
output "greeting" {
  value = terraform_data.greeting.output
}
"""


def printed(program, folder, *arguments):
    command = [sys.executable, "-W", "error", "-c", program, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_manuals_plain_program_applies_a_root(tmp_path):
    (tmp_path / "main.tf").write_text(GREETING)
    lines = printed(PROGRAMS[0], tmp_path, ".")
    assert lines == ["create terraform_data.greeting", "greeting = hello"]
    assert printed(PROGRAMS[0], tmp_path, ".") == ["greeting = hello"]


def test_the_manuals_asynchronous_program_plans_several_roots(tmp_path):
    for name, text in {"web": GREETING, "empty": "locals {}\n"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "main.tf").write_text(text)
    lines = printed(PROGRAMS[1], tmp_path, "web", "empty")
    assert lines == ["web has changes", "empty is up to date"]


def test_the_manuals_program_for_a_repository_applies_it_in_rounds(tmp_path):
    keys = "for_each = toset([data.terraform_remote_state.web.outputs.greeting])"
    reader = reading("web", "../web") + f'resource "terraform_data" "each" {{ {keys} }}\n'
    write(tmp_path, {"web/main.tf": LOCAL + GREETING, "app/main.tf": LOCAL + reader})
    assert printed(PROGRAMS[2], tmp_path, ".") == ["web done", "app done", "app done"]
    assert '"index_key":"hello"' in (tmp_path / "app/terraform.tfstate").read_text()


def test_one_run_can_be_awaited_from_one_loop_after_another(open_root, world):
    world.on("plan", gate="go")
    planning = open_root("a", thing("a")).plan()

    async def finish():
        world.open_gate("go")
        return await planning

    assert not asyncio.run(planning.wait_async(0.01))
    assert actions(asyncio.run(finish())) == {"a": "create"}


def test_cancelling_the_task_that_awaits_a_run_does_not_stop_the_run(open_root, world):
    root = open_root("a", thing("a"))
    world.on("apply", gate="go")
    applying = root.apply(root.plan().result())
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(applying, 0.01))
    world.open_gate("go")
    assert not applying.result().failed and list(world.objects()) == ["a-1"]


def test_an_awaited_run_gives_its_events_and_raises_its_error(runtime, tmp_path):
    (tmp_path / "main.tf").write_text("resource {")

    async def follow():
        planning = runtime.open(tmp_path).plan()
        events = [each.event async for each in planning]
        with pytest.raises(DiagnosticError):
            await planning
        return events

    assert asyncio.run(follow())[0] == RunStarted("default")


def test_a_runtime_is_not_busy_once_a_result_is_in(open_root, runtime):
    root = open_root("a", thing("a"))
    for _ in range(200):
        root.workspaces.current().result()
        assert not runtime.busy


def test_a_closed_runtime_starts_nothing(tmp_path):
    with Runtime() as runtime:
        root = runtime.open(tmp_path)
    with pytest.raises(RuntimeError, match="has been closed"):
        root.plan()


def test_ctrl_c_while_a_script_closes_its_runtime_loses_no_object(open_root, world):
    root = open_root("a", thing("a"))
    world.on("apply", gate="go")
    program = """
import pathlib, signal
from iac_core.api import Runtime
signal.signal(signal.SIGINT, signal.default_int_handler)
class Talkative(Runtime):
    def stop(self, level):
        super().stop(level)
        print(level.name, flush=True)
with Talkative() as runtime:
    root = runtime.open(pathlib.Path.cwd())
    root.apply(root.plan().result())
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=root.settings.folder, **pipes
    ) as script:
        world.wait_for("apply")
        script.send_signal(signal.SIGINT)
        level = script.stdout.readline()
        world.open_gate("go")
        assert script.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    assert level == "GRACEFUL\n"
    assert actions(root.plan().result()) == {}
