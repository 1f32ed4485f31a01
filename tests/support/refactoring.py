"""Makes a small repository, and refactors it through the API."""

import os

from iac_core.api import Runtime, Settings
from tests.support import peers
from tests.support.command import iac_tui
from tests.support.folders import write


def repository(top, files, *roots):
    """Writes the files, and applies the roots in order."""
    (top / ".git").mkdir(exist_ok=True)
    write(top, files)
    for root in roots:
        for words in ["init"], ["apply", "-auto-approve"]:
            finished = iac_tui(top / root, *words)
            assert finished.code == 0, finished.text
    return top


def refactor(folder, name, *arguments, environ=None, variables=(), between=None, **options):
    with Runtime(cache_reads=False) as runtime:
        root = runtime.open(Settings(folder, {**os.environ, **(environ or {})}, variables))
        refactoring = getattr(root.refactor, name)(*arguments, **options).result()
        if between:
            between()
        root.refactor.write(refactoring).result()
    return refactoring


def sources(top):
    """The bytes of every file but the states and what init makes."""
    return {
        str(path.relative_to(top)): path.read_bytes()
        for path in top.rglob("*")
        if path.is_file() and ".terraform" not in path.parts and "tfstate" not in path.name
    }


def planned(folder):
    """What a plan would do, but for objects that only move."""
    with Runtime() as runtime:
        plan = runtime.open(folder).plan().result()
    assert not plan.errored, plan.diagnostics
    return {str(c.address): c.action.value for c in plan.changes if c.action.value != "no-op"}


def tofu_plan(folder):
    return peers.run("tofu", folder, "plan", "-no-color").stdout
