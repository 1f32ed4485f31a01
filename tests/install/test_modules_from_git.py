"""Addresses that git itself, or one of its helpers, has to make sense of."""

import os
from base64 import b64encode

import pytest

from tests.support import peers
from tests.support.command import iac_tui
from tests.support.configurations import call
from tests.support.folders import write
from tests.support.module_hosts import GIT_ENVIRON, commit
from tests.support.sshd import USER, sshd


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path / "my net", {"in/main.tf": "# found"}, "release/1")
    return tmp_path / "my net"


def installs_as_opentofu_does(folder, source, **variables):
    environ = peers.environment() | GIT_ENVIRON | variables
    finished = iac_tui(write(folder / "ours", call(source=source)), "init", environ=environ)
    assert finished.code == 0, finished.text
    assert (folder / "ours/.terraform/modules/m/in/main.tf").read_text() == "# found"
    peers.run("tofu", write(folder / "theirs", call(source=source)), "init", environ=environ)
    peers.run("tofu", folder / "ours", "validate", environ=environ)
    assert iac_tui(folder / "theirs", "validate", environ=environ).code == 0
    return finished.text


@pytest.mark.parametrize("scheme", ["ssh", "git+ssh"])
def test_sshkey_logs_in_and_is_not_shown(repository, tmp_path, scheme):
    with sshd(tmp_path) as host:
        key = b64encode(host.key.read_bytes()).decode().replace("+", "%2B")
        source = f"git::{scheme}://{USER}@127.0.0.1:{host.port}{repository}//in?sshkey={key}"
        ssh = "ssh -F none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        ssh += " -o IdentityAgent=none -o IdentitiesOnly=yes"
        said = installs_as_opentofu_does(
            tmp_path, source, GIT_SSH_COMMAND=ssh, GIT_ALLOW_PROTOCOL="ssh"
        )
    assert key[60:90] not in said


def test_the_short_form_takes_a_space_and_a_slash_in_its_ref(repository, tmp_path):
    local = "sh -c 'for last; do :; done; cd /; eval \"$last\"' ssh"
    source = f"git@host.test:{repository}//in?ref=release/1"
    variables = {"GIT_SSH_COMMAND": local, "GIT_SSH_VARIANT": "simple", "GIT_ALLOW_PROTOCOL": "ssh"}
    installs_as_opentofu_does(tmp_path, source, **variables)


@pytest.mark.parametrize("address", ["codecommit://me@net", "codecommit::eu-west-1://net"])
def test_codecommit_goes_to_its_helper(repository, tmp_path, address):
    helper = (
        f"#!/bin/sh\nread _; echo connect; echo; read _; echo; exec git upload-pack '{repository}'"
    )
    (write(tmp_path, {"bin/git-remote-codecommit": helper}) / "bin/git-remote-codecommit").chmod(
        0o700
    )
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    installs_as_opentofu_does(
        tmp_path, f"git::{address}//in", PATH=path, GIT_ALLOW_PROTOCOL="codecommit"
    )
