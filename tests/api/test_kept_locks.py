"""A plan can keep the lock for its apply. The lock is neither left behind nor misapplied."""

import pytest
from msgspec.structs import replace

from iac_core.api import InitRequest, PlanRequest, Runtime
from iac_core.diagnostics import DiagnosticError
from tests.support.bench import actions, thing

KEEP = PlanRequest(keep_lock=True)


@pytest.fixture
def root(open_root, backend):
    return open_root("a", backend, thing("a"))


def test_the_lock_is_held_without_a_gap_until_the_apply_ends(root, server, tmp_path):
    plan = root.plan(KEEP).result()
    root.causes(plan).result()
    root.documents.save_plan(plan, tmp_path / "saved").result()
    assert server.lock and not root.apply(plan).result().failed
    methods = [method for method, *_ in server.requests]
    assert methods.count("UNLOCK") == 1 and methods[-1] == "UNLOCK"


@pytest.mark.parametrize("operation", ["apply", "store_refresh"])
def test_an_apply_that_is_refused_releases_the_lock(root, server, operation):
    plan = replace(root.plan(KEEP).result(), workspace="elsewhere")
    with pytest.raises(DiagnosticError, match="another state"):
        getattr(root, operation)(plan).result()
    assert not server.lock


@pytest.mark.parametrize("request_", [PlanRequest(), KEEP], ids=["plain", "keeping"])
def test_a_later_plan_that_cannot_load_releases_the_lock(root, server, request_):
    root.plan(KEEP).result()
    (root.settings.folder / "broken.tf").write_text("resource {")
    with pytest.raises(DiagnosticError):
        root.plan(request_).result()
    assert not server.lock


def test_a_later_plan_that_takes_no_lock_releases_the_kept_one(root, server):
    root.plan(KEEP).result()
    root.plan(PlanRequest(reuse_refresh=True)).result()
    assert not server.lock


def test_a_plan_that_fails_keeps_no_lock(root, server, world):
    world.on("plan", fail="No")
    assert root.plan(KEEP).result().errored and not server.lock


def test_init_releases_the_lock(root, server, world):
    root.plan(KEEP).result()
    root.init(InitRequest((str(world.plugin_dir),))).result()
    assert not server.lock


def test_a_kept_lock_does_not_bring_its_state_into_another_workspace(open_root):
    root = open_root("a", thing("a"))
    root.apply(root.plan().result()).result()
    root.plan(KEEP).result()
    root.workspaces.new("other").result()
    assert root.state.read().result().objects == {}
    assert actions(root.plan().result()) == {"a": "create"}


def test_closing_releases_the_lock_though_the_directory_is_spoilt(open_root, server, backend):
    with Runtime() as runtime:
        root = open_root("a", backend, thing("a"), within=runtime)
        root.plan(KEEP).result()
        (root.settings.folder / ".terraform/environment").write_text("not/a/name")
    assert not server.lock


def test_closing_says_so_if_the_lock_cannot_be_released(open_root, server, backend):
    runtime = Runtime()
    open_root("a", backend, thing("a"), within=runtime).plan(KEEP).result()
    server.faults["UNLOCK"] = 500
    with pytest.raises(DiagnosticError, match="unlock"):
        runtime.close()
