import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from iac_core.providers.plugin.client import PluginProvider
from iac_core.providers.plugin.process import PluginProcess, StartError
from tests.support.providers import in_loop, running
from tests.support.scripted import SOURCE, Scripted

_LISTENS = 'echo $$ > pid; echo "1|5|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc|"; exec sleep 60'


def script(folder, text):
    path = folder / "terraform-provider-toy_v1.0.0"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("exit 3", "exited with status 3"),
        ("echo 'panic: early' >&2; exit 2", "panic: early"),
        ("echo hello", "something other than"),
        ("echo '1|4|unix|/s|grpc|'", "protocol 4"),
        ("echo '1|5|tcp|127.0.0.1:9|grpc|'", "TCP"),
        ('echo "1|5|unix|$PWD/s|grpc|"', "other users"),
    ],
)
def test_a_program_that_does_not_become_a_provider_says_why(tmp_path, text, reason):
    process = PluginProcess.start(script(tmp_path, text), tmp_path, os.environ)
    with pytest.raises(StartError, match=reason):
        process.endpoint.result(30)
    process.kill()


def test_a_provider_has_its_own_group_and_a_private_folder_that_goes_with_it(tmp_path):
    process = PluginProcess.start(script(tmp_path, _LISTENS), tmp_path, os.environ)
    sockets = Path(process.endpoint.result(30).socket).parent
    pid = int((tmp_path / "pid").read_text())
    assert os.getpgid(pid) != os.getpgrp()
    assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
    assert process.is_running
    process.kill()
    assert not (is_alive(pid) or sockets.exists() or process.is_running)


def test_a_provider_dies_when_we_are_killed(tmp_path):
    code = (
        "import os, pathlib, sys; from iac_core.providers.plugin.process import PluginProcess\n"
        "process = PluginProcess.start(pathlib.Path(sys.argv[1]), pathlib.Path(), os.environ)\n"
        "print(process.endpoint.result().socket, flush=True); os.kill(os.getpid(), 9)"
    )
    command = [sys.executable, "-c", code, script(tmp_path, _LISTENS)]
    socket = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.strip()
    pid, deadline = int((tmp_path / "pid").read_text()), time.monotonic() + 30
    while is_alive(pid) or Path(socket).parent.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_logs_are_off_unless_someone_listens_and_the_users_settings_stay(tmp_path):
    program = script(tmp_path, f"env > env; echo traced >&2; {_LISTENS}")
    lines = []
    for log in (None, lines.append):
        process = PluginProcess.start(program, tmp_path, {"GOGC": "50", "TMPDIR": "/tmp"}, log)
        process.endpoint.result(30)
        process.kill(patience=0.2)
        given = set((tmp_path / "env").read_text().splitlines())
        assert {"GOGC=50", "TMPDIR=/tmp"} <= given
        assert ({"TF_LOG_SDK=off", "TF_LOG_PROVIDER_TOY=off"} <= given) == (log is None)
    assert lines == ["traced"]


@pytest.mark.parametrize("is_long", [False, True])
@in_loop
async def test_an_older_provider_is_made_to_listen_in_private(tmp_path, is_long):
    world = Scripted(tmp_path, socket_in_tmpdir=True)
    (tmp_path / ("x" * 120)).mkdir()
    environ = os.environ | {"TMPDIR": str(tmp_path / ("x" * 120)) if is_long else "/tmp"}
    async with running(world.executable, tmp_path, environ=environ) as provider:
        assert provider.call_function("join", ["-", "a", "b"]) == "a-b"


def test_a_program_that_stays_silent_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr("iac_core.providers.plugin.process.HANDSHAKE_SECONDS", 0.05)
    process = PluginProcess.start(script(tmp_path, "exec sleep 60"), tmp_path, os.environ)
    with pytest.raises(StartError, match="no handshake"):
        process.endpoint.result(30)
    process.kill()


@in_loop
async def test_stopping_ends_the_wait_for_a_handshake(tmp_path):
    process = PluginProcess.start(script(tmp_path, "exec sleep 60"), tmp_path, os.environ)
    await PluginProvider(SOURCE, process, None).stop()
    with pytest.raises(StartError, match="killed"):
        process.endpoint.result(30)


def test_a_dead_provider_is_not_running_though_its_child_holds_its_output(tmp_path):
    program = script(tmp_path, "sleep 60 & echo $! > pid; echo hello")
    process = PluginProcess.start(program, tmp_path, os.environ)
    process.endpoint.exception(30)
    try:
        assert "status 0" in process.last_words()
        assert not process.is_running
    finally:
        os.kill(int((tmp_path / "pid").read_text()), 9)
        process.kill()
