"""Repositories of several roots."""

import os
import subprocess

import pytest

from iac_core.diagnostics import DiagnosticError
from iac_core.repository.loading import load_repository
from tests.support.folders import write

LOCAL = 'terraform {\n  backend "local" {}\n}\n'


def reading(name, folder, extra=""):
    return (
        f'data "terraform_remote_state" "{name}" {{\n  backend = "local"\n'
        f'  config = {{ path = "{folder}/terraform.tfstate" }}\n  {extra}\n}}\n'
    )


def loaded(top, files, *variables, **environ):
    return load_repository(write(top, files), {**os.environ, **environ}, variables)


def refusal(top, files):
    with pytest.raises(DiagnosticError) as raised:
        loaded(top, files)
    return raised.value.diagnostics[0]


def git(top, *words):
    who = ("-c", "user.name=t", "-c", "user.email=t@example.test")
    return subprocess.run(["git", *who, *words], cwd=top, check=True, capture_output=True).stdout


def committed(top, files):
    write(top, files)
    for words in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "start")):
        git(top, *words)
    return top
