import asyncio
import os

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.provisioners.local_exec import LocalExec
from iac_core.provisioners.runner import ProvisionerRunner
from tests.support.providers import filled, in_loop


async def run(folder, **given):
    lines, config = [], filled(LocalExec.SCHEMA, **given)
    try:
        await ProvisionerRunner(folder, os.environ).run(LocalExec(), config, None, lines.append, "")
    except DiagnosticError as failure:
        return lines, failure.diagnostics
    return lines, ()


@in_loop
async def test_both_outputs_are_logged_by_line_in_order(tmp_path):
    (tmp_path / "inner").mkdir()
    command = r'echo "$A"; basename "$PWD" >&2; cat; printf "\377\r\nlast"'
    environment = {"A": "set", "B": None}
    lines, diagnostics = await run(
        tmp_path, command=command, working_dir="inner", environment=environment
    )
    assert (lines[1:], diagnostics) == (["set", "inner", "\ufffd", "last"], ())


@in_loop
async def test_an_interpreter_gets_the_command_as_one_word(tmp_path):
    lines, _ = await run(tmp_path, command="a; $b", interpreter=["echo", "got"])
    assert lines == ['Executing: ["echo" "got" "a; $b"]', "got a; $b"]


@in_loop
async def test_a_failure_gives_the_status_and_output_but_not_a_quiet_command(tmp_path):
    lines, (message,) = await run(tmp_path, command="echo oh; exit 3 # hunter2", quiet=True)
    assert "status 3" in message.summary
    assert message.detail.endswith("\noh")
    assert "hunter2" not in f"{lines} {message}"


@pytest.mark.parametrize(
    "given",
    [{"command": ""}, {"command": "a\0b"}, {"working_dir": "absent"}, {"interpreter": ["/absent"]}],
)
@in_loop
async def test_a_command_that_cannot_start_is_a_complaint(tmp_path, given):
    _, diagnostics = await run(tmp_path, **{"command": "true"} | given)
    assert len(diagnostics) == 1


@pytest.mark.parametrize("ending", ["wait", "exit 0"])
@in_loop
async def test_stop_kills_the_command_and_what_it_started(tmp_path, ending):
    os.mkfifo(tmp_path / "held")
    runner = ProvisionerRunner(tmp_path, os.environ)
    config = filled(LocalExec.SCHEMA, command=f"(exec 3>held; echo ready; sleep 600) & {ending}")
    reading = asyncio.create_task(asyncio.to_thread((tmp_path / "held").read_text))
    with pytest.raises(DiagnosticError, match="stopped"):
        await runner.run(
            LocalExec(), config, None, lambda line: line == "ready" and runner.close(), ""
        )
    assert await reading == ""
