"""The whole program in a pseudo-terminal, ended in each way that it can be."""

import os
import signal

import pytest

from tests.support.app import data, running, until_exists
from tests.support.program import Program

SLOW = data("slow", running(f"touch started; {until_exists('go')}"))
LATER = data("later", "input = terraform_data.slow.id")
FIRST_FRAME = """
import os, sys
from iac_tui.app import IacApp
def ready(self):
    engine = {"iac_core.operations.context", "iac_core.hcl.eval.evaluate"} & sys.modules.keys()
    os.write(1, f"engine imported: {bool(engine)}".encode())
    os._exit(0)
IacApp.on_ready = ready
"""
BROKEN_HELP = """
from iac_tui.screens.main import MainScreen
def broken(self):
    local = "in a local " + "variable"
    raise RuntimeError("leaks " + "hunter2" + "hunter2")
MainScreen.action_help = broken
"""


def start_applying(program):
    program.shows("Approve")
    os.write(program.terminal, b"a")
    program.until((program.folder.path / "started").exists, key=b"y")


@pytest.fixture
def start(folder):
    programs = []

    def start(prelude=""):
        programs.append(Program(folder, prelude=prelude))
        return programs[-1]

    folder.write(SLOW, LATER, 'variable "pw" {\n sensitive = true\n default = "hunter2hunter2"\n}')
    yield start
    folder.write(name="go")
    for program in programs:
        program.process.kill()
        program.process.wait()
        if program.terminal is not None:
            program.lose_terminal()


def test_the_first_frame_does_not_wait_for_the_engine_to_be_imported(start):
    program = start(FIRST_FRAME)
    assert program.finish() == 0
    assert b"engine imported: False" in program.output


def test_an_apply_leaves_its_result_on_the_terminal(folder, start):
    program = start()
    start_applying(program)
    folder.write(name="go")
    program.shows("Apply complete")
    os.write(program.terminal, b"q")
    assert program.finish() == 0
    assert b"2 created" in program.output.rpartition(b"\x1b[?1049l")[2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_lets_what_runs_finish_and_saves_it(folder, start, number):
    program = start()
    start_applying(program)
    program.process.send_signal(number)
    program.shows("Stopping")
    folder.write(name="go")
    assert program.finish() == 1
    assert b"Apply STOPPED" in program.output
    assert folder.stored() == {"slow"}


def test_a_second_signal_interrupts_what_runs(start):
    program = start()
    start_applying(program)
    program.process.send_signal(signal.SIGINT)
    program.shows("Stopping")
    program.process.send_signal(signal.SIGINT)
    assert program.finish() == 1


def test_a_lost_terminal_loses_no_work(folder, start):
    program = start()
    start_applying(program)
    program.lose_terminal()
    folder.write(name="go")
    assert program.finish() == 1
    assert "slow" in folder.stored()


def test_a_lost_terminal_ends_an_idle_app(start):
    program = start()
    program.shows("Approve")
    program.lose_terminal()
    assert program.finish() == 1


def test_a_crash_of_the_screen_waits_for_the_engine_and_shows_no_values(folder, start):
    program = start(BROKEN_HELP)
    start_applying(program)
    os.write(program.terminal, b"?")
    program.shows("Stopping")
    folder.write(name="go")
    assert program.finish() == 1
    assert b"RuntimeError: leaks" in program.output
    assert b"hunter2" not in program.output
    assert b"in a local variable" not in program.output
    assert folder.stored() == {"slow"}
